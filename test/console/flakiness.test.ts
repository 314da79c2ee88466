import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fixture, NO_DEFAULTS, workspace } from '../support/workspace.ts';
import { startConsole } from './support/console.ts';

test('a run that the rig spoiled is no change of outcome', async () => {
  const space = workspace();
  const path = space.write('count.case.json', {
    name: 'Counts',
    steps: [{ call: 'counter__count', match: { isThird: false } }],
  });
  const exitCodeWith = async (counter) => {
    space.write(join(space.home, 'config.json'), { servers: { ...NO_DEFAULTS, counter } });
    return (await space.cli(['run', path])).code;
  };
  const missing = { command: join(space.top, 'no-such-program') };
  const wrong = { name: 'Counts', steps: [{ call: 'counter__count', match: { isThird: true } }] };

  expect(await exitCodeWith(fixture('counter'))).toBe(0);
  space.write(path, wrong);
  expect(await exitCodeWith(fixture('counter'))).toBe(1);
  expect(await exitCodeWith(missing)).toBe(2);
  expect(await exitCodeWith(fixture('counter'))).toBe(1);

  const { cases } = await (await startConsole(space)).api('flakiness');
  expect(cases).toMatchObject([{ counts: { passed: 1, failed: 2, error: 1 }, flips: 1 }]);
});
