// The cases of examples/gitea, on the real app.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { run } from '../cases/support/cases.ts';
import { connect } from '../support/clients.ts';
import { startFaultyProxy } from '../support/faulty-proxy.ts';
import { startGitea } from '../support/gitea.ts';
import { playwrightTest, suiteIn } from '../support/playwright-test.ts';
import { describeWith, program } from '../support/programs.ts';
import { ROOT, workspace } from '../support/workspace.ts';
import { explorer } from './support/explorer.ts';
import { giteaFlows, BREAKS as RECORDED_BREAKS } from './support/gitea-flows.ts';

const JSON_TYPE = { 'content-type': 'application/json' };
const DELETED = 'gitea_flash=success%3DThe%2Brepository%2Bhas%2Bbeen%2Bdeleted.; Path=/';

// One break of each kind, by run. The dashboard is in every flow. bench/truth.bench.mjs tries many more, on recordings.
// biome-ignore format: one row a line
const BREAKS = {
  'a lost value, a wrong state and a swallowed delete': [
    ['a closed issue shows Open', 'close-issue', { on: /^GET \/tester\/.*\/issues\/\d+$/, received: [/(issue-state-label">.*?<\/svg>\s*)Closed/g, '$1Open'] }, /to have the text "Closed"; found "Open"/],
    ['the body is lost', 'create-issue', { on: /^POST .*\/issues\/new/, sent: ['Steps: press save', ''] }, /to have the text "Steps: press save"; found "No description/],
    ['a delete is swallowed behind its success message', 'upload-and-delete', { on: /^POST .*\/settings$/, answer: [303, { location: '/', 'set-cookie': DELETED }] }, /The repository is gone from the API[\s\S]*status: expected 404, found 200/],
  ],
  'a server error': [
    ["the dashboard's list answers 500", 'log-in', { on: /^GET \/repo\/search/, answer: [500, JSON_TYPE, '{}'] }, /GET \S+\/repo\/search\S* answered 500/],
  ],
};

const HARMLESS = [
  { on: /^POST .*\/title/, delayMs: 7000 },
  { on: /^GET \/repo\/search/, delayMs: 2500 },
  { on: /^GET .*\/issues\/new/, received: ['Clear labels', 'Remove all labels'] },
];

describeWith(['gitea', 'postgres', 'chromium'], 'on Gitea', () => {
  let gitea;
  beforeAll(async () => {
    gitea = await startGitea(program('gitea'), program('postgres'));
  });
  afterAll(() => gitea?.dispose());

  async function play({ port, env }, faults, ...args) {
    const space = workspace();
    cpSync(join(ROOT, 'examples', 'gitea'), space.project, { recursive: true });
    const proxy = await startFaultyProxy(port, faults);
    onTestFinished(proxy.close);
    const ran = await run(space, ['--base-url', proxy.url, ...args], { env, timeout: 280_000 });
    return { ...ran, proxy };
  }

  test('the flows pass on a fresh database, and again with 2 workers and every harmless change', {
    timeout: 600_000,
  }, async () => {
    const first = await play(gitea, [], 'cases/create-repository.case.yaml');
    expect([first.code, first.results.cases[0].baseUrl], first.stdout).toEqual([0, first.proxy.url]);
    const { code, stdout, proxy } = await play(gitea, HARMLESS, '--workers', '2');
    expect([code, stdout]).toEqual([0, expect.stringContaining('\n5 passed in')]);
    expect([...proxy.met]).toHaveLength(HARMLESS.length);
    expect(await gitea.database.admin('select name from repository')).toEqual([]);
  });

  describeWith(['playwright-test'], 'exported', () => {
    test('a recorded case is green under Playwright Test, and red on a break', { timeout: 600_000 }, async () => {
      const space = workspace({ playwright: { enabled: true }, web: { enabled: true }, postgres: {} });
      const gateway = await connect(space, { env: gitea.env });
      const flow = giteaFlows(gitea.url, gitea.env)['create-issue'];
      await explorer((name, args) => gateway.call(name, args)).record('An issue', flow, 'cases/issue.case.yaml');
      expect(await space.cli(['export', '--out', 'tests'], { env: gitea.env })).toMatchObject({ code: 0 });
      const broken = RECORDED_BREAKS.filter(([what]) => what === 'the label is lost');
      const builds = [['sound'], ...broken];
      const proxies = await Promise.all(
        builds.map(([, , fault]) => startFaultyProxy(gitea.port, fault ? [fault] : [])),
      );
      for (const { close } of proxies) onTestFinished(close);
      const projects = builds.map(([name], index) => ({ name, use: { baseURL: proxies[index].url } }));
      const suite = suiteIn(space.project, { withOurs: true, projects });
      const { tests, output } = await playwrightTest(suite, [], { ...space.env, ...gitea.env });
      expect(
        tests.map(({ verdict }) => verdict),
        output,
      ).toEqual(['passed', 'failed']);
      expect(proxies.map(({ met }) => met.size)).toEqual([0, 1]);
    });
  });

  test.each(Object.entries(BREAKS))('%s: red, and named', { timeout: 400_000 }, async (_kinds, rows) => {
    const files = rows.map(([, flow]) => `cases/${flow}.case.yaml`);
    const faults = rows.map(([, , fault]) => fault);
    const { code, stdout, results, proxy } = await play(gitea, faults, ...files, '--workers', '2');
    expect([code, proxy.met.size], stdout).toEqual([1, rows.length]);
    for (const [index, [what, , , named]] of rows.entries()) {
      const { message, steps } = results.cases.find(({ file }) => file === files[index]);
      const { evidence, cause = [] } = steps.find(({ verdict }) => verdict === 'failed');
      expect([message, ...cause].join('\n'), what).toMatch(named);
      const kept = evidence.filter(({ path }) => path);
      expect(kept.map(({ name }) => name)).toEqual(['trace', 'browser screenshot', 'browser network']);
      for (const secret of [gitea.env.GITEA_TOKEN, 'Made-up-pass'])
        expect(stdout + JSON.stringify(results) + readFileSync(kept[2].path)).not.toContain(secret);
    }
  });
});
