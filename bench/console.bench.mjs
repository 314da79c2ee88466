// The time until a view's first rows are on screen, in a home with 1 GB logs and 10,000 tasks against a small one.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import installChromium from '../test/programs/chromium.mjs';
import { CLI, startClient } from './support/client.mjs';
import { median, memoryOf, reportRatio, scratchFolder } from './support/measure.mjs';

const ROUNDS = 7;
const GB = 2 ** 30;
const top = scratchFolder();
const envOf = (home) => ({ PATH: process.env.PATH, QUALIEN_MCP_HOME: home });

/** One real task and its calls, which the homes repeat. */
async function writeSeed() {
  const [home, project] = [join(top, 'seed'), join(top, 'project')];
  for (const folder of [home, project]) mkdirSync(folder);
  execFileSync('git', ['init', '-q'], { cwd: project });
  const talker = { command: 'echo', argsTemplate: ['Reading the sources, and the tests that go with them'] };
  const servers = { playwright: { enabled: false }, filesystem: { enabled: false }, tasks: { profiles: { talker } } };
  writeFileSync(join(home, 'config.json'), JSON.stringify({ servers }));
  const client = await startClient([CLI], { cwd: project, env: envOf(home) });
  const args = { task: 'Nothing', projectPath: project, agentId: 'talker', autoVerify: false };
  const { taskId } = (await client.call('tasks__run_task', args)).structuredContent;
  await client.call('tasks__wait_task', { taskId });
  await client.close();
  return { task: join(home, 'tasks', taskId), calls: readFileSync(join(home, 'logs', 'audit.jsonl'), 'utf8') };
}

function fill(path, text, bytes) {
  const block = Buffer.from(text.repeat(Math.ceil(Math.min(bytes, 2 ** 24) / text.length)));
  for (let written = 0; written < bytes; written += block.length) appendFileSync(path, block);
}

function writeHome(name, seed, tasks, logBytes) {
  const home = join(top, name);
  const record = JSON.parse(readFileSync(join(seed.task, 'task.json'), 'utf8'));
  for (let index = 0; index < tasks; index++) {
    const taskId = `tsk_${100_000 + index}`;
    mkdirSync(join(home, 'tasks', taskId), { recursive: true });
    if (index === 0) cpSync(seed.task, join(home, 'tasks', taskId), { recursive: true });
    writeFileSync(join(home, 'tasks', taskId, 'task.json'), JSON.stringify({ ...record, taskId }));
  }
  mkdirSync(join(home, 'logs'));
  fill(join(home, 'logs', 'audit.jsonl'), seed.calls, logBytes);
  fill(join(home, 'tasks', 'tsk_100000', 'agent.log'), readFileSync(join(seed.task, 'agent.log'), 'utf8'), logBytes);
  return home;
}

/** Each measure gets a console of its own, which has read nothing yet. */
async function withConsole(home, work) {
  const child = spawn(process.execPath, [CLI, 'console'], { env: envOf(home), stdio: ['ignore', 'pipe', 'ignore'] });
  try {
    return await work(String(await once(child.stdout, 'data')).trim(), child.pid);
  } finally {
    child.kill();
    await once(child, 'exit');
  }
}

async function timeToRows(browser, url, selector) {
  const page = await browser.newPage();
  await page.addInitScript((wanted) => {
    window.painted = new Promise((resolve) => {
      const look = () =>
        document.querySelector(wanted) ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look);
      look();
    });
  }, selector);
  await page.goto(url, { waitUntil: 'commit' });
  await page.waitForSelector(selector);
  return page.evaluate(() => window.painted).finally(() => page.close());
}

async function reportTotals(url, pid) {
  const ask = async (name) => (await fetch(url.replace('/?', `/api/${name}?`))).json();
  for (const name of ['task-totals', 'call-totals']) {
    const startedAt = performance.now();
    const waits = [];
    let coverage;
    do {
      const totals = ask(name);
      const askedAt = performance.now();
      await ask('calls');
      waits.push(performance.now() - askedAt);
      ({ coverage } = await totals);
    } while (coverage.isBusy);
    assert.deepEqual([coverage.read, coverage.unreadable], [coverage.total, 0]);
    const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);
    console.log(
      `  ${name} of the large home: ${seconds} s, ${memoryOf(pid).toFixed(0)} MB; other requests took ${median(waits).toFixed(0)} ms`,
    );
  }
}

const seed = await writeSeed();
const homes = { baseline: writeHome('small', seed, 50, 50_000), ours: writeHome('large', seed, 10_000, GB) };
const browser = await chromium.launch({ executablePath: await installChromium() });
try {
  for (const [name, view, selector] of [
    ['a 1 GB audit log', 'calls', 'tbody tr'],
    ['a 1 GB agent.log', 'tasks/tsk_100000/log', '[role=log] div'],
    ['10,000 tasks', 'tasks', 'tbody tr'],
  ]) {
    const times = { baseline: [], ours: [] };
    for (let round = 0; round < ROUNDS; round++)
      for (const [side, home] of Object.entries(homes))
        times[side].push(await withConsole(home, (url) => timeToRows(browser, `${url}#/${view}`, selector)));
    reportRatio(name, { ours: median(times.ours), baseline: median(times.baseline), unit: 'ms', target: 2 });
  }
} finally {
  await browser.close();
}
await withConsole(homes.ours, reportTotals);
