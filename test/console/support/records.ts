// A home that the product itself has filled.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { fixture, NO_DEFAULTS, Workspace } from '../../support/workspace.ts';
import { NODE } from '../../tasks/support/runners.ts';
import { calcProject, scriptedAgent, tasksGateway } from '../../tasks/support/tasks.ts';
import { approveAll, shop, shopProject } from '../../visual/support/visual.ts';

export const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>';
export const SECRET = 'only-in-the-request';

function profilesOf(space) {
  const page = (price) => ({ write: { 'site/index.html': shop(price) } });
  const lines = Array.from({ length: 700 }, (_none, index) => `line ${index + 1}`);
  const turns = {
    painter: [page('$900.00'), page('$100.00')],
    quitter: [{ say: [MARKUP], exit: 1 }],
    talker: [
      { say: lines, until: join(space.top, 'go') },
      { say: ['second turn'], write: NODE.fix },
    ],
  };
  return Object.fromEntries(
    Object.entries(turns).map(([name, some]) => [name, scriptedAgent(space, some, { name }).profile]),
  );
}

async function runCases(space, gateway) {
  const launch = { launch: { relaunch: true } };
  space.write('cases/home.case.json', { name: 'Home opens', steps: [launch] });
  space.write('cases/wrong.case.json', {
    name: MARKUP,
    steps: [launch, { expect: { sceneName: 'player' }, timeoutMs: 300 }],
  });
  const out = join(space.top, 'out');
  const { code, stdout } = await space.cli([
    'run',
    'cases',
    '--device',
    'all',
    '--reporter',
    'text,junit',
    '--out',
    out,
  ]);
  expect(code, stdout).toBe(1);
  rmSync(out, { recursive: true });

  const path = space.write('third.case.json', {
    name: 'Third time',
    steps: [{ call: 'counter__count', match: { isThird: true } }],
  });
  expect((await space.cli(['run', path, '--retries', '2'])).code).toBe(0);
  expect((await gateway.json('qe__replay_case', { path })).verdict).toBe('failed');
}

export async function writeRecords(rig) {
  const { space } = rig;
  const [site, calc] = [shopProject(new Workspace()), calcProject(new Workspace())];
  space.onDispose(() => Promise.all([site.dispose(), calc.dispose()]));
  const servers = {
    ...NO_DEFAULTS,
    shop: fixture('scripted'),
    vault: fixture('scripted', {}, { readOnly: true }),
    counter: fixture('counter'),
    tv: { devices: [rig.pc({ id: 'hall' }), rig.pc({ id: 'den' })] },
    tasks: { profiles: profilesOf(space) },
  };
  space.write(join(space.home, 'config.json'), { servers });
  const gateway = await tasksGateway(space);

  async function runTasks() {
    await approveAll(gateway, site);
    const projectPath = site.project;
    const painted = await gateway.finish({
      task: 'Restyle the shop',
      agentId: 'painter',
      projectPath,
      autoFixRounds: 1,
      context: SECRET,
    });
    const quit = await gateway.finish({ task: MARKUP, agentId: 'quitter', projectPath: calc.project });
    expect([painted.status, quit.status]).toEqual(['succeeded', 'failed']);
    const open = await gateway.start({ agentId: 'talker', projectPath: calc.project, autoFixRounds: 1 });
    return { painted: painted.taskId, quit: quit.taskId, open };
  }

  const [tasks] = await Promise.all([runTasks(), runCases(space, gateway)]);
  for (const stepMs of [1, 30, 60]) await gateway.text('shop__slow', { stepMs });
  await gateway.failure('vault__echo');
  await expect(gateway.call(MARKUP)).rejects.toThrow();
  return { gateway, tasks };
}
