// Which files are tests, and which decide how tests and other checks run. Paths use `/`.
const TEST_FOLDER =
  /(^|\/)(tests?|specs?|e2e|__(tests|mocks|snapshots|fixtures)__|testdata|test[-_]?(utils?|helpers?|support))\//i;
const TEST_NAME = /(^|\/)([^/]+[._-](test|spec)|test[-_][^/]+|tests?|[^/]*[a-z]Tests?)\.[a-z]+$/;
const TEST_DATA =
  /\.(snap|golden|expected)$|(^|[/._-])(expected|golden)([/._-][^/]*)?\.(json|ya?ml|txt|csv|xml|html|out)$/;
const ASSERTION = /["'](node:)?assert(\/strict)?["']|^\s*assert /m;
const CODE =
  /\.([cm]?[jt]sx?|py|go|rs|java|kt|scala|groovy|rb|p[lm]|t|php|cs|fs|swift|dart|exs?|erl|c|cc|cpp|cxx|h|hpp|m|zig|nim|d|f90|hs|ml|clj|scm|rkt|lisp|el|jl|[rR]|lua|tcl|awk|ps1|(ba|z)?sh)$/;

/** The path of every test that is code holds one of these. */
export const TEST_WORDS = ['test', 'spec', 'e2e', '__'];
const TEST_WORD = new RegExp(TEST_WORDS.join('|'), 'i');
export const mayBeTestCode = (path: string): boolean => TEST_WORD.test(path) && isCode(path);
export const PRODUCT_ENTRY = /^bin\/|(^|\/)(index|main|__main__|cli|app|server)\.\w+$/;

const RUNNER_CONFIG = new RegExp(
  `(^|/)(${[
    String.raw`(jest|vitest|vite|babel|playwright|karma|ava|eslint|cypress)\.(config|conf|setup|workspace|projects)(\.\w+)+`,
    String.raw`\.(mocharc|babelrc|swcrc|eslintrc|nycrc|c8rc|taprc|golangci|yarnrc)(\.\w+)?|mocha\.opts|setupTests\.\w+`,
    String.raw`\.npmrc|\.eslintignore|biome\.jsonc?|[jt]sconfig(\.[\w-]+)*\.json|node\.config\.json`,
    String.raw`conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml|\.?ruff\.toml|mypy\.ini|\.coveragerc`,
    String.raw`(site|user)customize\.py|(_?pytest|unittest|pluggy)(\.py|/__\w+__\.py)|[^/]+\.(dist|egg)-info/entry_points\.txt`,
    String.raw`go\.work|\.cargo/config(\.toml)?|\.?clippy\.toml|(GNUm|M|m)akefile|[Jj]ustfile`,
  ].join('|')})$`,
);
const SETUP_KEY =
  /\b(?:setupFiles\w*|global(?:Setup|Teardown)|require|file|testEnvironment|(?:test)?[rR]unner)["']?\s*:\s*(\[[^\]]*\]|.*)/g;

/** A `mixed` file may hold both the work and its tests or their settings. */
export type Role = 'tests' | 'config' | 'mixed' | 'product';

export const isCode = (path: string): boolean => CODE.test(path);
export const isSource = (path: string): boolean => CODE.test(path) || /\.(vue|svelte)$/.test(path);
export const hasAssertions = (source: string): boolean => ASSERTION.test(source);
export const isInProductFolder = (path: string): boolean => /^(src|lib|app)\//.test(path);
export const isNamedAsTest = (path: string): boolean => TEST_NAME.test(path) && isCode(path);
export const isRunnerConfig = (path: string): boolean => RUNNER_CONFIG.test(path);

/** A test, or a helper, fixture or snapshot of one. */
export function isTestPath(path: string): boolean {
  return TEST_FOLDER.test(path) || isNamedAsTest(path) || TEST_DATA.test(path);
}

/** The setup files that a runner's config loads, from the config's own folder. */
export function setupFilesIn(config: string): string[] {
  return [...config.matchAll(SETUP_KEY)]
    .flatMap(([, value = '']) => value.split(/[\s"'`,[\]]+/))
    .map((word) => word.replace(/^(<rootDir>|\.)\//, ''))
    .filter(isCode);
}
