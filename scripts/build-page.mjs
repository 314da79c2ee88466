// Turns each file in src/servers/tv/page/modules into one ES5 expression, whose value is the module's default export.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { transform } from '@swc/core';
import { parse } from 'acorn';
import { build } from 'esbuild';
import { ROOT } from './shared.mjs';

const MODULES = join(ROOT, 'src', 'servers', 'tv', 'page', 'modules');
/** WebKit 538 never answers a request of 64 KB. */
const LARGEST = 60_000;

async function compile(file) {
  const { outputFiles } = await build({
    stdin: { contents: `import module from './${file}'; exported = module;`, resolveDir: MODULES },
    bundle: true,
    format: 'esm',
    write: false,
    logLevel: 'warning',
  });
  const { code } = await transform(outputFiles[0].text, {
    swcrc: false,
    isModule: false,
    minify: true,
    // A profile names our frame counter.
    jsc: {
      minify: {
        mangle: { toplevel: true, reserved: ['qualienCountFrame'] },
        compress: {
          defaults: false,
          conditionals: true,
          booleans: true,
          join_vars: true,
          sequences: true,
          if_return: true,
          dead_code: true,
          unused: true,
        },
      },
      target: 'es5',
      loose: true,
      assumptions: { iterableIsArray: true },
    },
  });
  // In strict mode, WebKit 538 refuses a parameter that has its function's name, as short names often do.
  const expression = `(function(){var exported;${code.replaceAll('"use strict";', '')};return exported})()`;
  parse(expression, { ecmaVersion: 5 });
  if (Buffer.byteLength(JSON.stringify(expression)) > LARGEST)
    throw new Error(`${file} is too large for old engines. Split it.`);
  return expression;
}

export async function buildPageModules(folder) {
  mkdirSync(folder, { recursive: true });
  for (const file of readdirSync(MODULES)) writeFileSync(join(folder, file.replace(/ts$/, 'js')), await compile(file));
}
