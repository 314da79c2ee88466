import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../scripts/shared.mjs';

/** A real font that no system has installed: the icons of Playwright's trace viewer. */
export function webFont() {
  const folder = join(ROOT, 'node_modules', 'playwright-core', 'lib', 'vite', 'traceViewer');
  return readFileSync(
    join(
      folder,
      readdirSync(folder).find((name) => name.endsWith('.ttf')),
    ),
  );
}
