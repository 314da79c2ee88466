import { cpSync, existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeWith } from '../support/programs.ts';
import { serveHttp } from '../support/web.ts';
import { workspace } from '../support/workspace.ts';
import { API, echo, failing, resultsOf, run, textIn } from './support/cases.ts';

const PASSES = { steps: [{ sleep: 0 }] };
const FAILS = { steps: [echo({ n: 2 }, { match: { n: 1 } })] };
const namesIn = (space, out) => JSON.parse(textIn(space, `${out}/results.json`)).cases.map(({ name }) => name);
const shard = (space, which, out, ...args) => space.cli(['run', '--shard', which, '--out', out, ...args]);
const merge = (space, ...args) => space.cli(['merge', ...args, '--out', 'out']);

test('shards merge into one report and one exit code, and a missing or doubled one is an error', async () => {
  const space = workspace({ api: API });
  for (const name of 'abcd') space.write(`cases/${name}.case.json`, name === 'c' ? FAILS : PASSES);
  await Promise.all([1, 2, 3].map((index) => shard(space, `${index}/3`, `shards/${index}`)));
  await shard(space, '3/3', 'other', '--grep', '[abd]\\.case');
  await space.cli(['run', 'cases/a.case.json', '--out', 'alone']);
  const kept = () => readdirSync(join(space.home, 'history')).length;
  const before = kept();

  const whole = await merge(space, 'shards', '--reporter', 'text,json,junit');
  expect([whole.code, namesIn(space, 'out'), kept() - before]).toEqual([1, [...'abcd'], 1]);
  expect(textIn(space, 'out/junit.xml')).toContain('tests="4" failures="1"');

  space.write('damaged/results.json', textIn(space, 'shards/3/results.json').slice(0, 99));
  for (const job of ['deep/a', 'deep/b/out', 'bare/a'])
    cpSync(space.path('alone'), space.path(job), { recursive: true });
  space.write('bare/b/junit.xml', '');
  space.write('cases/c.case.json', PASSES);
  await shard(space, '3/3', 'changed');
  for (const [folders, message] of [
    [['deep'], /"a" is given twice/],
    [['bare'], /results.json does not exist/],
    [['shards/1', 'shards/2', 'changed'], /not split alike/],
    [['shards/1', 'shards/2'], /Shard 3\/3 is missing/],
    [['shards', 'shards/2'], /Shard 2\/3 is given twice/],
    [['shards/1', 'shards/2', 'other'], /not split alike/],
    [['shards', 'alone'], /"a" is given twice/],
    [['shards/1', 'shards/2', 'damaged'], /is damaged/],
    [['nowhere'], /does not exist/],
  ]) {
    expect(await merge(space, ...folders)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
    expect(resultsOf(space).verdict).toBe('error');
  }
  const ontoItself = await space.cli(['merge', 'shards/1', 'shards/2', 'shards/3', '--out', 'shards/1']);
  expect([ontoItself.code, namesIn(space, 'shards/1')]).toEqual([2, ['a', 'd']]);
});

test.each([
  ['nothing', 'notes.txt', 'other', 0],
  ['a row', 'rows.csv', 'n\n1\n', 2],
  ['a flow of a flow', 'inner.flow.json', { steps: [{ sleep: 1 }] }, 2],
  ["a login's flow", 'enter.flow.json', { steps: [{ sleep: 1 }] }, 2],
])('shards of two checkouts that differ in %s', async (_title, file, content, code) => {
  const [one, other] = [workspace(), workspace()];
  for (const space of [one, other]) {
    space.write('cases/a.case.json', PASSES);
    space.write('cases/b.case.json', { login: 'user', rows: 'rows.csv', ...PASSES, finally: [{ flow: 'outer' }] });
    space.write('cases/rows.csv', 'n\n1\n2\n');
    space.write('cases/user.login.json', { steps: [{ flow: 'enter' }] });
    space.write('cases/outer.flow.json', { steps: [{ flow: 'inner' }] });
    for (const name of ['enter', 'inner']) space.write(`cases/${name}.flow.json`, PASSES);
  }
  other.write(`cases/${file}`, content);
  await Promise.all([shard(one, '1/2', 'shard'), shard(other, '2/2', 'shard')]);
  const merged = await merge(one, 'shard', other.path('shard'));
  expect([merged.code, /not split alike/.test(merged.stderr)]).toEqual([code, code === 2]);
});

test('earlier times balance the shards, and a new case is in just one', async () => {
  const space = workspace({});
  for (const name of 'abcde') space.write(`cases/${name}.case.json`, PASSES);
  const { results } = await run(space, []);
  const times = { a: 100, b: 100, c: 900, d: 200, e: 300 };
  space.write('times.json', { ...results, cases: results.cases.map((one) => ({ ...one, ms: times[one.name] })) });
  space.write('cases/new.case.json', PASSES);
  await Promise.all([1, 2].map((index) => shard(space, `${index}/2`, `s${index}`, '--timings', 'times.json')));
  expect([namesIn(space, 's1'), namesIn(space, 's2')]).toEqual([['c'], ['a', 'b', 'd', 'e', 'new']]);
  expect((await merge(space, 's1', 's2')).code).toBe(0);
  expect((await shard(space, '1/2', 's1', '--timings', 'gone')).code).toBe(2);
  expect((await merge(space, 's1', 's2')).code).toBe(2);
});

test('--last-failed and --grep narrow a run, and never to nothing that passes', async () => {
  const space = workspace({ api: API });
  space.write('cases/a.case.json', { name: 'Paying by card', ...PASSES });
  space.write('cases/b.case.json', { name: 'Paying by bill', ...FAILS });
  space.write('cases/c.case.json', { name: 'Typo', steps: [{ slep: 0 }] });
  const ran = async (...args) => {
    const { code, stdout, stderr } = await space.cli(['run', ...args]);
    return [code, stdout.match(/Paying by \w+|Typo/g) ?? stderr];
  };
  expect(await ran('--last-failed')).toEqual([2, expect.stringContaining('needs an earlier run')]);
  expect(await ran('--grep', '^paying .* card')).toEqual([0, ['Paying by card']]);
  expect(await ran('--grep', 'refund')).toEqual([2, expect.stringContaining('No case has a name')]);
  await ran('--out', 'out');
  expect(await ran('--last-failed')).toEqual([2, ['Typo', 'Paying by bill']]);
  space.write('cases/c.case.json', { name: 'Typo', ...PASSES });
  space.write('cases/b.case.json', { name: 'Paying by bill', ...PASSES });
  // A new machine has only the folder.
  rmSync(join(space.home, 'history'), { recursive: true });
  expect(await ran('--last-failed', '--out', 'out')).toEqual([0, ['Paying by bill', 'Typo']]);
  expect(await ran('--last-failed')).toEqual([2, expect.stringContaining('nothing to run')]);
});

test('--pause holds a failed case before its finally, until Enter', async () => {
  const space = workspace({ api: API });
  space.write('cases/a.case.json', { ...FAILS, finally: [echo({})] });
  const { child, printed, ended } = space.start(['run', '--pause']);
  await printed(/Paused at step 1 .*expected 1, found 2/);
  await space.cli(['catalog']);
  expect(space.audit()).toHaveLength(1);
  child.stdin.write('\n');
  expect([(await ended).code, space.audit().length]).toEqual([1, 2]);
});

test('in GitHub Actions a failure is annotated on its line and summed up, and its text stays text', async () => {
  const space = workspace({ api: API });
  const text = '100%\n::error::x\n\n![a](http://x.test) </pre><img src=x>';
  space.write('cases/a.case.json', { name: 'One, two: three', steps: [failing(text)] });
  const summary = space.write('summary.md', 'Earlier\n');
  const env = { GITHUB_ACTIONS: 'true', GITHUB_WORKSPACE: space.top, GITHUB_STEP_SUMMARY: summary };
  const { stdout } = await space.cli(['run'], { env });
  expect(stdout.match(/^\s*::.*/gm)).toEqual([
    expect.stringMatching(
      /::error file=project\/cases\/a.case.json,line=4,col=5,title=One%2C two%3A three::Step 1 .*100%25%0A::error::x/,
    ),
  ]);
  expect(textIn(space, 'summary.md')).toMatch(/^Earlier\n<h3>✗ 0 passed, 1 failed.*<\/table>\n\n$/);
  expect(textIn(space, 'summary.md')).not.toContain('<img');
});

test("Allure results carry a case's id and links, and tell its rows apart", async () => {
  const space = workspace({});
  const links = ['https://jira.example/QE-1', { url: 'https://tms.example/7', name: 'Plan', type: 'tms' }];
  space.write('cases/a.case.json', { ...PASSES, id: 1234, links, rows: [{ n: 1 }, { n: 2 }] });
  await run(space, ['--reporter', 'allure']);
  const results = readdirSync(space.path('out/allure-results')).map((name) =>
    JSON.parse(textIn(space, `out/allure-results/${name}`)),
  );
  expect(results.map(({ parameters }) => parameters[0].value).sort()).toEqual(['1', '2']);
  expect(results[0].labels).toContainEqual({ name: 'ALLURE_ID', value: '1234' });
  expect(results[0].links).toEqual([{ url: links[0] }, links[1]]);
  space.write('cases/a.case.json', { ...PASSES, links: ['javascript:void(0)'] });
  expect((await run(space, [])).stdout).toContain('expected an http:// or https:// address');
});

describeWith(['chromium'], 'evidence of a shard', () => {
  test('moves with its folder, and JUnit has it as GitLab needs it', async () => {
    const space = workspace();
    const baseUrl = await serveHttp(space, (_request, response) => response.end('Hello'));
    space.configure({ web: { enabled: true } }, { cases: { baseUrl } });
    space.write('cases/a.case.json', { steps: [{ open: '/' }, { expect: { text: 'Bye' }, timeoutMs: 50 }] });
    await shard(space, '1/1', 'there', '--repeat', '2');
    cpSync(space.path('there'), space.path('here'), { recursive: true });
    rmSync(space.path('there'), { recursive: true });
    const har = readdirSync(space.path('here'), { recursive: true }).find((name) => name.endsWith('.har'));
    rmSync(space.path(`here/${har}`));
    symlinkSync(space.write('private.txt', 'not evidence'), space.path(`here/${har}`));

    expect((await merge(space, 'here', '--reporter', 'junit,html')).code).toBe(1);
    const junit = textIn(space, 'out/junit.xml');
    expect(junit.match(/(?<=<testcase name=")[^"]+/g)).toEqual(['a (run 1)', 'a (run 2)']);
    const triage = await space.cli(['call', 'qe__triage_flaky', '{"reports": ["out/junit.xml"]}']);
    expect(JSON.parse(triage.stdout).tests).toHaveLength(1);
    const [, first] = /\[\[ATTACHMENT\|(.*?)\]\]/.exec(junit);
    expect([first, existsSync(space.path(first))]).toEqual([expect.stringMatching(/^out\/evidence\/.*\.png$/), true]);
    const report = textIn(space, 'out/report.html');
    expect(report).toMatch(/data:image\/png[\s\S]*/);
    expect(report).toContain('No browser network: its file is not in here');
  });
});
