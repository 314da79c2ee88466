import { readFileSync } from 'node:fs';
import { PNG } from 'pngjs';
import { commit } from '../../tasks/support/tasks.ts';

export const ACCEPTANCE = '.qualien-mcp/acceptance.json';
export const SMALL = { id: 'small', width: 320, height: 200 };
export const STATIC = { type: 'static', root: 'site' };

export const html = (body) => `<!doctype html><body style="font: 16px sans-serif">${body}`;
export const shop = (price = '$100.00') => html(`<h1>Shop</h1><p>Total: <span id="price">${price}</span></p>`);
export const baselineOf = (id, viewport = 'small') =>
  `tests/visual/baselines/${process.platform}/managed/${id}/${viewport}.png`;

export const acceptanceWith = (visual) => ({
  checks: [],
  requireChanges: false,
  visual: { viewports: [SMALL], ...visual },
});

export function shopProject(space, visual = {}, files = {}) {
  const acceptance = acceptanceWith({ pages: [{ id: 'shop', source: STATIC }], ...visual });
  commit(space, { 'site/index.html': shop(), [ACCEPTANCE]: acceptance, ...files });
  return space;
}

export const approvalOf = ({ candidateId, digest }) => ({ candidateId, expectedDigest: digest, approvalNote: 'Good' });

export async function approveAll(gateway, space, more = {}) {
  const candidate = await gateway.tool('prepare_visual_baseline', { projectPath: space.project });
  await gateway.tool('approve_visual_baseline', { ...approvalOf(candidate), ...more });
  return candidate;
}

export const pictureAt = (path) => PNG.sync.read(readFileSync(path));

export function colourAt(path, x, y) {
  const { data, width } = pictureAt(path);
  return data.toString('hex', (y * width + x) * 4, (y * width + x) * 4 + 3);
}

/** A grey PNG whose last pixel has this alpha. */
export function png(width, height, alpha = 255) {
  const data = Buffer.alloc(width * height * 4, Buffer.of(128, 128, 128, 255));
  data[data.length - 1] = alpha;
  return PNG.sync.write({ width, height, data });
}

export const resultsById = (report) => Object.fromEntries(report.visual.results.map((result) => [result.id, result]));
