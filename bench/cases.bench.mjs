// Replay: how often a recorded tour passes, what the runner itself costs, and what a second device costs.
// REPLAYS=5 shortens the first part.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectRemote, portOf, tourLantern } from '../examples/tv-app/remote.mjs';
import { tvApp } from '../examples/tv-app/server.mjs';
import { ROOT } from '../scripts/shared.mjs';
import installChromium from '../test/programs/chromium.mjs';
import { CLI, startClient } from './support/client.mjs';
import { median, reportRatio, scratchFolder } from './support/measure.mjs';

const REPLAYS = Number(process.env.REPLAYS ?? 50);
const THROTTLE = 6;
const AUDIT_DELAY_MS = 1000;
const ROUNDS = 5;
const TEN_STEPS = [
  { launch: { relaunch: true } },
  { goto: { direction: 'RIGHT', text: 'Low Orbit' } },
  { longpress: 'ENTER', durationMs: 900 },
  { expect: { selector: '.dialog' } },
  { press: 'ENTER' },
  { wait: { sceneName: 'player' } },
  { expect: { videoAdvancing: true }, timeoutMs: 20_000 },
  { press: 'BACK' },
  { menu: 'Settings' },
  { expect: { focusText: 'Subtitles' } },
];

const server = createServer(tvApp()).listen(0, '127.0.0.1');
await once(server, 'listening');
const cwd = scratchFolder();
const env = { PATH: process.env.PATH, QUALIEN_MCP_HOME: join(cwd, 'home') };
const app = join(ROOT, 'examples', 'tv-app', 'apps', 'lantern.json');
const url = `http://127.0.0.1:${server.address().port}/`;
const chromePath = await installChromium();

function configure(devices) {
  const servers = { playwright: { enabled: false }, filesystem: { enabled: false }, tv: { devices } };
  writeFileSync(join(cwd, 'qualien-mcp.config.json'), JSON.stringify({ servers }));
}

/** The time of a whole `run` command, and its results. */
async function timedRun(...args) {
  const startedAt = performance.now();
  const child = spawn(process.execPath, [CLI, 'run', '--reporter', 'json', '--out', 'out', ...args], {
    cwd,
    env,
    stdio: 'ignore',
  });
  await once(child, 'exit');
  return {
    ...JSON.parse(readFileSync(join(cwd, 'out', 'results.json'), 'utf8')),
    wallMs: performance.now() - startedAt,
  };
}

function reportPasses(name, { totals, cases }) {
  console.log(`  ${name}: ${totals.passed} of ${totals.total} passed, median ${median(cases.map(({ ms }) => ms))} ms`);
  for (const { message } of cases.filter(({ ok }) => !ok)) console.log(`    ${message}`);
  if (totals.passed !== REPLAYS) process.exitCode = 1;
}

// A gateway of its own keeps two browsers open, which the runs use as TVs: by their inspectors, with synthetic keys.
const names = ['one', 'two'];
configure(
  names.map((id) => ({
    id,
    platform: 'pc',
    url,
    app,
    chromePath,
    headless: true,
    profileDir: id,
    chromeArgs: ['--window-size=1280,860'],
  })),
);
writeFileSync(join(cwd, 'owner.json'), readFileSync(join(cwd, 'qualien-mcp.config.json')));
const owner = await startClient([CLI, '--config', 'owner.json'], { cwd, env, timeout: 0 });
const call = async (name, args) => {
  const { isError, content, structuredContent } = await owner.call(name, args);
  assert(!isError, content[0].text);
  return structuredContent;
};

try {
  await call('tv__record', { action: 'start', assert: 'rich' });
  const remote = await connectRemote(portOf(join(cwd, 'one')));
  await tourLantern(remote);
  const { steps } = await call('tv__record', { action: 'stop' });
  await call('tv__record', { action: 'write', path: 'tour.md' });
  await call('tv__launch', { device: 'two' });
  configure(names.map((id) => ({ id, platform: 'cdp', host: '127.0.0.1', port: portOf(join(cwd, id)), app })));
  writeFileSync(join(cwd, 'ten.case.json'), JSON.stringify({ steps: TEN_STEPS }));

  const costs = [];
  const runner = await startClient([CLI], { cwd, env });
  const auditLines = () =>
    readFileSync(join(cwd, 'home', 'logs', 'audit.jsonl'), 'utf8')
      .trim()
      .split('\n');
  for (let round = 0; round <= ROUNDS; round++) {
    const [before, startedAt] = [auditLines().length, performance.now()];
    const { structuredContent } = await runner.call('qe__replay_case', { path: 'ten.case.json' });
    const whole = performance.now() - startedAt;
    await sleep(AUDIT_DELAY_MS);
    assert(structuredContent.ok, structuredContent.message);
    // The steps' own calls, as the audit log timed them. All else is the runner's: reading, checking, the lock, page errors, measures.
    const calls = auditLines()
      .slice(before)
      .map((line) => JSON.parse(line))
      .filter(({ tool }) => !/replay_case|check|lease|faults|measures/.test(tool));
    assert.equal(calls.length, TEN_STEPS.length, String(calls.map(({ tool }) => tool)));
    if (round > 0) costs.push({ whole, own: whole - calls.reduce((sum, { ms }) => sum + ms, 0) });
  }
  await runner.close();
  const [ours, baseline] = [median(costs.map(({ own }) => own)), median(costs.map(({ whole }) => whole))];
  reportRatio("the runner's own cost in a ten-step case", { ours, baseline, unit: 'ms', target: 0.05 });

  const times = { one: [], 'one,two': [] };
  for (let round = 0; round < ROUNDS; round++) {
    for (const [devices, list] of Object.entries(times)) {
      const { ok, wallMs } = await timedRun('ten.case.json', '--device', devices);
      assert(ok, `The ten steps failed on ${devices}`);
      list.push(wallMs);
    }
  }
  reportRatio('two devices against one', {
    ours: median(times['one,two']),
    baseline: median(times.one),
    unit: 'ms',
    target: 1.4,
  });

  reportPasses(`a recorded tour of ${steps.length} steps`, await timedRun('tour.md', '--repeat', String(REPLAYS)));
  await remote.send('Emulation.setCPUThrottlingRate', { rate: THROTTLE });
  reportPasses(
    `the same with the CPU ${THROTTLE} times slower`,
    await timedRun('tour.md', '--repeat', String(REPLAYS)),
  );
  remote.close();
} finally {
  await owner.close();
  server.close().closeAllConnections();
}
