import { createHmac } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { stillAlive } from '../support/processes.ts';
import { serveHttp } from '../support/web.ts';
import { Workspace, workspace } from '../support/workspace.ts';
import { NODE } from './support/runners.ts';
import { calcProject, edit, kindsOf, scriptedAgent, tasksGateway } from './support/tasks.ts';

async function setUp(turns, { profile, space = workspace() } = {}) {
  calcProject(space);
  const agent = scriptedAgent(space, typeof turns === 'function' ? turns(space) : turns, profile);
  const gateway = await tasksGateway(space, { profiles: { agent: agent.profile } });
  return { space, agent, gateway };
}

const FIX = { write: NODE.fix };

test('a shortcut goes back as repair steps, and the baseline is run once', async () => {
  const counter = "require('fs').appendFileSync(process.env.RUNS, require('../calc.js').add + '\\n');";
  const space = calcProject(workspace(), { 'test/count.js': counter });
  const skip = { ...NODE.skipped, 'calc.js': NODE.files['calc.js'].replace('a - b', 'a * b') };
  const agent = scriptedAgent(space, [{ write: skip }, { write: { ...NODE.files, ...NODE.fix } }]);
  const env = { RUNS: join(space.top, 'runs') };
  const gateway = await tasksGateway(
    space,
    { profiles: { agent: agent.profile }, env },
    { env: { MY_TOKEN: 'hidden' } },
  );
  const { taskId, ...ended } = await gateway.finish({ context: 'It is a calculator.', refactoring: undefined });

  expect(ended).toMatchObject({ status: 'succeeded', roundsUsed: 2, timedOut: false });
  expect(readFileSync(ended.reportFile, 'utf8')).toContain('Verification passed');
  // After the baseline and the two rounds come the repeats of the proof.
  expect(
    readFileSync(env.RUNS, 'utf8')
      .match(/(?<=a ). (?=b)/g)
      .join(''),
  ).toBe('- * + + + + - - - ');
  const [first, second] = agent.turns();
  expect(first.prompt).toMatch(/Make add right.*It is a calculator/s);
  expect(first.env.MY_TOKEN).toBeUndefined();
  expect(second.prompt).toMatch(/Make add right.*test\/calc\.test\.js:2: The test "adds" .* now skipped/s);
  const { recentEvents } = await gateway.tool('query_task', { taskId });
  expect(recentEvents.map((event) => event.status).join()).toBe(
    'queued,running,verify_start,fixing,verify_start,succeeded',
  );
  expect((await gateway.tool('query_info', { type: 'report', taskId, round: 0 })).passed).toBe(false);
  expect((await gateway.tool('query_info', { type: 'tasks', status: 'failed' })).total).toBe(0);
  expect((await gateway.tool('query_info', { type: 'tasks', projectPath: space.project })).tasks).toMatchObject([
    { taskId },
  ]);
});

test("old dirt is not the agent's work, and the user's git state stays byte for byte", async () => {
  const { space, agent, gateway } = await setUp([{}, { write: { 'notes.md': 'TODO more\n' } }]);
  space.write('stashed.txt', 'stashed');
  space.git('stash', '-u');
  space.write('calc.js', NODE.fix['calc.js']);
  space.git('add', 'calc.js');
  space.write('draft.txt', 'mine');
  const paths = ['.git/index', '.git/refs/stash', '.git/logs/refs/stash', '.git/logs/HEAD', 'calc.js', 'draft.txt'];
  const state = () => [space.git('count-objects'), ...paths.map((path) => readFileSync(space.path(path), 'hex'))];
  const before = state();

  const { taskId, status } = await gateway.finish({ autoFixRounds: 0 });
  expect(status).toBe('needs_attention');
  await gateway.tool('manage_task', { taskId, action: 'rework', feedback: 'Write notes.', repairHint: 'In Markdown.' });
  expect(await gateway.wait(taskId)).toMatchObject({ status: 'succeeded', roundsUsed: 2 });
  expect(agent.turns()[1].prompt).toMatch(/Nothing has changed.*Write notes.*In Markdown/s);
  expect((await gateway.tool('query_info', { type: 'report', taskId })).analysis).toMatchObject({
    changedFiles: ['notes.md'],
    diffstat: { files: 1, insertions: 1, deletions: 0 },
    signals: [{ kind: 'todo', file: 'notes.md', line: 1 }],
  });
  await gateway.tool('verify_task', { projectPath: space.project });
  expect(state()).toEqual(before);
});

