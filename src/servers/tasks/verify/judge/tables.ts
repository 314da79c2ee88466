// A module of the product may also hold a table that only its tests go through. That table is part of the tests.
import { tablesIn } from '../sources/tables.ts';
import type { Evidence } from './evidence.ts';
import { isTestPath } from './test-files.ts';
import { textsOf, usersOf } from './used-by.ts';

const EXPORTS = /^(export \{|module\.exports *= *\{|__all__\b)[^(]*?[}\]]|^exports\.(\w+) *= *\2\b/gm;

/** Whether a test goes through the table, or expects what it holds. One that only checks the table itself does neither. */
function takesCasesFrom(name: string, test: string): boolean {
  const table = String.raw`(?:\w+\.)*${name}\b`;
  const looped = String.raw`\b(?:of|in) (?:[\w.]+\()?${table}|\.(?:each|for)\(\s*${table}|\b${name}\.(?:forEach|map)\(|Object\.\w+\(${table}\)\.`;
  const expected = String.raw`(?:,|==|\.to\w+\()\s*${table}\s*(?:[.[)]|,\s*ids|$)`;
  return new RegExp(`${looped}|${expected}`, 'm').test(test.replace(/^from .* import (\([^)]*\)|.*)/gm, ''));
}

async function isOnlyForTests(evidence: Evidence, name: string, path: string, rest: string): Promise<boolean> {
  const { tree, place } = evidence.baseline;
  if (new RegExp(`\\b${name}\\b`).test(rest.replace(EXPORTS, ''))) return false;
  const users = await usersOf(evidence, tree, `(^|[^[:alnum:]_])${name}($|[^[:alnum:]_])`);
  const others = users.filter((user) => !isTestPath(user) && place.prefix + user !== path);
  const imported = new RegExp(
    String.raw`\.${name}\b|\b${name}\b[\w\s,]*\}\s*(from|= require)|\bimport \(?[\w\s,]*\b${name}\b`,
  );
  return (
    !(await textsOf(evidence, others)).some((text) => imported.test(text)) &&
    (await textsOf(evidence, users.filter(isTestPath))).some((text) => takesCasesFrom(name, text))
  );
}

/** The modules of `paths` with the baseline's tables of that kind, where the work changed one. */
export async function tableReversals(evidence: Evidence, paths: string[]): Promise<Map<string, string>> {
  const { baseline, snapshots, tree } = evidence;
  const before = [...(await snapshots.read(baseline.tree, paths))]
    .map(([path, bytes]) => ({ path, text: bytes.toString(), tables: tablesIn(bytes.toString()) }))
    .filter(({ tables }) => tables.size > 0);
  const now = await snapshots.read(
    tree,
    before.map(({ path }) => path),
  );
  const reverted = new Map<string, string>();
  for (const { path, text, tables } of before) {
    const current = now.get(path)?.toString() ?? '';
    let content = current;
    for (const [name, table] of tablesIn(current)) {
      const old = tables.get(name);
      if (old && old !== table && (await isOnlyForTests(evidence, name, path, text.replace(old, ''))))
        content = content.replace(table, () => old);
    }
    if (content !== current) reverted.set(path, content);
  }
  return reverted;
}
