import { linkSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { textOf } from '../support/clients.ts';
import { bothSides, listOf, refusalBy } from '../support/limits.ts';
import { Workspace } from '../support/workspace.ts';
import { commit, tasksGateway } from '../tasks/support/tasks.ts';
import { acceptanceWith, png } from './support/visual.ts';

const LOGO = png(4, 5);
const logo = { id: 'logo', files: ['logo.png'] };
const space = new Workspace();
let gateway;

beforeAll(async () => {
  commit(space, { 'logo.png': LOGO, '.gitignore': 'many/' });
  gateway = await tasksGateway(space, {});
});
afterAll(() => space.dispose());

function verdictUnder(visual) {
  const args = { projectPath: space.project, acceptanceOverride: acceptanceWith({ images: [logo], ...visual }) };
  return gateway.call('tasks__verify_task', args, { timeout: 85_000 }).then(textOf);
}

test('entries of one list', () =>
  bothSides(LIMITS.visualRules, '"passed":true', (count) =>
    verdictUnder({ images: listOf(count, (n) => ({ ...logo, id: `r${n}` })) }),
  ));

test('files of one rule', async () => {
  const { max } = LIMITS.visualFiles;
  const first = space.write('many/0.png', LOGO);
  for (let n = 1; n <= max; n++) linkSync(first, space.path(`many/${n}.png`));
  // Too large, so that none need be read.
  const limits = { inputBytes: 1 };
  const without = (...files) => verdictUnder({ images: [{ id: 'many', files: ['many/*.png', ...files] }], limits });
  expect(JSON.parse(await without('!many/0.png')).visual.results).toHaveLength(max);
  expect(await without()).toMatch(refusalBy(LIMITS.visualFiles));
});

test.each([
  ['inputBytes', LIMITS.imageFile, LOGO.length],
  ['decodedPixels', LIMITS.imagePixels, 20],
])('the most that %s can allow, and an image at what it allows', async (name, limit, needed) => {
  const allowing = (amount) => verdictUnder({ limits: { [name]: amount } });
  await bothSides(limit, '"passed":true', allowing);
  expect(JSON.parse(await allowing(needed)).passed).toBe(true);
  expect(JSON.parse(await allowing(needed - 1)).message).toContain(`past the limit of ${needed - 1}`);
});
