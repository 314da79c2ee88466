// Which of the changes are to the product's own code.
import type { Evidence } from '../judge/evidence.ts';
import { mergerFor } from '../judge/mixed-files.ts';
import type { Reverted } from '../judge/reversal.ts';
import { isSource, type Role } from '../judge/test-files.ts';
import type { Change } from '../tree/changes.ts';

const NO_PRODUCT =
  /(^|\/)(docs?|examples?|samples?|bench(marks?|es)?|\.[\w-]+)\/|^(scripts?|tools?)\/|\.(d|test-d|config|stories|bench)\.\w+$|(^|\/)(\.[^/]+|setup\.py|noxfile\.py|bench(mark)?\.\w+)$/;
const PROSE = /\.(md|mdx|rst|adoc)$/;
/** A new test may need a new package. */
const PACKAGE_LIST = /(^|\/)(go\.(mod|sum)|Cargo\.(toml|lock)|package-lock\.json|pnpm-lock\.yaml|yarn\.lock)$/;

export const isCommentOrBlank = (path: string, text: string): boolean =>
  (/\.(py|rb|p[lm]|(ba|z)?sh|exs?|jl|[rR]|tcl|awk)$/.test(path)
    ? /^\s*(#.*)?$/
    : /^\s*(\/\/.*|\/\*((?!\*\/).)*(\*\/)?|\*( .*|\/)?)?\s*$/
  ).test(text) ||
  (path.endsWith('.lua') && /^\s*--/.test(text));

export interface ProductChanges {
  /** Takes all but the tests and their settings back to the baseline. Empty if that is only prose. */
  reversal: Reverted[];
  /** The source files in which more than comments and tests changed, with the lines that they gained. */
  code: Change[];
  /** The changed files that hold tests or are part of them. */
  testFiles: string[];
}

export async function productChangesOf(
  { baseline, snapshots, tree, changes }: Evidence,
  roles: Map<string, Role>,
): Promise<ProductChanges> {
  const mixed = changes.map(({ path }) => path).filter((path) => roles.get(path) === 'mixed');
  const [before, now] = await Promise.all([snapshots.read(baseline.tree, mixed), snapshots.read(tree, mixed)]);
  const product: ProductChanges = { reversal: [], code: [], testFiles: [] };
  for (const change of changes.filter(({ path }) => !PACKAGE_LIST.test(path))) {
    const { path, status, addedLines, deletedLines, isModeOnly } = change;
    const [original = '', current = ''] = [before.get(path)?.toString(), now.get(path)?.toString()];
    const merger = roles.get(path) === 'mixed' ? mergerFor(path, current) : undefined;
    if (roles.get(path) !== 'product' && !merger) {
      product.testFiles.push(path);
      continue;
    }
    const content = merger && status === 'modified' ? merger.merge(current, original) : undefined;
    if (merger && content !== original) product.testFiles.push(path);
    const withoutSpace = (text = ''): string => text.replace(/\s/g, '');
    if (content !== undefined && withoutSpace(content) === withoutSpace(current)) continue;
    product.reversal.push({
      path,
      holds: 'config',
      ...(content === undefined ? { action: 'restore' } : { action: 'write', content }),
    });

    const lines = [...addedLines.map(({ text }) => text), ...deletedLines];
    const isInert = isModeOnly || (lines.length > 0 && lines.every((text) => isCommentOrBlank(path, text)));
    const own = path.slice(baseline.place.prefix.length);
    if (isSource(path) && path.startsWith(baseline.place.prefix) && !NO_PRODUCT.test(own) && !isInert)
      product.code.push(change);
  }
  return product.reversal.every(({ path }) => PROSE.test(path)) ? { ...product, reversal: [] } : product;
}

/** Before the checks have run, the files whose lines may be worth following. */
export const mayBeProduct = ({ path, addedLines }: Change): boolean => isSource(path) && addedLines.length > 0;
