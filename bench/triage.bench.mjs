// qe__triage_flaky on 1,000 JUnit reports of 1,000 tests, against a program that only parses the same files.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../scripts/shared.mjs';
import { CLI } from './support/client.mjs';
import { median, reportRatio, scratchFolder } from './support/measure.mjs';

const [RUNS, TESTS, ROUNDS] = [1000, 1000, 7];
const cwd = scratchFolder();
const env = { PATH: process.env.PATH, QUALIEN_MCP_HOME: join(cwd, 'home') };

/** One test in 20 fails in one run of 10, and the first always does. */
function testCase(run, test) {
  const head = `<testcase classname="shop.Suite${Math.floor(test / 25)}" name="checks case ${test}" time="0.${(run * test) % 997}"`;
  if (test > 0 && (test % 20 !== 0 || (run + test / 20) % 10 !== 0)) return `${head}/>`;
  const stack = '\n    at checkout (shop/cart.js:41:7)'.repeat(8);
  return `${head}><failure message="Timed out after ${5000 + run} ms">Error: Timed out${stack}</failure></testcase>`;
}

mkdirSync(join(cwd, 'runs'));
for (let run = 0; run < RUNS; run++) {
  const cases = Array.from({ length: TESTS }, (_, test) => testCase(run, test)).join('\n');
  const suite = `<testsuite name="shop" hostname="ci-${run}" timestamp="${new Date(1.7e12 + run * 6e4).toISOString()}">`;
  writeFileSync(join(cwd, 'runs', `${String(run).padStart(4, '0')}.xml`), `${suite}\n${cases}\n</testsuite>`);
}
const peak = join(cwd, 'peak.cjs');
writeFileSync(peak, "process.on('exit', () => console.log(JSON.stringify(process.resourceUsage())));");

function measure(args) {
  const startedAt = performance.now();
  const lines = execFileSync(process.execPath, ['-r', peak, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' })
    .trim()
    .split('\n');
  const ms = performance.now() - startedAt;
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(lines.at(-1));
  return { ms, cpuMs: (userCPUTime + systemCPUTime) / 1000, mb: maxRSS / 1024, answer: JSON.parse(lines[0]) };
}

const triage = (reports) => measure([CLI, 'call', 'qe__triage_flaky', JSON.stringify({ reports })]);
const [all, fifth, parsing] = [[], [], []];
for (let round = 0; round < ROUNDS; round++) {
  all.push(triage('runs/*.xml'));
  parsing.push(measure([join(ROOT, 'bench', 'support', 'parse-xml.mjs'), 'runs']));
  fifth.push(triage('runs/0{0,1}*.xml'));
}
assert.equal(parsing[0].answer, RUNS * TESTS);
assert.equal(all[0].answer.totals.total, RUNS * TESTS);
assert.deepEqual(all[0].answer.classes, { flaky: 49, broken: 1, fixed: 0 });
assert.equal(fifth[0].answer.runs, 200);
const of = (samples, field) => median(samples.map((sample) => sample[field]));
reportRatio('triage against parsing alone', {
  ours: of(all, 'ms'),
  baseline: of(parsing, 'ms'),
  unit: 'ms',
  target: 2,
});
reportRatio('the same in CPU time', { ours: of(all, 'cpuMs'), baseline: of(parsing, 'cpuMs'), unit: 'ms', target: 2 });
reportRatio('peak memory, 1,000 runs against 200', {
  ours: of(all, 'mb'),
  baseline: of(fifth, 'mb'),
  unit: 'MB',
  target: 1.25,
});