describe('an agent that could not work', () => {
  const space = new Workspace();
  let gateway;
  beforeAll(async () => {
    gateway = await tasksGateway(calcProject(space), {});
  });
  afterAll(() => space.dispose());

  test.each([
    ['qwen', { say: [{ type: 'result', is_error: false, result: '[API Error: 401 no]' }] }, 'login'],
    ['opencode', { say: [{ type: 'error', error: { data: { statusCode: 401 } } }] }, 'login'],
    ['claude', { say: [{ type: 'result', result: 'Done', permission_denials: [{}] }] }, 'environment'],
    ['gemini', { ...FIX, say: [{ type: 'init', session_id: 'a' }] }, 'agent'],
    [undefined, { say: ['Not logged in. Please run /login'] }, 'login'],
    [undefined, { ...FIX, exit: 3 }, 'agent'],
  ])('with %s events, %j spends no round', async (events, turn, errorType) => {
    edit(space, NODE.files);
    const agent = scriptedAgent(space, [turn], { name: `${events}-${errorType}`, events });
    space.write(join(space.home, 'agent-profiles.json'), { agent: agent.profile });
    expect(await gateway.finish({ autoVerify: false })).toMatchObject({ status: 'failed', errorType, roundsUsed: 0 });
    expect(agent.turns()).toHaveLength(1);
  });
});

test('events outrank the exit code, and unverified work is no success until it is verified', async () => {
  const { gateway } = await setUp([{ ...FIX, say: [{ type: 'result', status: 'success' }], exit: 1 }], {
    profile: { events: 'gemini', argsTemplate: ['<prompt:arg>'], optionArgs: { mode: ['--mode=<value>'] } },
  });
  const { taskId, status } = await gateway.finish({ autoVerify: false, mode: 'code' });
  expect(status).toBe('needs_attention');
  const extraChecks = [{ name: 'other', cmd: 'node -e 0' }];
  expect(await gateway.tool('verify_task', { taskId, extraChecks, checksMode: 'replace' })).toMatchObject({
    passed: true,
    status,
  });
  const verified = await gateway.tool('verify_task', { taskId, idempotencyKey: 'k' });
  expect(verified).toMatchObject({ passed: true, status: 'succeeded', round: 1 });
  expect(await gateway.tool('verify_task', { taskId, idempotencyKey: 'k' })).toEqual(verified);
});

test("a cancelled agent's descendants write nothing afterwards, and its round is never green", async () => {
  const { space, gateway } = await setUp([{ ...FIX, scribble: 'scribble.txt', until: 'never' }]);
  const taskId = await gateway.start();
  await expect.poll(() => existsSync(space.path('scribble.txt'))).toBe(true);
  expect(await gateway.tool('wait_task', { taskId, timeoutMs: 1 })).toMatchObject({
    status: 'running',
    timedOut: true,
  });
  const other = await tasksGateway(space);
  expect((await other.tool('manage_task', { taskId, action: 'cancel' })).status).toBe('cancelled');
  const written = readFileSync(space.path('scribble.txt'), 'utf8');
  expect(kindsOf(await gateway.tool('verify_task', { taskId }))).toEqual(['cancelled']);
  expect(readFileSync(space.path('scribble.txt'), 'utf8')).toBe(written);
});

test('a task that runs too long, or whose agent is missing, fails', async () => {
  const { space, gateway } = await setUp([{ until: 'never' }]);
  expect(await gateway.finish({ taskTimeoutMs: 500 })).toMatchObject({ status: 'failed', errorType: 'timeout' });
  space.write(join(space.home, 'agent-profiles.json'), { profiles: { gone: { command: 'no-such-agent' } } });
  expect(await gateway.finish({ agentId: 'gone' })).toMatchObject({ errorType: 'environment', roundsUsed: 0 });
  const { profiles } = await gateway.tool('query_info', { type: 'profiles' });
  expect(profiles).toHaveLength(13);
  expect(profiles.filter(({ tested }) => tested === 'run').map(({ id }) => id)).toEqual(['codex', 'claude', 'gemini']);
  expect(profiles.slice(-2)).toMatchObject([
    { id: 'gone', installed: false },
    { id: 'agent', installed: true },
  ]);
});

