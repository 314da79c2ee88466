// Real agents with a scripted model, and the gui driver on a page in a real Chromium.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { describeWith, program } from '../support/programs.ts';
import { pointClaudeCodeAt, pointCodexAt, pointGeminiAt, scriptedModel } from '../support/scripted-model.ts';
import { serveHttp } from '../support/web.ts';
import { ROOT, workspace } from '../support/workspace.ts';
import { describeInOwnNetwork, isCutOff } from './support/own-network.ts';
import { NODE } from './support/runners.ts';
import { calcProject, edit, tasksGateway } from './support/tasks.ts';

const WRONG = NODE.files['calc.js'].replace('a - b', 'a * b');
const RIGHT = NODE.fix['calc.js'];
const STEP = /test\/calc\.test\.js:2: The test \W+adds\W+ fails/;

/** Chromium phones home, so it runs only in the network namespace that `npm test` makes. */
const withNoNetwork = (name) => (isCutOff ? [name] : [name, 'a loopback-only network']);

/** Gemini CLI otherwise loads itself twice. Its first test keeps that. */
const ONE_START = { GEMINI_CLI_NO_RELAUNCH: 'true' };

const AGENTS = {
  codex: {
    point: pointCodexAt,
    write: (_path, text) => ({ tool: 'exec_command', args: { cmd: `printf %s '${text}' > calc.js` } }),
  },
  gemini: {
    point: pointGeminiAt,
    write: (file_path, content) => ({ tool: 'write_file', args: { file_path, content } }),
    model: 'gemini-2.5-flash',
  },
};

for (const [agentId, { point, write, model: modelName }] of Object.entries(AGENTS)) {
  describeInOwnNetwork([agentId], agentId, () => {
    async function run(script, env = {}) {
      const space = calcProject(workspace());
      const model = await scriptedModel(space, script(space.path('calc.js')));
      const gateway = await tasksGateway(space, {
        profiles: { [agentId]: { command: program(agentId), env: { ...point(space, model), ...env } } },
      });
      return { model, ended: await gateway.finish({ agentId, model: modelName }) };
    }

    test('fails round one, gets the steps in the same conversation, and passes round two', {
      timeout: 240_000,
    }, async () => {
      const { model, ended } = await run((path) => [
        write(path, WRONG),
        { text: 'First try done.' },
        write(path, RIGHT),
        { text: 'Done.' },
      ]);
      expect(ended, ended.progress).toMatchObject({ status: 'succeeded', roundsUsed: 2 });
      const repair = model.requests.map(({ body }) => JSON.stringify(body)).findLast((body) => STEP.test(body));
      expect(repair).toMatch(/Make add right.*First try done\..*did not pass verification/s);
    });

    // Codex runs a hook only once a person has accepted it.
    if (agentId === 'gemini')
      test('cannot end a turn on red', { timeout: 240_000 }, () => {
        const args = ['-m', modelName, '--approval-mode', 'auto_edit', '-p', 'Make add right'];
        return turnWithHook(agentId, point, args, (text) => write('calc.js', text));
      });

    test('a refused key spends no round', { timeout: 240_000 }, async () => {
      const { ended } = await run(() => [{ status: 401 }], ONE_START);
      expect(ended, ended.progress).toMatchObject({ status: 'failed', errorType: 'login', roundsUsed: 0 });
    });
  });
}

/** Runs a real assistant, set up by `init --hook`, whose model first writes the wrong code and says that it is done. */
async function turnWithHook(client, point, args, write) {
  const space = calcProject(workspace());
  const model = await scriptedModel(space, [write(WRONG), { text: 'Done.' }, write(RIGHT), { text: 'Now done.' }]);
  const env = { ...space.env, ...point(space, model), ...ONE_START };
  space.write(join(space.userHome, '.gemini', 'trustedFolders.json'), { [space.project]: 'TRUST_FOLDER' });
  expect((await space.cli(['init', '--client', client, '--hook'])).code).toBe(0);
  const failure = await new Promise((done) =>
    execFile(program(client), args, { cwd: space.project, env, timeout: 200_000 }, done).stdin.end(),
  );
  expect(failure?.message).toBeUndefined();
  expect(readFileSync(space.path('calc.js'), 'utf8')).toBe(RIGHT);
  expect(JSON.stringify(model.requests.at(-1).body)).toMatch(STEP);
}

