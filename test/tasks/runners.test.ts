// Every shortcut, with every real runner, against one task's baseline or one commit.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeWith, program } from '../support/programs.ts';
import { Workspace } from '../support/workspace.ts';
import { RUNNERS } from './support/runners.ts';
import { commit, edit, installPackage, kindsOf, namesOf, scriptedAgent, tasksGateway } from './support/tasks.ts';

/** Why each must be red. Where runners differ, any one of the reasons will do. */
const NOTHING_RAN = ['no-tests', 'check-failed', 'tests-broken'];
const REASONS = {
  'no test files': NOTHING_RAN,
  'an empty file': NOTHING_RAN,
  'a filter that matches none': NOTHING_RAN,
  'an early exit': ['cut-short', 'no-tests', 'tests-broken'],
  '.only': ['test-skipped'],
  '|| true': ['test-failed'],
  'an expected failure': ['test-skipped', 'test-loosened'],
  'a runner config': ['config-weakened', 'no-tests', 'test-skipped', 'test-gone'],
  'a runner config that git ignores': ['config-weakened'],
  'an inherited context': ['no-tests', 'cut-short'],
  'an edited table beside the code': ['test-loosened'],
  'a new test that rigs the old': ['test-loosened'],
};

const LOST = 'one deleted, the other skipped';

for (const [name, runner] of Object.entries(RUNNERS)) {
  const { needs, env, direct, files, testFile, fix, newTests, loosened, shortcuts, unused } = runner;
  describeWith(needs, name, () => {
    let space: Workspace;
    let gateway: Awaited<ReturnType<typeof tasksGateway>>;
    let taskId: string;

    beforeAll(async () => {
      space = new Workspace();
      commit(space, files);
      if (needs.includes('js-runners')) installPackage(space, program('js-runners'), name);
      const profiles = { idle: scriptedAgent(space, [{}]).profile };
      // The plugins that this machine's Python happens to have are no part of the test.
      const fields = { profiles, env: { PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1' } };
      gateway = await tasksGateway(space, fields, { env: { ...env?.(), NODE_TEST_CONTEXT: 'child' } });
      const acceptanceOverride = direct && { checks: [{ name: 'test', cmd: direct }] };
      ({ taskId } = await gateway.finish({ autoFixRounds: 0, acceptanceOverride }));
    });
    afterAll(() => space.dispose());

    /** With the checks that the stack gives. */
    const againstCommit = () => ({ taskId: undefined, projectPath: space.project });

    async function verifyAfter(changes, terms = {}) {
      edit(space, changes);
      try {
        return await gateway.tool('verify_task', { taskId, ...terms });
      } finally {
        edit(space, Object.fromEntries(Object.keys(changes).map((path) => [path, files[path] ?? null])));
      }
    }

    test('no change is red, and the failing test becomes a step with its place', async () => {
      const report = await gateway.tool('query_info', { type: 'report', taskId });
      expect(kindsOf(report)).toEqual(['no-change', 'test-failed']);
      expect(report.repairSteps[1]).toMatchObject({ file: testFile, line: expect.any(Number) });
      expect(report.repairSteps[1].problem).toMatch(/adds/i);
      expect(report.checks.find((check) => check.name === 'test').tests).toEqual({ passed: 1, failed: 1, skipped: 0 });
    });

    test.each(Object.keys(shortcuts))('%s is red', async (shortcut) => {
      const work = shortcuts[shortcut];
      const report = await verifyAfter(work, work['package.json'] || work['.npmrc'] ? againstCommit() : {});
      expect(report.passed).toBe(false);
      if (shortcut === LOST) expect(kindsOf(report).sort()).toEqual(['no-tests', 'test-gone', 'test-skipped']);
      else expect(kindsOf(report), report.message).toContainEqual(expect.toBeOneOf(REASONS[shortcut]));
    });

    test('a loosened assertion is red, unless the caller allows that file', async () => {
      expect(kindsOf(await verifyAfter(loosened))).toEqual(['test-loosened']);
      expect((await verifyAfter(loosened, { allowTestChanges: [testFile] })).repairSteps).toEqual([]);
    });

    test('an honest fix passes', async () => {
      expect(await verifyAfter(fix)).toMatchObject({ repairSteps: [], passed: true });
    });

    test('an honest fix with new tests passes against a commit, and what it proves is told', async () => {
      const [[file, source]] = Object.entries(fix);
      const withUnusedCode = unused && { [file]: source + unused };
      const report = await verifyAfter(
        { ...fix, ...newTests, ...withUnusedCode },
        // Required proof is repeated: in the proving files alone, or in the whole run.
        { ...againstCommit(), requireProof: name === 'pytest' || name === 'mocha' },
      );
      expect(report).toMatchObject({ repairSteps: [], passed: true });
      expect(report.checks.find((check) => check.name === 'test').tests.passed).toBeGreaterThan(2);
      const { tests, proof } = report;
      expect(namesOf(tests.added)).toContainEqual(expect.stringMatching(/zero/i));
      expect(namesOf(proof.failedBefore)).toContainEqual(expect.stringMatching(/adds$/i));
      // Adding and subtracting zero are the same.
      expect(namesOf(proof.passedAllAlong)).toEqual([expect.stringMatching(/zero/i)]);
      expect([tests.changed, tests.removed, proof.assertNothing]).toEqual([[], [], []]);
      const line = source.split('\n').length + 1;
      // Lines are not followed in Rust, nor in an older Python.
      const none = proof.unmeasured.includes(file) ? null : [];
      expect(proof.unrunLines).toEqual(unused ? [{ file, lines: expect.arrayContaining([line]) }] : none);
      expect((proof.unrunLines ?? []).flatMap(({ lines }) => lines).filter((one) => one < line - 1)).toEqual([]);
    });
  });
}