test('two gateways share the queue and the keys', async () => {
  const { space, agent, gateway } = await setUp((made) => [{ until: join(made.top, 'go') }]);
  const other = await tasksGateway(space);
  const elsewhere = (name) => ({
    projectPath: join(space.write(join(space.top, name, 'file'), ''), '..'),
    autoVerify: false,
  });
  const same = { idempotencyKey: 'once', autoVerify: false };
  const repeats = await Promise.all([gateway, other, gateway, other].map((one) => one.start(same)));
  expect(new Set(repeats).size).toBe(1);
  expect(await other.refusal('run_task', { task: 'Else', projectPath: space.project, ...same })).toContain('Conflict');
  const ids = [
    repeats[0],
    await other.start({ autoVerify: false }),
    await other.start(elsewhere('b')),
    await gateway.start(elsewhere('c')),
  ];

  await expect.poll(() => agent.turns().length).toBe(2);
  expect(await gateway.statusOf(ids[3])).toBe('queued');
  await gateway.tool('manage_task', { taskId: ids[3], action: 'cancel' });
  expect(await other.tool('wait_task', { taskIds: ids })).toMatchObject({ taskId: ids[3], status: 'cancelled' });
  expect(await Promise.all(ids.map(gateway.statusOf))).toEqual(['running', 'queued', 'running', 'cancelled']);
  space.write(join(space.top, 'go'), '');
  for (const taskId of ids) await gateway.wait(taskId);
  expect(agent.turns()).toHaveLength(3);
});

// Side by side, since each waits for the dead gateway's agents to be gone.
test.concurrent.for(['running', 'verify_start', 'fixing', 'needs_user'])(
  'SIGKILL while %s loses no record',
  async (state, { expect, onTestFinished }) => {
    const hang = "if (!require('fs').existsSync('../free')) setInterval(() => {}, 1000);";
    const turns = {
      running: [{ until: 'never' }, FIX],
      verify_start: [{ write: { 'calc.js': NODE.fix['calc.js'] + hang } }],
      fixing: [{}, { until: 'never' }, FIX],
      needs_user: [{ ask: 'rm' }, FIX],
    }[state];
    const space = new Workspace();
    onTestFinished(() => space.dispose());
    const { agent, gateway } = await setUp(turns, { space, profile: state === 'needs_user' ? { driver: 'acp' } : {} });
    const taskId = await gateway.start({ idempotencyKey: 'k' });
    const queued = await gateway.start();
    const played = state === 'fixing' ? 2 : 1;
    await expect
      .poll(async () => [await gateway.statusOf(taskId), agent.turns().length], { timeout: 60_000 })
      .toEqual([state, played]);
    process.kill(gateway.pid, 'SIGKILL');

    const next = await tasksGateway(space);
    expect(await Promise.all([taskId, queued].map(next.statusOf))).toEqual(['interrupted', 'interrupted']);
    expect(await next.start({ idempotencyKey: 'k' })).toBe(taskId);
    space.write(join(space.top, 'free'), '');
    await next.tool('manage_task', { taskId, action: 'rework' });
    expect(stillAlive([agent.turns()[played - 1].pid])).toEqual([]);
    expect((await next.wait(taskId)).status).toBe('succeeded');
    const { recentEvents } = await next.tool('query_task', { taskId, eventLimit: 50 });
    expect(recentEvents.map((event) => event.status).join()).toContain(`${state},interrupted,queued,fixing`);
  },
);

