// Runs a suite in a network namespace of its own, with nothing but loopback. It needs no root.
import { execFile, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeWith } from '../../support/programs.ts';
import { ROOT, workspace } from '../../support/workspace.ts';

const UNSHARE = [process.getuid?.() === 0 ? '-n' : '-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
const TIMEOUT_MS = 540_000;

/** Whether this process has nothing but loopback already, as under `npm test` for root. */
export const isCutOff = Object.values(networkInterfaces())
  .flat()
  .every((address) => address.internal);

/** As describeWith. If need be, the test file is run again inside a namespace, for this suite alone, with its servers. */
export function describeInOwnNetwork(programs, title, suite) {
  const inside = process.env.QUALIEN_TEST_OWN_NETWORK;
  if (inside) return inside === title ? describeWith(programs, title, suite) : undefined;
  if (isCutOff) return describeWith(programs, title, suite);
  const canUnshare = spawnSync('unshare', [...UNSHARE, 'true']).status === 0;
  describeWith(canUnshare ? programs : [...programs, 'a network namespace'], title, () => {
    test('passes in a network namespace of its own', { timeout: TIMEOUT_MS + 10_000 }, async ({ task }) => {
      const report = join(workspace().top, 'report.json');
      const vitest = [join(ROOT, 'node_modules', 'vitest', 'vitest.mjs'), 'run', task.file.filepath];
      const flags = ['-t', `^${title} `, '--reporter=default', '--reporter=json', `--outputFile.json=${report}`];
      const options = { cwd: ROOT, env: { ...process.env, QUALIEN_TEST_OWN_NETWORK: title }, timeout: TIMEOUT_MS };
      const failure = await new Promise((done) =>
        execFile('unshare', [...UNSHARE, process.execPath, ...vitest, ...flags], options, done),
      );
      expect(failure?.message).toBeUndefined();
      expect(JSON.parse(readFileSync(report, 'utf8')).numPassedTests).toBeGreaterThan(0);
    });
  });
}
