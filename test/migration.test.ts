// Files in the shapes of tv-debug-mcp and tianshu-mcp, as docs/migrating.md says that they load.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tvApp } from '../examples/tv-app/server.mjs';
import { run, verdictsOf } from './cases/support/cases.ts';
import { describeWith, program } from './support/programs.ts';
import { serveHttp } from './support/web.ts';
import { workspace } from './support/workspace.ts';
import { NODE } from './tasks/support/runners.ts';
import { commit, scriptedAgent, tasksGateway } from './tasks/support/tasks.ts';
import { LANTERN } from './tv/support/rig.ts';

const fenced = (language, text) => `\`\`\`${language}\n${text}\n\`\`\``;

describeWith(['chromium'], 'tv-debug-mcp', () => {
  test('its devices, app profile, variables and Markdown case replay', async () => {
    const space = workspace({ tv: {} });
    const url = await serveHttp(space, tvApp());
    space.write('park/devices.json', {
      note: 'Our sets',
      defaultDevice: 'laptop',
      devices: [
        { id: 'laptop', platform: 'pc', name: 'Chrome', app: 'lantern', url, inputMode: 'synthetic' },
        { id: 's', platform: 'tizen', appId: 'Ab.app', host: '127.0.0.1', sdbPort: 26101, localPort: 9955 },
        { id: 'l', platform: 'webos', engine: '53', appId: 'com.example.app', device: 'lg', host: '127.0.0.1' },
      ],
    });
    space.write('park/apps/lantern.json', {
      ...LANTERN,
      id: 'lantern',
      note: 'Ours',
      settle: { quietMs: 80, changeTimeoutMs: 900 },
      record: { watch: [{ urlPattern: '/events', method: 'POST', name: 'analytics' }] },
      checks: { homeSection: 'Home' },
    });
    const steps = [
      { launch: true },
      { wait: { element: 'home.card' }, timeoutMs: 20000, stableMs: 100 },
      { press: 'RIGHT', repeat: 2, intervalMs: 50, durationMs: 0 },
      { press: 'ESCAPE', settle: false },
      { goto: { direction: 'RIGHT', text: 'Low Orbit', maxSteps: 8 } },
      { longpress: 'ENTER', durationMs: 1200 },
      { expect: { selector: '.dialog' }, timeoutMs: 5000 },
      { expect: { expression: 'function () { return /Low Orbit/.test(popupList()[0].text); }()' }, withState: true },
      { press: 'BACK' },
      { expect: { selectorGone: '.dialog' } },
      { snapshot: { detail: 'focus', format: 'json' } },
      { metrics: { collectGarbage: true } },
      { menu: null },
      { menu: 'Settings', options: { select: true } },
      { expect: { sceneName: 'settings' } },
    ];
    const blocks = [
      '# A long press opens the menu',
      '**devices:** laptop\n**preconditions:** the dev server runs',
      fenced('bash', 'npm start'),
      fenced('json', JSON.stringify({ device: 'laptop', report: 'full', steps })),
      '**verify:** auto',
      fenced('json', '{"device": "laptop", "select": false}'),
    ];
    space.write('cases/long-press.md', blocks.join('\n\n'));
    const recorded = [{ expect: { expression: 'focusInfo().text !== "" && scenes().length === 1' } }];
    space.write(
      'cases/recorded/look.md',
      `# A look\n\n**devices:** laptop\n\n${fenced('json', JSON.stringify(recorded, null, 2))}\n\n- [ ] It is sharp\n`,
    );
    space.write('cases/README.md', '# How we write cases\n');

    const env = { TV_DEBUG_CONFIG: 'park/devices.json', TV_DEBUG_CHROME: program('chromium') };
    const { code, stdout, results } = await run(space, [], { env });
    expect(code, stdout).toBe(0);
    expect(results.cases).toMatchObject([{}, { name: 'A look', verdict: 'passed', checklist: ['It is sharp'] }]);
    expect(verdictsOf(results.cases[0].steps)).toEqual(steps.map(() => 'passed'));
  });
});

test("tianshu-mcp's acceptance file and command-line profile carry a task", async () => {
  const space = workspace();
  const checks = [{ name: 'unit', cmd: ['node', '--test'], timeoutMs: 120000, optional: false }];
  commit(space, { ...NODE.files, '.tianshu-mcp/acceptance.json': { requireChanges: true, checks } });
  const { profile } = scriptedAgent(space, [{ write: NODE.fix }], { argsTemplate: ['<prompt:arg>'] });
  const idle = { type: 'cli', status: 'ready', cwd: 'task', killTree: 'taskkill', authNote: '', displayName: '' };
  const profiles = {
    mine: { ...profile, ...idle, driver: 'spawn', promptMode: 'arg', env: {}, timeoutMs: 1800000 },
    codex: { ...idle, command: null, executableDiscovery: { fileNames: ['codex'] } },
  };
  const file = join(space.home, 'agent-profiles.json');
  space.write(file, { profiles });
  const tasks = await tasksGateway(space, {});
  const { taskId, status } = await tasks.finish({ agentId: 'mine', refactoring: undefined });
  expect(status).toBe('succeeded');
  expect(JSON.stringify(await tasks.tool('query_info', { type: 'report', taskId, round: 0 }))).toContain('"unit"');

  space.write(file, { profiles: { mine: { ...profile, cwd: 'home' } } });
  expect(await tasks.refusal('query_info', { type: 'profiles' })).toMatch(/agent-profiles\.json:\d+.*"cwd"/);
});
