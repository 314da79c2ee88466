import { join } from 'node:path';
import { build } from 'esbuild';
import { program } from '../../support/programs.ts';
import { ROOT } from '../../support/workspace.ts';

const STYLE = '<style>.tile { display: inline-block; width: 60px; height: 60px; margin: 4px }</style>';
const LIGHTNING = { focusExpression: 'grid.focusPath[grid.focusPath.length - 1].title' };
export const PAGES = [
  ['norigin.jsx'],
  ['js-spatial-navigation.js'],
  ['bbc-lrud.js'],
  ['lrud.js'],
  ['lightning.js', LIGHTNING],
];

const bundles = new Map();

async function bundle(file) {
  const { outputFiles } = await build({
    entryPoints: [join(ROOT, 'test', 'data', 'tv', 'frameworks', file)],
    nodePaths: [program('tv-frameworks')],
    define: { 'process.env.NODE_ENV': '"production"' },
    ...{ bundle: true, write: false, minify: true, jsx: 'automatic', tsconfigRaw: {}, logLevel: 'error' },
  });
  return outputFiles[0].text;
}

export async function openPage(rig, file, profile?) {
  if (!bundles.has(file)) bundles.set(file, await bundle(file));
  rig.pages.set(`/${file}.js`, bundles.get(file));
  await rig.openHtml(`${STYLE}<div id="app"></div><script src="/${file}.js"></script>`, profile);
}
