import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { connectRemote, portOf } from '../../examples/tv-app/remote.mjs';
import { describeWith } from '../support/programs.ts';
import { sharedRig } from '../tv/support/rig.ts';
import { validEntries } from './support/har.ts';
import { TOKEN } from './support/traffic.ts';

const EVENTS = { urlPattern: '/events', method: 'POST' };

describeWith(['chromium'], 'diagnostics in cases', () => {
  const rig = sharedRig(async (own) => [own.pc({ profileDir: own.space.path('chrome') })]);
  const record = (args) => rig.gateway.json('qe__record_case', args);

  test('the steps mark, assert, profile and measure', async () => {
    const { ok, steps } = await rig.tv('sequence', {
      steps: [
        { networkMark: true },
        { launch: { relaunch: true } },
        { expectRequest: { urlPattern: '/api/films', count: { min: 1, max: 1 }, timeoutMs: 100 } },
        { profileStart: { samplingIntervalUs: 2000 } },
        { networkMark: true },
        { press: 'ENTER' },
        { expectRequest: { ...EVENTS, bodyContains: '"filmId"' }, timeoutMs: 20_000 },
        { profileStop: { path: 'case.cpuprofile', topN: 1 } },
        { metrics: { collectGarbage: true }, save: 'now' },
        { expect: { expression: '${now.metrics.JSHeapUsedSize} > 0' } },
      ],
    });
    expect(steps.filter((step) => !step.ok)).toEqual([]);
    expect(ok).toBe(true);
    expect(JSON.parse(readFileSync(rig.space.path('case.cpuprofile'), 'utf8')).nodes[0].callFrame.functionName).toBe(
      '(root)',
    );
  });

  test('a failed step names the request and keeps a redacted HAR', async () => {
    await rig.openLantern('?bug=no-film-id');
    const { verdict, steps } = await rig.tv('sequence', {
      steps: [
        { eval: `fetch('/api/films/1', { headers: { Authorization: 'Bearer ${TOKEN}' } }).then(() => 0)` },
        { networkMark: true },
        { press: 'ENTER' },
        { expectRequest: EVENTS },
        { expectRequest: { ...EVENTS, bodyContains: 'filmId', timeoutMs: 100 } },
      ],
    });
    const { message, evidence } = steps.at(-1);
    expect(verdict).toBe('failed');
    expect(message).toMatch(/bodyContains "filmId".*None matched.*POST .*\/events.*event.*play/);
    const { path } = evidence.find(({ name }) => name === 'network');
    const requests = validEntries(path).map(({ request }) => request);
    expect(requests.findLast(({ method }) => method === 'POST').postData.text).toBe('{"event":"play"}');
    expect(requests.flatMap(({ headers }) => headers)).toContainEqual({ name: 'Authorization', value: 'REDACTED' });
    expect(readFileSync(path, 'utf8')).not.toContain(TOKEN);
  });

  test('a faulty step is refused before the first one runs', async () => {
    for (const [step, cause] of [
      [{ expectRequest: { urlPattern: '/(/' } }, /regular expression/],
      [{ expectRequest: { absent: true, count: { max: 1 } } }, /not both/],
      [{ profileStart: { path: 'a.cpuprofile' } }, /does not take path/],
    ]) {
      expect(await rig.failure('sequence', { steps: [{ eval: 'window.hasRun = true' }, step] })).toMatch(cause);
    }
    expect(await rig.value('window.hasRun')).toBeNull();
  });

  test("the assistant's mark is recorded with its assertion", async () => {
    await rig.openLantern();
    await record({ action: 'start' });
    await rig.tv('network', { action: 'mark' });
    await rig.tv('press', { key: 'ENTER' });
    await rig.tv('network');
    await rig.tv('wait_for', { request: EVENTS });
    const { steps } = await record({ action: 'stop' });
    expect(steps.slice(1)).toEqual([{ networkMark: true }, { press: 'ENTER' }, { expectRequest: EVENTS }]);
  });

  test('a watched request is recorded as a check, which fails on a build that does not send it', async () => {
    await rig.tv('record', { action: 'start' });
    const remote = await connectRemote(portOf(rig.space.path('chrome')));
    await remote.tap('RIGHT', 'ENTER').finally(remote.close);
    const { steps, markdown } = await rig.tv('record', { action: 'stop' });
    const actions = steps.map((step) => Object.keys(step)[0]).filter((action) => !['wait', 'expect'].includes(action));
    expect(actions).toEqual(['launch', 'goto', 'networkMark', 'press', 'expectRequest']);
    expect(steps.at(-1).expectRequest).toMatchObject(EVENTS);
    expect(markdown).toContain('The body of POST /events after ENTER is right');

    for (const [query, verdict, timeoutMs] of [
      ['', 'passed', 20_000],
      ['?bug=no-event', 'failed', 200],
    ]) {
      await rig.openLantern(query);
      const last = { expectRequest: { ...steps.at(-1).expectRequest, timeoutMs } };
      expect((await rig.tv('sequence', { steps: [...steps.slice(1, -1), last] })).verdict).toBe(verdict);
    }
  });
});
