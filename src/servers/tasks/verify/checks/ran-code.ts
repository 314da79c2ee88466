// From the engine's coverage of one process to what it ran of the changed files.
import type { Profiler } from 'node:inspector';
import { fileURLToPath } from 'node:url';
import { type Followed, INLINE_ENTRY, type RanCode } from './probe-records.ts';

/** These load the project's code in some other form than its own files. */
const INDIRECT =
  /[\\/]node_modules[\\/](esm|esbuild|rollup|webpack|jiti|tsx|playwright-core|puppeteer(-core)?|jsdom)[\\/]/;

export const asPath = (file: string): string =>
  file.startsWith('file:') ? fileURLToPath(file.replace(/\?.*/, '')) : file;

/** Node names the code of `-e` in several ways. */
export const entryAt = (url: string): string => (/(\[|%5B)eval\d*(\]|%5D)$/.test(url) ? INLINE_ENTRY : asPath(url));

const isBuilt = (url: string): boolean =>
  !url.includes('node_modules') && /[\\/](dist|build|out)[\\/]/.test(url) && !/(probe|mocha-reporter)\.cjs$/.test(url);

export function ranCodeOf(all: Profiler.ScriptCoverage[], { wanted, compiled, isLazy }: Followed): RanCode {
  const paths = new Set(wanted);
  const scripts = all
    .filter(({ url }) => paths.has(asPath(url)))
    .map(({ url, functions }) => {
      const ranges = functions.flatMap((one) => one.ranges);
      return { path: asPath(url), code: compiled[`${ranges[0]?.endOffset} ${asPath(url)}`], ranges };
    });
  return { language: 'js', scripts, isIndirect: !isLazy && all.some(({ url }) => INDIRECT.test(url) || isBuilt(url)) };
}
