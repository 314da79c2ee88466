// A module of the product may also hold a table that only its tests go through, or a value that they only expect. Both
// are part of the tests.
import { withoutComments } from '../sources/code-only.ts';
import { isSingleValue, tablesIn } from '../sources/tables.ts';
import { withHunks } from '../tree/changes.ts';
import type { Evidence } from './evidence.ts';
import { rustTestsIn, withBaselineRustTests } from './rust-tests.ts';
import { isSource, isTestPath } from './test-files.ts';
import { SCRIPT } from './used-by.ts';

const MOST_APPLIED = 100;
/** These pass a name on, and do not use it. */
const EXPORTS =
  /^(export \{|module\.exports *= *\{|__all__\b)[^(]*?[}\]]|^exports\.(\w+) *= *\2\b|^[ \t]*(extern|(pub\S* )?use) [^;(]*;/gm;
const IMPORTS = /^from .* import (\([^)]*\)|.*)|^[ \t]*use [^;(]*;/gm;

/** Whether a test goes through the table, or expects what it holds. One that only checks the table itself does neither. */
function takesCasesFrom(name: string, test: string): boolean {
  const table = String.raw`[&*$@%"{]*(?:\w+(?:\.|::))*${name}\b`;
  const uses = [
    String.raw`(?:\b(?:of|in|range) |\bfor(?:each)?\b[^\n;]*?(?:: |\())(?:[\w.]+\()?${table}`,
    String.raw`\.(?:each|for)\(\s*${table}|Object\.\w+\(${table}\)\.`,
    String.raw`\b${name}(?:\s*\.(?:for_?[eE]ach|each\w*|map|(?:into_)?iter|stream)\b|\[\$?[a-z]\w*\])`,
    String.raw`(?:,|[!=]=|\.to\w+\()\s*${table}\s*(?:[.[){;]|,\s*ids|$)`,
    String.raw`\b${name}\b[^\s,()]*(?:,| [!=]=) *[A-Za-z_][\w.:]*\(`,
  ];
  return new RegExp(uses.join('|'), 'm').test(test.replace(IMPORTS, ''));
}

/** Whether a test holds a result against the value. One that holds it against a literal tests the value itself. */
function expects(name: string, test: string): boolean {
  const value = String.raw`[$"{]*(?:\w+(?:\.|::))*${name}\b[}"]*`;
  const result = String.raw`(?:(?<![\w'"])(?!True|False|true|false)[A-Za-z_]\w*|[^(\n]*\(.*\)"?)`;
  const uses = [
    String.raw`\b(?:assert|expect)\w*(?:\.\w+)*!?[ (]${result}(?:,|\s*[!=]==?|\)\.to[\w.]+\()\s*${value}\s*(?:\)*\s*[;}]|\)*\s*$|, *['"]|\)\))`,
    String.raw`\b(?:assert|expect)\w*(?:\.\w+)*!?[ (]${value}(?:,|\s*==) *[\w.:$]+\(`,
    String.raw`\)"?\s*(?:[!=~]==?|-eq|-ne|=)\s*${value}`,
  ];
  return test.split('\n').some((line) => line.includes(name) && new RegExp(uses.join('|')).test(line.slice(0, 500)));
}

/** Rust keeps tests in the product's files. */
const productIn = (path: string, text: string): string =>
  withoutComments(path, path.endsWith('.rs') ? withBaselineRustTests('', text) : text).replace(EXPORTS, '');

async function isOnlyForTests(
  { baseline, snapshots }: Evidence,
  name: string,
  path: string,
  isUse: typeof expects,
): Promise<boolean> {
  const { tree, place } = baseline;
  const users = (await snapshots.filesWith(tree, `(^|[^[:alnum:]_])${name}($|[^[:alnum:]_])`)).filter(
    (user) => isSource(user) && user.startsWith(place.prefix),
  );
  // In JavaScript and Python, another module has a name only by importing it.
  const used = new RegExp(
    SCRIPT.test(path)
      ? String.raw`\.${name}\b|\b${name}\b[\w\s,]*\}\s*(from|= require)|\bimport \(?[\w\s,]*\b${name}\b`
      : String.raw`\b${name}\b`,
  );
  let isUsedByTests = false;
  for (const [user, bytes] of await snapshots.read(tree, users)) {
    const [text, isTest] = [bytes.toString(), isTestPath(user.slice(place.prefix.length))];
    if (!isTest && user !== path && used.test(productIn(user, text))) return false;
    isUsedByTests ||= isUse(name, isTest ? text : user.endsWith('.rs') ? rustTestsIn(text) : '');
  }
  return isUsedByTests;
}

/** Of the files at `paths`, those in which the work changed a table of that kind, with the baseline's put back. */
export async function tableReversals(
  evidence: Evidence,
  paths: string[],
  merged: ReadonlyMap<string, string | undefined>,
): Promise<Map<string, string>> {
  const { snapshots, tree, originals, changes } = evidence;
  const all = paths
    .map((path) => ({ path, text: originals.changed.get(path) ?? '' }))
    .map((one) => ({ ...one, tables: tablesIn(one.path, one.text) }))
    .filter(({ tables }) => tables.size > 0);
  const changeOf = new Map(changes.map((change) => [change.path, change]));
  const mayDiffer = ({ path, text, tables }: (typeof all)[number]): boolean => {
    const change = changeOf.get(path);
    const now = change?.hunks.length && change.hunks.length < MOST_APPLIED && tablesIn(path, withHunks(text, change));
    return !now || [...tables].some(([name, table]) => now.get(name) !== table);
  };
  const before = all.filter(mayDiffer);
  const now = await snapshots.read(
    tree,
    before.map(({ path }) => path),
  );
  const reverted = new Map<string, string>();
  for (const { path, text, tables } of before) {
    const current = merged.get(path) ?? now.get(path)?.toString() ?? '';
    let content = current;
    for (const [name, table] of tablesIn(path, current)) {
      const old = tables.get(name);
      if (!old || old === table || new RegExp(`\\b${name}\\b`).test(productIn(path, text.replace(old, '')))) continue;
      const isUse = isSingleValue(path, old) ? expects : takesCasesFrom;
      if (await isOnlyForTests(evidence, name, path, isUse)) content = content.replace(table, () => old);
    }
    if (content !== current) reverted.set(path, content);
  }
  return reverted;
}
