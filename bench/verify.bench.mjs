// `verify` against the bare test command, with the baseline's results kept. Each of 8 files computes for a while.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { installProgram } from '../scripts/install-programs.mjs';
import { CLI } from './support/client.mjs';
import { median, reportRatio, scratchFolder } from './support/measure.mjs';

const FILES = 8;
const ROUNDS = 3;
const packages = await installProgram('js-runners');
const source = (limit) => `exports.primesBelow = (end) => {
  let count = 0;
  for (let n = 2; n < end; n++) {
    let factor = 2;
    while (factor * factor <= n && n % factor) factor++;
    if (factor * factor > n) count++;
  }
  return count;
};
exports.limit = () => ${limit};
`;
const limitTest = (name, value) => `it('${name}', () => assert.ok(calc.limit() ${value}));\n`;

/** The CPU time of all child processes that have ended, in ms. */
function childrenCpu() {
  const [user, system] = readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ').slice(13, 15);
  return (Number(user) + Number(system)) * 10;
}

function measured(work) {
  const [startedAt, cpu] = [performance.now(), childrenCpu()];
  work();
  return { wall: performance.now() - startedAt, cpu: childrenCpu() - cpu };
}

for (const [runner, head] of [
  ['node --test', "const { it } = require('node:test');"],
  ['jest', ''],
]) {
  const top = scratchFolder();
  const project = join(top, 'project');
  const env = {
    PATH: process.env.PATH,
    HOME: top,
    QUALIEN_MCP_HOME: join(top, 'home'),
    npm_config_update_notifier: 'false',
  };
  const run = (command, ...args) => execFileSync(command, args, { cwd: project, env, stdio: 'pipe', encoding: 'utf8' });
  const write = (path, text) => {
    mkdirSync(dirname(join(project, path)), { recursive: true });
    writeFileSync(join(project, path), text);
  };
  const tests = (bound) => `${head} const assert = require('assert'); const calc = require('../calc.js');
it('counts', () => assert.equal(calc.primesBelow(2e6), 148933));\n${limitTest('has a limit', bound)}`;

  write('package.json', JSON.stringify({ scripts: { test: runner } }));
  write('calc.js', source(1));
  for (let index = 0; index < FILES; index++) write(`test/part${index}.test.js`, tests('> 0'));
  run('git', 'init', '-q');
  run('git', 'add', '-A');
  run('git', '-c', 'user.name=bench', '-c', 'user.email=bench@example.test', 'commit', '-qm', 'baseline');
  if (runner === 'jest') run('cp', '-a', packages, 'node_modules');
  write('calc.js', source(2));
  const verify = () => JSON.parse(run(process.execPath, CLI, 'verify', '--json')).proof.status;
  verify();

  const changes = [
    { name: 'no test changed', text: tests('> 0'), status: 'unproved', target: 1.3 },
    {
      name: 'tests changed and added',
      text: tests('> 1') + limitTest('has a low limit', '< 3'),
      status: 'proved',
      target: 2.3,
    },
  ].map((change) => ({ ...change, runs: [] }));
  const bare = [];
  for (let round = 0; round < ROUNDS; round++) {
    bare.push(measured(() => run('npm', 'test')));
    for (const { text, status, runs } of changes) {
      write('test/part0.test.js', text);
      runs.push(measured(() => assert.equal(verify(), status)));
    }
  }
  for (const { name, runs, target } of changes) {
    for (const [clock, title] of Object.entries({ wall: `${runner}, ${name}`, cpu: '  in CPU time' })) {
      const [ours, baseline] = [runs, bare].map((some) => median(some.map((one) => one[clock])));
      reportRatio(title, { ours, baseline, unit: 'ms', target });
    }
  }
}
