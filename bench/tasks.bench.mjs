// Our own work in a verification of 10,000 files, against `git status` plus `git diff`; and listing stored tasks.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI, startClient } from './support/client.mjs';
import { median, reportRatio, scratchFolder } from './support/measure.mjs';

const FILES = 10_000;
const ROUNDS = 9;
const top = scratchFolder();
const [project, home] = [join(top, 'project'), join(top, 'home')];
const env = { PATH: process.env.PATH, QUALIEN_MCP_HOME: home };
const git = (...args) => execFileSync('git', args, { cwd: project, env });
const sourceFile = (index) => join(project, 'src', `part${index % 200}`, `file${index}.js`);

function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
}

async function timed(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

for (let index = 0; index < FILES; index++) write(sourceFile(index), `export const n = ${index};\n`.repeat(40));
write(join(project, '.qualien-mcp', 'acceptance.json'), { checks: [{ name: 'nothing', cmd: ['git', '--version'] }] });
// Git rehashes files that are as new as its index, on both sides of the comparison.
await sleep(1100);
git('init', '-q');
git('add', '-A');
git('-c', 'user.name=bench', '-c', 'user.email=bench@example.test', '-c', 'gc.auto=0', 'commit', '-qm', 'baseline');
const tasks = { profiles: { idle: { command: process.execPath, argsTemplate: ['-e', '0'] } } };
write(join(home, 'config.json'), {
  servers: { playwright: { enabled: false }, filesystem: { enabled: false }, tasks },
});

const client = await startClient([CLI], { cwd: project, env });
const call = async (name, args) => (await client.call(`tasks__${name}`, args)).structuredContent;
const { taskId } = await call('run_task', { task: 'Nothing', projectPath: project, autoVerify: false });
await call('wait_task', { taskId });

for (const [name, target] of Object.entries({
  "a task's round": { taskId },
  'against HEAD': { projectPath: project },
})) {
  const [ours, plain] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    for (let index = 0; index < 20; index++) appendFileSync(sourceFile(index * 7), `// ${name} ${round}\n`);
    plain.push(await timed(() => [git('status'), git('diff')]));
    let checkMs = 0;
    const wholeMs = await timed(async () => {
      const report = await call('verify_task', target);
      assert.deepEqual([report.passed, report.analysis.diffstat.files], [true, 20]);
      checkMs = report.checks[0].durationMs;
    });
    ours.push(wholeMs - checkMs);
  }
  reportRatio(`verification, ${name}`, { ours: median(ours), baseline: median(plain), unit: 'ms', target: 5 });
}

const record = JSON.parse(readFileSync(join(home, 'tasks', taskId, 'task.json'), 'utf8'));
let stored = 1;
async function microsecondsPerTask(count) {
  for (; stored < count; stored++)
    write(join(home, 'tasks', `t${stored}`, 'task.json'), { ...record, taskId: `t${stored}` });
  const list = async () => assert.equal((await call('query_info', { type: 'tasks' })).total, count);
  const times = [];
  for (let round = 0; round < ROUNDS; round++) times.push(await timed(list));
  return (median(times) * 1000) / count;
}
const baseline = await microsecondsPerTask(1000);
reportRatio('listing, per task, 10,000 against 1,000', {
  ours: await microsecondsPerTask(10_000),
  baseline,
  unit: 'µs',
  target: 1.5,
});
await client.close();