describeInOwnNetwork(['claude-code'], 'claude', () => {
  const bash = (command) => ({ tool: 'Bash', args: { command } });
  const write = (text) => bash(`printf %s '${text}' > calc.js`);

  test("may run the project's checks and no other command, and a missing key names the setting", {
    timeout: 240_000,
  }, async () => {
    const space = calcProject(workspace(), { '.qualien-mcp/acceptance.json': null });
    const model = await scriptedModel(space, [
      { tool: 'Read', args: { file_path: space.path('calc.js') } },
      { tool: 'Write', args: { file_path: space.path('calc.js'), content: RIGHT } },
      bash('npm test'),
      bash('node -e "console.log(6 * 7)"'),
      { text: 'Done.' },
    ]);
    const { ANTHROPIC_API_KEY, ...env } = pointClaudeCodeAt(space, model);
    const profiles = { claude: { command: program('claude-code'), env } };
    const keyless = await tasksGateway(space, { profiles }, { env: { ANTHROPIC_API_KEY } });
    expect(await keyless.finish({ agentId: 'claude' })).toMatchObject({
      errorType: 'login',
      progress: expect.stringMatching(/servers\.tasks\.env.*ANTHROPIC_API_KEY/),
    });

    const gateway = await tasksGateway(space, { profiles, env: { ANTHROPIC_API_KEY } });
    const ended = await gateway.finish({ agentId: 'claude' });
    expect(ended, ended.progress).toMatchObject({ status: 'succeeded', roundsUsed: 1 });
    expect(JSON.stringify(model.requests.at(-1).body.messages)).toMatch(/# pass 2.*requires approval/);
  });

  test('cannot end a turn on red', { timeout: 240_000 }, () =>
    turnWithHook('claude-code', pointClaudeCodeAt, ['-p', 'Make add right', '--allowedTools', 'Bash'], write),
  );
});

describeWith(withNoNetwork('chromium'), 'gui', () => {
  async function chatApp(turns) {
    const space = calcProject(workspace());
    const heard = [];
    const origin = await serveHttp(space, async (request, response) => {
      if (request.method === 'GET') return response.end(readFileSync(join(ROOT, 'test', 'fixtures', 'chat.html')));
      heard.push(JSON.parse(await readText(request)));
      const turn = request.url === '/prompt' ? turns.shift() : {};
      edit(space, turn.write ?? {});
      response.end(JSON.stringify(turn));
    });
    const flags = [
      '--headless',
      '--no-first-run',
      '--disable-gpu',
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ];
    const selectors = { input: 'textarea', send: '#send', stop: '#stop', dialog: '[role=dialog]', reply: '.reply' };
    const app = {
      exePath: program('chromium'),
      exeArgs: [...flags, origin],
      userDataDir: join(space.top, 'app'),
      selectors,
      stableRounds: 2,
    };
    const profiles = {
      chat: { driver: 'gui', gui: app },
      hasty: { driver: 'gui', gui: { ...app, idleTimeoutMs: 500 } },
    };
    return { heard, gateway: await tasksGateway(space, { profiles, defaultAgent: 'chat' }) };
  }

  test('fails round one, asks through a dialog, and passes round two in the same chat', {
    timeout: 240_000,
  }, async () => {
    const { heard, gateway } = await chatApp([
      { write: { 'calc.js': WRONG } },
      { write: { 'calc.js': RIGHT }, ask: 'Run it?' },
    ]);
    const { taskId, question } = await gateway.finish();
    expect(question).toMatchObject({ text: expect.stringContaining('Run it?'), choices: ['Allow', 'Deny'] });
    await gateway.tool('manage_task', { taskId, action: 'continue', message: 'yes' });
    expect(await gateway.wait(taskId)).toMatchObject({ status: 'succeeded', roundsUsed: 2 });
    expect(heard).toMatchObject([
      { earlier: 0 },
      { earlier: 1, prompt: expect.stringMatching(STEP) },
      { clicked: 'Allow' },
    ]);
  });

  test('is never done unless seen running, clicks stop to cancel, and needs no project', {
    timeout: 240_000,
  }, async () => {
    const { heard, gateway } = await chatApp([{ write: { 'calc.js': RIGHT }, unseen: true }, { endless: true }, {}]);
    expect(await gateway.finish({ agentId: 'hasty' })).toMatchObject({
      status: 'failed',
      progress: expect.stringContaining('never seen running'),
    });
    const taskId = await gateway.start({ projectPath: undefined });
    await expect
      .poll(async () => (await gateway.tool('query_task', { taskId })).recentEvents.at(-1).message, { timeout: 60_000 })
      .toBe('The app is running.');
    expect((await gateway.tool('manage_task', { taskId, action: 'cancel' })).status).toBe('cancelled');
    expect(heard.at(-1)).toEqual({ clicked: 'Stop' });
    expect(await gateway.finish({ projectPath: undefined })).toMatchObject({
      status: 'needs_attention',
      roundsUsed: 0,
    });
  });
});
