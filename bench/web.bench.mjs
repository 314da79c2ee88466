// Web cases against Playwright Test on a real Gitea, in turns, and 500 cases against 50.
// PART is a list of: gitea (a written case), recorded (a recording, not edited) and scale. ROUNDS=1 shortens the first
// two. NO_TRACE=1 turns off Playwright Test's evidence, and leaves ours on.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { installProgram } from '../scripts/install-programs.mjs';
import { ROOT } from '../scripts/shared.mjs';
import { importSource } from '../scripts/source.mjs';
import { CLI, startClient } from './support/client.mjs';
import { median, peakMemoryOf, reportRatio, scratchFolder } from './support/measure.mjs';

const PARTS = (process.env.PART ?? 'gitea,recorded,scale').split(',');
const ROUNDS = Number(process.env.ROUNDS ?? 5);
const chromium = await installProgram('chromium');

const envIn = (cwd) => ({
  PATH: process.env.PATH,
  HOME: cwd,
  QUALIEN_MCP_HOME: join(cwd, 'home'),
  QUALIEN_MCP_BROWSER: chromium,
});

/** Runs Node to its end, which must be a success. The memory is that of this process alone. */
async function measure(args, cwd, env) {
  const startedAt = performance.now();
  const child = spawn(process.execPath, args, { cwd, env: { ...envIn(cwd), ...env } });
  let [output, mb] = ['', 0];
  const read = (chunk) => {
    output += chunk;
    // A case ends with a line of output. The last line may come from a process that is gone.
    if (env.MEMORY && !/\d+ passed/.test(chunk)) mb = peakMemoryOf(child.pid);
  };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', read);
  const [code] = await once(child, 'close');
  assert.equal(code, 0, output);
  return { ms: performance.now() - startedAt, mb };
}

function project(baseUrl, servers, cases) {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, 'cases'));
  writeFileSync(join(cwd, 'qualien-mcp.config.json'), JSON.stringify({ servers, cases: { baseUrl } }));
  for (let index = 0; index < cases.count; index++) cases.write(join(cwd, 'cases', `${index}.case.yaml`));
  return cwd;
}

/** It keeps a trace and a screenshot of a failure, as we do. */
function playwrightProject(baseURL, count, modules, spec) {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(join(modules, '@playwright'), join(cwd, 'node_modules', '@playwright'));
  symlinkSync(join(ROOT, 'node_modules', 'pg'), join(cwd, 'node_modules', 'pg'));
  const evidence = process.env.NO_TRACE ? {} : { trace: 'retain-on-failure', screenshot: 'only-on-failure' };
  const use = { baseURL, ...evidence, launchOptions: { executablePath: chromium } };
  const config = { workers: 1, reporter: 'line', use };
  writeFileSync(join(cwd, 'playwright.config.mjs'), `export default ${JSON.stringify(config)};`);
  for (let index = 0; index < count; index++)
    copyFileSync(join(ROOT, 'bench', 'web', spec), join(cwd, `${index}.spec.mjs`));
  return cwd;
}

/** Gives the case's file. */
async function recordOn(app) {
  const { explorer } = await importSource('test/web/support/explorer.ts');
  const { giteaFlows } = await importSource('test/web/support/gitea-flows.ts');
  const cwd = scratchFolder();
  const client = await startClient([CLI], { cwd, env: { ...envIn(cwd), ...app.env } });
  await explorer(client.call)
    .record('create-issue', giteaFlows(app.url, app.env)['create-issue'], 'issue.case.yaml')
    .finally(client.close);
  return join(cwd, 'issue.case.yaml');
}

async function againstPlaywrightTest(isRecorded) {
  const [gitea, postgres, modules] = await Promise.all(['gitea', 'postgres', 'playwright-test'].map(installProgram));
  const app = await (await importSource('test/support/gitea.ts')).startGitea(gitea, postgres);
  try {
    const file = isRecorded ? await recordOn(app) : join(ROOT, 'bench', 'web', 'issue.case.yaml');
    const spec = isRecorded ? 'recorded.spec.mjs' : 'issue.spec.mjs';
    const write = (path) => copyFileSync(file, path);
    for (const count of [1, 10]) {
      const sides = {
        ours: [[CLI, 'run'], project(app.url, { postgres: {} }, { count, write })],
        baseline: [
          [join(modules, '@playwright/test/cli.js'), 'test'],
          playwrightProject(app.url, count, modules, spec),
        ],
      };
      const times = { ours: [], baseline: [] };
      // The first round of one case fills the caches of both, and of Gitea.
      for (let round = count === 1 ? -1 : 0; round < ROUNDS; round++) {
        for (const [side, [args, cwd]] of Object.entries(sides)) {
          const { ms } = await measure(args, cwd, app.env);
          if (round >= 0) times[side].push(ms);
        }
      }
      const medians = { ours: median(times.ours), baseline: median(times.baseline) };
      reportRatio(`${count} ${isRecorded ? 'recorded ' : ''}on Gitea, against Playwright Test`, {
        ...medians,
        unit: 'ms',
        target: 1,
      });
    }
  } finally {
    await app.dispose();
  }
}

async function scale() {
  const page = '<button onclick="this.textContent = `Done`">Go</button>';
  const server = createServer((_request, response) => response.setHeader('content-type', 'text/html').end(page));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const steps = [{ open: '/' }, { click: { role: 'button', name: 'Go' } }, { expect: { text: 'Done' } }];
  const write = (path) => writeFileSync(path, JSON.stringify({ steps }));
  const baseUrl = `http://127.0.0.1:${server.address().port}`;
  const runOf = (count) => measure([CLI, 'run'], project(baseUrl, {}, { count, write }), { MEMORY: '1' });
  try {
    // Before and after, since the load of a shared machine drifts over the long run.
    const [first, many, last] = [await runOf(50), await runOf(500), await runOf(50)];
    const few = { ms: (first.ms + last.ms) / 2, mb: (first.mb + last.mb) / 2 };
    reportRatio('500 cases against 50, time', { ours: many.ms, baseline: few.ms, unit: 'ms', target: 10 });
    reportRatio('500 cases against 50, memory', { ours: many.mb, baseline: few.mb, unit: 'MB', target: 10 });
  } finally {
    server.close().closeAllConnections();
  }
}

if (PARTS.includes('gitea')) await againstPlaywrightTest(false);
if (PARTS.includes('recorded')) await againstPlaywrightTest(true);
if (PARTS.includes('scale')) await scale();
