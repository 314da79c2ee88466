// Builds the apps in test/data/tv/apps as a release is built, minified, and serves them with their faults.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { lookup } from 'mrmime';
import { PNG } from 'pngjs';
import { ROOT } from '../../../scripts/shared.mjs';

const FIRST = 'Amber Brave Crimson Distant Electric Frozen Golden Hidden Iron Jade'.split(' ');
const SECOND = 'River Empire Garden Harbour Island Journey Kingdom Legend Mountain Night Ocean Planet'.split(' ');
export const TITLES = SECOND.flatMap((second) => FIRST.map((first) => `${first} ${second}`));
const FILMS = TITLES.map((title, at) => ({ id: at + 1, title }));
export const LONG_TITLE = 'The Remarkable and Entirely True Account of a Very Long Afternoon';
const ORDERS = {
  reversed: FILMS.toReversed(),
  arrival: [{ id: 121, title: 'New Arrival' }, ...FILMS],
  sequel: FILMS.toSpliced(2, 0, { id: 122, title: 'Crimson River Returns' }),
  replaced: FILMS.with(2, { id: 3, title: 'Crimson River Returns' }),
  long: FILMS.with(1, { id: 2, title: LONG_TITLE }),
};
const POSTER = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><path d="M0 0h9v9H0z" fill="teal"/></svg>';

const SCRIM = PNG.sync.write(Object.assign(new PNG({ width: 1, height: 1 }), { data: Buffer.alloc(4, 60) }));

async function bundle(name, modules) {
  const folder = join(ROOT, 'test', 'data', 'tv', 'apps');
  const renderer = join(modules[0], '@lightningtv/solid/node_modules/@lightningjs/renderer/dist/exports/canvas.js');
  const { outputFiles } = await build({
    entryPoints: { app: [`${name}.js`, `${name}.jsx`].map((file) => join(folder, file)).find(existsSync) },
    ...{ nodePaths: modules, bundle: true, minify: true, write: false, outdir: '/', logLevel: 'error' },
    jsx: 'automatic',
    tsconfigRaw: {},
    loader: { '.less': 'empty', '.ttf': 'file', '.png': 'file', '.svg': 'file' },
    alias: {
      'react-native': 'react-native-web',
      ...(name === 'solid' && { '@lightningjs/renderer/canvas': renderer }),
    },
    absWorkingDir: join(modules[0], '..'),
    // iLib has a loader for each runtime.
    external: [
      'fs',
      'path',
      '*NodeLoader.js',
      '*RhinoLoader.js',
      '*QMLLoader.js',
      '*ilib-node.js',
      '*ilib-qt.js',
      '*ilib-rhino.js',
      '*ilib-ringo.js',
    ],
    define: {
      ...{ 'process.env.NODE_ENV': '"production"', global: 'window', 'import.meta.env': '{}' },
      ...{ ILIB_BASE_PATH: '"/modules/ilib"', ILIB_SANDSTONE_PATH: '"/modules/@enact/sandstone"' },
      ...{ ILIB_RESOURCES_PATH: '"/resources"', ILIB_CACHE_ID: '"1"', ILIB_NO_ASSETS: 'false' },
      ...{ ENACT_PACK_ISOMORPHIC: 'false', ENACT_PACK_NO_ANIMATION: 'false' },
    },
  });
  return new Map(outputFiles.map(({ path, contents }) => [basename(path), contents]));
}

/**
 * Serves the app `name` at `/name/`. `flags` are its faults and changes: `bug`, `look`, `order`, `api` (a status),
 * `slow` (ms), `stall` (part of a path). `events` are what the app says was chosen.
 */
export async function serveApps({ modules, media }) {
  const builds = new Map();
  const site = { flags: {}, events: [] };

  async function answer(request, path) {
    const { flags } = site;
    const [, folder, file] = /^\/([^/]*)\/?(.*)/.exec(path);
    if (path === '/events') return void site.events.push(JSON.parse(await text(request))) ?? ['', 'txt'];
    if (path === '/poster.svg') return [POSTER, 'svg'];
    if (path === '/scrim.png') return [SCRIM, 'png'];
    if (path === '/api/films') {
      await sleep(flags.slow ?? 0);
      return [JSON.stringify(ORDERS[flags.order] ?? FILMS), 'json', flags.api];
    }
    if (folder === 'media' || folder === 'modules') {
      if (flags.stall && path.includes(flags.stall)) await sleep(flags.stallMs ?? 8000);
      const found = join(folder === 'media' ? media : modules[0], file);
      return existsSync(found) ? [readFileSync(found), found] : undefined;
    }
    if (!/^(enact|native|blits|solid|lightning|shaka)$/.test(folder)) return undefined;
    if (!builds.has(folder)) builds.set(folder, bundle(folder, modules));
    const files = await builds.get(folder);
    if (file) return files.has(file) ? [files.get(file), file] : undefined;
    const style = files.has('app.css') ? '<link rel="stylesheet" href="app.css">' : '';
    const head = `<!doctype html><meta charset="utf-8"><title>Cinema</title><link rel="icon" href="data:,">${style}`;
    const scripts = `<script>FLAGS = ${JSON.stringify(flags)}</script><script src="app.js"></script>`;
    return [
      `${head}<body style="margin: 0; overflow: hidden; background: #000"><div id="root"><div id="app"></div></div>${scripts}`,
      'html',
    ];
  }

  const server = createServer(async (request, response) => {
    const [body, kind, status = 200] = (await answer(request, new URL(request.url, 'http://x').pathname)) ?? [
      '',
      'txt',
      404,
    ];
    response.writeHead(status, { 'content-type': lookup(kind) ?? 'application/octet-stream' }).end(body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return Object.assign(site, {
    origin: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  });
}
