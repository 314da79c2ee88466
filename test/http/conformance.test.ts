// The official suite: as a client of `serve --http`, and as the servers that `login` meets.
// Unscored scenarios that fail: `tasks-*`, since task-based calls are not relayed; those of DPoP and of logins with no
// person; and `json-schema-2020-12-preservation`, since our driver does not echo the schema back.
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { describeWith, program } from '../support/programs.ts';
import { fixture, ROOT, workspace } from '../support/workspace.ts';

/** The names of the scenarios in which a check succeeded and none failed or warned, and the faults of the others. */
async function runSuite(space, release, args) {
  const { node, [release]: script } = program('conformance');
  const options = { cwd: space.project, env: space.env, maxBuffer: 2 ** 26 };
  await promisify(execFile)(node, [script, ...args, '-o', 'results'], options).catch(() => {});
  const files = readdirSync(space.path('results'), { recursive: true }).filter((file) => file.endsWith('checks.json'));
  const [passed, failed] = [[], {}];
  for (const file of files) {
    const name = dirname(file).replace(/^server-|-\d{4}-\d\d-\d\dT.*/g, '');
    const checks = JSON.parse(readFileSync(join(space.path('results'), file), 'utf8'));
    const faults = checks.filter(({ status }) => status === 'FAILURE' || status === 'WARNING');
    if (faults.length === 0 && checks.some(({ status }) => status === 'SUCCESS')) passed.push(name);
    else failed[name] = faults.map(({ id, errorMessage }) => `${id}: ${errorMessage}`);
  }
  return { passed, failed };
}

async function againstGateway(era, release, ...args) {
  const space = workspace({ fixture: fixture('conformance', { ERA: era }, { prefix: false }) });
  return runSuite(space, release, ['server', '--url', (await space.serve()).url, ...args]);
}

function asClient(release, ...args) {
  const command = `${process.execPath} ${join(ROOT, 'test', 'fixtures', 'conformance-client.mjs')}`;
  return runSuite(workspace(), release, ['client', '--command', command, '--timeout', '200000', ...args]);
}

describeWith(['conformance'], 'the conformance suite', () => {
  test('passes all 30 default server scenarios', async () => {
    const { passed, failed } = await againstGateway('legacy', 'released');
    expect(failed).toEqual({});
    expect(passed).toHaveLength(30);
  });

  test('passes all 37 server scenarios that 2026-07-28 requires, and its 3 pending ones', async () => {
    const { passed, failed } = await againstGateway('modern', 'next', '--requirements', '2026-07-28');
    const isRequired = (name) => !name.startsWith('tasks-');
    expect(Object.entries(failed).filter(([name]) => isRequired(name))).toEqual([]);
    expect(passed.filter(isRequired)).toHaveLength(40);
  });

  test('passes the client scenarios on the headers and versions of 2026-07-28', async () => {
    const scenarios = ['request-metadata', 'http-custom-headers', 'http-invalid-tool-headers'];
    const runs = scenarios.map((name) => asClient('next', '--scenario', name));
    expect(await Promise.all(runs)).toEqual(scenarios.map((name) => ({ passed: [name], failed: {} })));
  });

  test('passes all 14 auth scenarios', { timeout: 240_000 }, async () => {
    const { passed, failed } = await asClient('released', '--suite', 'auth');
    expect(failed).toEqual({});
    expect(passed).toHaveLength(14);
  });
});