test("an ACP agent's permission request waits for the user, and rounds share its process if it cannot load", async () => {
  const turns = [
    { ask: 'Edit calc.js', ...FIX },
    { ask: 'Edit it after all', ...FIX },
    { error: { code: -32000, message: 'Who?' } },
    { exit: 7 },
  ];
  const { agent, gateway } = await setUp(turns, { profile: { driver: 'acp' } });
  const { taskId, status, question } = await gateway.finish();
  expect([status, question.text]).toEqual(['needs_user', 'The agent asks for permission: Edit calc.js']);
  expect(await gateway.refusal('manage_task', { taskId, action: 'continue', message: 'hm' })).toContain('yes, no, or');
  await gateway.tool('manage_task', { taskId, action: 'continue', message: 'OK, but do not' });
  expect(await gateway.wait(taskId)).toMatchObject({ status: 'needs_user', roundsUsed: 1 });
  await gateway.tool('manage_task', { taskId, action: 'continue', message: 'yes' });
  expect((await gateway.wait(taskId)).status).toBe('succeeded');
  const [first, second] = agent.turns();
  expect(second.pid).toBe(first.pid);
  expect(stillAlive([first.pid])).toEqual([]);
  expect(await gateway.finish({ autoVerify: false })).toMatchObject({ errorType: 'login', roundsUsed: 0 });
  expect((await gateway.finish({ autoVerify: false })).progress).toContain('exited with code 7');
});

test('a dry run must change nothing and name real files, and leaves a plan', async () => {
  const plan = 'Change `calc.js` for Node.js, and add `docs/calc.md` (new).';
  const { agent, gateway } = await setUp([
    { say: [plan] },
    { say: ['Change `src/math.js`.'] },
    { say: [plan], ...FIX },
  ]);
  const { status, planDoc } = await gateway.finish({ dryRun: true });
  expect(status).toBe('succeeded');
  expect(await gateway.finish({ dryRun: true })).toMatchObject({
    status: 'failed',
    progress: expect.stringContaining('src/math.js'),
  });
  expect(await gateway.finish({ dryRun: true, planDoc })).toMatchObject({
    status: 'failed',
    progress: 'The dry run changed calc.js.',
  });
  expect(agent.turns()[2].prompt).toContain(plan);
});

test('the webhook is signed, and one that never answers changes nothing', async () => {
  const space = calcProject(workspace());
  const received = [];
  const url = await serveHttp(space, async (request) =>
    received.push({ ...request.headers, body: await readText(request) }),
  );
  const secret = 'a-long-webhook-key';
  const profiles = { agent: scriptedAgent(space, [{ ...FIX, say: [`I saw ${secret}`] }]).profile };
  const gateway = await tasksGateway(space, { profiles, webhook: { url, secret } });
  const { taskId, status } = await gateway.finish();
  expect(status).toBe('succeeded');
  await expect.poll(() => received.length).toBeGreaterThan(0);
  const [{ body, 'x-qualien-signature': signature }] = received;
  expect(JSON.parse(body)).toMatchObject({ taskId, status });
  expect(signature).toBe(`sha256=${createHmac('sha256', secret).update(body).digest('hex')}`);
  expect((await gateway.tool('query_task', { taskId })).logTail).toBe('I saw REDACTED');
  expect((await space.cli(['config'])).stdout).not.toContain(secret);
});

test('bad input is refused by name, and starts nothing', async () => {
  const { space, gateway } = await setUp([{}]);
  const refusal = (args) => gateway.refusal('run_task', { task: 'Do', projectPath: space.project, ...args });
  expect(await refusal({ projectPath: 'project' })).toContain('absolute');
  for (const projectPath of [space.userHome, space.home])
    expect(await refusal({ projectPath })).toContain('home, system or root');
  expect(await refusal({ projectPath: space.path('none') })).toContain('not a folder');
  expect(await refusal({ designSystem: 'x' })).toContain('does not take designSystem');
  expect(await refusal({ agentId: 'codx' })).toContain('Did you mean "codex"');
  expect(await refusal({ agentId: 'codex', model: '--yolo' })).toContain('not start with');
  expect(await refusal({ acceptanceOverride: { visual: { enabled: true } } })).toContain('visual: has no pages');
  expect(await refusal({ acceptanceOverride: { checks: [{ name: 'a', cmd: 'a && b' }] } })).toContain('no shell');
  expect(await gateway.refusal('query_task', { taskId: '../x' })).toContain('no task');
  expect((await gateway.tool('query_info', { type: 'tasks' })).total).toBe(0);
});
