// qe__page_object_from_url on pages of 200 and of 2,000 controls, in each shape that takes another way to a locator.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CLI } from './support/client.mjs';
import { reportRatio, scratchFolder } from './support/measure.mjs';

const [FEW, MANY] = [200, 2000];
const TICK_MS = 10;
/** Without digits, which would look generated. */
const word = (n) => n.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
const times = (count, make) => Array.from({ length: count }, (_, n) => make(word(n))).join('');

const SHAPES = {
  'named fields': (count) => times(count, (w) => `<input aria-label="Field ${w}">`),
  'labelled dates': (count) => times(count, (w) => `<label for="${w}">Day ${w}</label><input type="date" id="${w}">`),
  'twins with ids': (count) => times(count, (w) => `<button id="edit-${w}">Edit</button>`),
  'like forms under headings': (count) =>
    times(count / 2, (w) => `<form><h2>Form ${w}</h2><label>Note <input></label><button>Save</button></form>`),
  'small tables': (count) =>
    times(count / 4, (w) => {
      const rows = times(4, (row) => `<tr><td>Row ${row}<td><button>Edit</button>`);
      return `<table aria-label="Table ${w}"><tr><th>Name<th>${rows}</table>`;
    }),
};

const cwd = scratchFolder();
const env = { PATH: process.env.PATH, QUALIEN_MCP_HOME: join(cwd, 'home') };
let html;
const server = createServer((_request, response) => response.setHeader('content-type', 'text/html').end(html));
await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));

/** Notes the CPU time of `root` and its descendants. The browser is killed, so no parent inherits its count. */
function sampleCpu(root, ticks) {
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    try {
      const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
      if (pid === root || ticks.has(pid) || ticks.has(fields[1]))
        ticks.set(pid, Number(fields[11]) + Number(fields[12]));
    } catch {
      // It has ended.
    }
  }
}

async function measure(body) {
  html = `<!doctype html><title>Big</title>${body}`;
  const args = [CLI, 'call', 'qe__page_object_from_url', `{"url": "http://127.0.0.1:${server.address().port}"}`];
  const [ticks, startedAt] = [new Map(), performance.now()];
  const running = promisify(execFile)(process.execPath, args, { cwd, env, maxBuffer: Infinity });
  const sampler = setInterval(sampleCpu, 100, String(running.child.pid), ticks);
  const { stdout } = await running.finally(() => clearInterval(sampler));
  assert.deepEqual(JSON.parse(stdout).unstable, []);
  return { ms: performance.now() - startedAt, cpuMs: [...ticks.values()].reduce((a, b) => a + b) * TICK_MS };
}

for (const [name, shape] of Object.entries(SHAPES)) {
  const [few, many] = [await measure(shape(FEW)), await measure(shape(MANY))];
  const target = MANY / FEW;
  reportRatio(`${name}, 2,000 against 200`, { ours: many.ms, baseline: few.ms, unit: 'ms', target });
  reportRatio('  in CPU time, with the browser', { ours: many.cpuMs, baseline: few.cpuMs, unit: 'ms', target });
}
server.close();
