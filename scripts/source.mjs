import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { BUNDLE_OPTIONS, CACHE } from './shared.mjs';

/** Imports a TypeScript file of ours, which Node 20 cannot do by itself. */
export async function importSource(path) {
  const outfile = join(CACHE, `${basename(path)}.${randomUUID()}.mjs`);
  mkdirSync(CACHE, { recursive: true });
  await build({ ...BUNDLE_OPTIONS, entryPoints: [path], outfile });
  try {
    return await import(pathToFileURL(outfile));
  } finally {
    rmSync(outfile);
  }
}
