// Bundles the program into dist/. Code splitting keeps what a start does not need out of memory.
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import { build } from 'esbuild';
import { buildPageModules } from './build-page.mjs';
import { buildSupport } from './build-support.mjs';
import { BUNDLE_OPTIONS, CACHE, ROOT } from './shared.mjs';

const dist = join(ROOT, 'dist');
rmSync(dist, { recursive: true, force: true });

/** The SDK imports all of zod, which would put its sixty translations into the chunk that every start loads. */
const englishZod = {
  name: 'english-zod',
  setup: (bundler) =>
    bundler.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    })),
};

/** All that `serve` loads before it can list tools from the cache. */
const START = 'src/cli/commands/serve.ts';

/**
 * esbuild makes a chunk for each set of importers, and Node takes longer over sixty small files than over their code.
 * When all that is loaded later imports the start too, the start is one chunk.
 */
const oneStartChunk = {
  name: 'one-start-chunk',
  setup(bundler) {
    bundler.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) =>
      kind === 'dynamic-import' && !resolveDir.includes('node_modules')
        ? { path: relative(ROOT, join(resolveDir, path)).replaceAll(sep, '/'), namespace: 'after-start' }
        : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'after-start' }, ({ path }) => ({
      contents: `import './${START}'; export * from './${path}';`,
      resolveDir: ROOT,
    }));
  },
};

// Names stay, so that a stack can be read. Comments go: one dash beyond ASCII doubles the memory of a file's text.
const readable = {
  ...BUNDLE_OPTIONS,
  outdir: dist,
  minifySyntax: true,
  minifyWhitespace: true,
  lineLimit: 120,
  legalComments: 'none',
  metafile: true,
};
const program = await build({
  ...readable,
  entryPoints: { cli: 'src/cli/main.ts', playwright: 'src/cli/playwright/main.ts' },
  splitting: true,
  plugins: [englishZod, oneStartChunk],
});
// These share no state with the program.
const apart = await build({
  ...readable,
  entryPoints: {
    watchdog: 'src/core/processes/watchdog-main.ts',
    'html-report': 'src/reports/view/html.tsx',
    'heap-worker': 'src/servers/tv/heap/worker-main.ts',
    'image-worker': 'src/visual/images/worker-main.ts',
  },
  plugins: [englishZod],
});

cpSync(join(ROOT, 'src/servers/tasks/verify/checks/sitecustomize.py'), join(dist, 'python', 'sitecustomize.py'));
await buildPageModules(join(dist, 'page'));
await buildSupport(join(dist, 'support'));
cpSync(join(ROOT, 'src/cli/playwright/types.d.ts'), join(dist, 'playwright.d.ts'));
// Loaded with --require into other programs, which can only take CommonJS.
await build({
  ...BUNDLE_OPTIONS,
  entryPoints: {
    probe: 'src/servers/tasks/verify/checks/probe-main.ts',
    'mocha-reporter': 'src/servers/tasks/verify/checks/mocha-reporter.cts',
    loopback: 'src/servers/tv/platforms/loopback-main.ts',
  },
  outdir: dist,
  outExtension: { '.js': '.cjs' },
  format: 'cjs',
  target: 'node14',
  banner: {},
});

const consolePage = await build({
  absWorkingDir: ROOT,
  entryPoints: {
    page: 'src/console/web/main.tsx',
    style: 'src/console/web/styles/all.css',
    report: 'src/reports/view/report.css',
    icon: 'src/console/web/icon.svg',
  },
  outdir: join(dist, 'console'),
  loader: { '.svg': 'copy' },
  bundle: true,
  format: 'esm',
  minify: true,
  metafile: true,
  logLevel: 'warning',
});

const cli = join(dist, 'cli.js');
writeFileSync(cli, `#!/usr/bin/env node\n${readFileSync(cli, 'utf8')}`);
chmodSync(cli, 0o755);
writeFileSync(
  join(dist, 'THIRD-PARTY-NOTICES.txt'),
  notices(Object.keys({ ...program.metafile.inputs, ...apart.metafile.inputs, ...consolePage.metafile.inputs })),
);

// A test reads which modules went into each chunk.
const inputsByChunk = Object.entries(program.metafile.outputs).map(([path, { inputs }]) => [
  basename(path),
  Object.keys(inputs),
]);
mkdirSync(CACHE, { recursive: true });
writeFileSync(join(CACHE, 'bundle-inputs.json'), JSON.stringify(Object.fromEntries(inputsByChunk)));

/** The licence of each package whose code is in the bundle. */
function notices(inputs) {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const notice = (folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(ROOT, folder, 'package.json'), 'utf8'));
    const file = readdirSync(join(ROOT, folder)).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(ROOT, folder, file), 'utf8') : ''}`;
  };
  return [...folders]
    .filter((folder) => existsSync(join(ROOT, folder, 'package.json')))
    .sort()
    .map(notice)
    .join(`\n${'-'.repeat(80)}\n`);
}
