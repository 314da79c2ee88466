import { expect, test } from 'vitest';
import { descendantsOf, stillAlive } from '../support/processes.ts';
import { describeWith } from '../support/programs.ts';
import { openWire } from '../support/wire.ts';
import { fixture, workspace } from '../support/workspace.ts';

const end = (wire, how) => (how === 'stdin closes' ? wire.child.stdin.end() : wire.child.kill(how));

async function breeding() {
  const wire = await openWire(workspace({ a: fixture('scripted', { MODE: 'stubborn' }) }));
  const pids = JSON.parse((await wire.call('a__breed')).result.content[0].text);
  expect(stillAlive(pids)).toHaveLength(4);
  return { wire, pids };
}

// How long this takes is measured in bench/.
test.each(['stdin closes', 'SIGTERM', 'SIGINT', 'SIGHUP', 'SIGKILL'])('when %s, no descendant is left', async (how) => {
  const { wire, pids } = await breeding();
  const all = [wire.child.pid, ...pids, ...descendantsOf(wire.child.pid).map(({ pid }) => pid)];
  void wire.call('a__hang');
  end(wire, how);
  await expect.poll(() => stillAlive(all)).toEqual([]);
});

test('a server that crashes takes its descendants along', async () => {
  const { wire, pids } = await breeding();
  await wire.call('a__crash');
  await expect.poll(() => stillAlive(pids)).toEqual([]);
});

describeWith(['chromium'], 'with a real browser', () => {
  test.each(['stdin closes', 'SIGKILL'])('when %s, it is gone', async (how) => {
    const wire = await openWire(workspace({ playwright: {} }));
    expect((await wire.call('playwright__browser_navigate', { url: 'about:blank' })).result.isError).toBeFalsy();
    const descendants = descendantsOf(wire.child.pid);
    expect(descendants.filter(({ command }) => command.includes('--type=renderer'))).not.toEqual([]);
    end(wire, how);
    await expect.poll(() => stillAlive(descendants.map(({ pid }) => pid))).toEqual([]);
  });
});
