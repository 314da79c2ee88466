// An unchanged page with animation, a caret, a web font and a masked clock must pass every time, and one digit must fail.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from '../scripts/shared.mjs';
import { CLI, startClient } from './support/client.mjs';
import { median, scratchFolder } from './support/measure.mjs';
import { webFont } from './support/web-font.mjs';

const RUNS = 30;
const top = scratchFolder();
const [project, home] = [join(top, 'project'), join(top, 'home')];
const page = readFileSync(join(ROOT, 'test', 'data', 'visual', 'lively.html'), 'utf8');
const pages = [{ id: 'checkout', source: { type: 'static', root: 'site' }, maskSelectors: ['#clock'] }];
const servers = { playwright: { enabled: false }, filesystem: { enabled: false }, tasks: {} };

for (const [path, content] of Object.entries({
  'home/config.json': JSON.stringify({ servers }),
  'project/.qualien-mcp/acceptance.json': JSON.stringify({ visual: { pages, viewports: ['1280x720'] } }),
  'project/site/index.html': page,
  'project/site/shop.ttf': webFont(),
})) {
  mkdirSync(dirname(join(top, path)), { recursive: true });
  writeFileSync(join(top, path), content);
}
execFileSync('git', ['init', '-q'], { cwd: project });

const client = await startClient([CLI], { cwd: project, env: { ...process.env, QUALIEN_MCP_HOME: home } });
async function call(name, args) {
  const { isError, content, structuredContent } = await client.call(`tasks__${name}`, args);
  assert.ok(!isError, content[0].text);
  return structuredContent;
}
const { candidateId, digest } = await call('prepare_visual_baseline', { projectPath: project });
await call('approve_visual_baseline', { candidateId, expectedDigest: digest, approvalNote: 'The first look' });

const reports = [];
while (reports.length < RUNS) reports.push(await call('verify_task', { projectPath: project }));
const failed = reports.filter(({ passed }) => !passed);
const ms = median(reports.map(({ timings }) => timings.checksMs));
console.log(`  unchanged: ${RUNS - failed.length} of ${RUNS} pass, in ${ms.toFixed(0)} ms each`);
for (const { message } of failed) console.log(`    ${message}`);

writeFileSync(join(project, 'site', 'index.html'), page.replace('$100.00', '$900.00'));
const changed = await call('verify_task', { projectPath: project });
console.log(`  $100.00 to $900.00: ${changed.visual.results[0].message}`);
if (failed.length > 0 || changed.passed) process.exitCode = 1;
await client.close();
