// Records flows on a real app through playwright__*, edits nothing, and scores the cases on changed builds of it.
// APP=wordpress takes Debian's WordPress in place of Gitea, and APP=<path> a module like truth/wordpress.mjs.
// PART is a list of: replays, breaks, harmless, renames, overhead; and, only when named, exported, prove and soak.
// ONLY is a pattern for the flows and changes to keep.
import { execFile, spawn } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { installProgram } from '../scripts/install-programs.mjs';
import { importSource } from '../scripts/source.mjs';
import { CLI, startClient } from './support/client.mjs';
import { reportRatio, scratchFolder } from './support/measure.mjs';

const PARTS = (process.env.PART ?? 'replays,breaks,harmless,renames,overhead').split(',');
const { APP, ONLY = '' } = process.env;
const isWanted = ([what, flow]) => new RegExp(ONLY).test(`${what} ${flow}`);
const { explorer } = await importSource('test/web/support/explorer.ts');
const { startFaultyProxy } = await importSource('test/support/faulty-proxy.ts');

async function gitea() {
  const [program, postgres] = await Promise.all(['gitea', 'postgres'].map(installProgram));
  const app = await (await importSource('test/support/gitea.ts')).startGitea(program, postgres);
  const { giteaFlows, ...changes } = await importSource('test/web/support/gitea-flows.ts');
  return { ...app, ...changes, servers: { postgres: {} }, flows: (suffix) => giteaFlows(app.url, app.env, suffix) };
}

const otherApp = APP && (await import(APP === 'wordpress' ? './truth/wordpress.mjs' : pathToFileURL(APP)));
const app = await (otherApp ? otherApp.default() : gitea());
const [BREAKS, HARMLESS, RENAMES] = [app.BREAKS, app.HARMLESS, app.RENAMES].map((rows) => rows.filter(isWanted));
const cwd = scratchFolder();
const env = {
  ...{ PATH: process.env.PATH, HOME: cwd, QUALIEN_MCP_HOME: join(cwd, 'home') },
  ...{ QUALIEN_MCP_BROWSER: await installProgram('chromium'), ...app.env },
};
const fileOf = (flow) => `cases/${flow}.case.yaml`;
const cli = (...args) =>
  new Promise((resolve) => {
    execFile(process.execPath, [CLI, ...args], { cwd, env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, said: stdout + stderr }),
    );
  });

/** `judge` gets the address of a changed build, and says what is wrong, if anything. */
async function score(title, rows, judge) {
  let right = 0;
  for (const [what, flow, fault] of rows) {
    const proxy = await startFaultyProxy(app.port, fault ? [fault] : []);
    const wrong = await judge(fileOf(flow), ['--base-url', proxy.url]).finally(proxy.close);
    const problem = fault && proxy.met.size === 0 ? `The change never applied. ${wrong || ''}` : wrong;
    if (problem) console.log(`  WRONG: ${what}\n${problem.replace(/^/gm, '    ')}`);
    else right++;
  }
  console.log(`${title}: ${right} of ${rows.length}`);
  if (right < rows.length) process.exitCode = 1;
}

const ends =
  (wanted, ...command) =>
  async (file, where) => {
    const { code, said } = await cli(...command, file, ...where);
    if (process.env.VERBOSE) console.log(said);
    return code !== wanted && `Exit code ${code}.\n${said}`;
  };
const passes = ends(0, 'run');

async function recordAll() {
  const client = await startClient([CLI], { cwd, env });
  const [recorded, plain] = [explorer(client.call), explorer(client.call)];
  const wanted = [...BREAKS, ...HARMLESS, ...RENAMES];
  const names = Object.keys(app.flows('')).filter((name) => wanted.some(([, flow]) => flow === name));
  // The browser's first start is neither side's.
  await explorer(client.call).open(app.url);
  await explorer(client.call).browser('close');
  for (const name of names) {
    const { warnings } = await recorded.record(name, app.flows('')[name], fileOf(name));
    if (process.env.VERBOSE) console.log(readFileSync(join(cwd, fileOf(name)), 'utf8'), warnings);
    if (!PARTS.includes('overhead')) continue;
    await app.flows('-too')[name](plain);
    await plain.browser('close');
  }
  await client.close();
  if (PARTS.includes('overhead'))
    reportRatio("The assistant's calls, recorded against not", {
      ours: recorded.spentMs,
      baseline: plain.spentMs,
      unit: 'ms',
      target: 1.25,
    });
  return names.map((name) => [name, name]);
}

async function repaired(file, where) {
  const copy = file.replace('cases/', 'cases/copy-');
  cpSync(join(cwd, file), join(cwd, copy));
  return (
    (await ends(1, 'run')(copy, where)) || (await ends(0, 'repair', '--write')(copy, where)) || passes(copy, where)
  );
}

/** Exports every case, and gives a judge that runs one of them under Playwright Test. */
async function exportAll() {
  const { playwrightTest, suiteIn } = await importSource('test/support/playwright-test.ts');
  const installed = { 'playwright-test': await installProgram('playwright-test'), chromium: env.QUALIEN_MCP_BROWSER };
  const { code, said } = await cli('export', '--out', 'tests');
  if (code !== 0) throw new Error(said);
  suiteIn(cwd, { withOurs: true, installed });
  return (wanted) =>
    async (file, [, baseURL]) => {
      const { tests, output } = await playwrightTest(cwd, [basename(file, '.case.yaml')], {
        ...env,
        BASE_URL: baseURL,
      });
      if (process.env.VERBOSE) console.log(output);
      return tests[0]?.verdict !== wanted && output;
    };
}

/** Fifty replays, with a busy loop on every core. */
async function soak(file, where) {
  const load = Array.from({ length: availableParallelism() }, () => spawn(process.execPath, ['-e', 'for (;;);']));
  return ends(0, 'run', '--repeat', '50')(file, where).finally(() => load.map((child) => child.kill()));
}

try {
  writeFileSync(join(cwd, 'qualien-mcp.config.json'), JSON.stringify({ servers: app.servers }));
  writeFileSync(join(cwd, 'notes.txt'), 'Notes for the release\n');
  const flows = await recordAll();
  if (process.env.KEEP) cpSync(join(cwd, 'cases'), process.env.KEEP, { recursive: true });
  const parts = {
    replays: ['Replays green twice in a row', flows, async (...given) => (await passes(...given)) || passes(...given)],
    breaks: ['Breaks caught', BREAKS, ends(1, 'run')],
    harmless: ['Harmless changes survived', HARMLESS, passes],
    renames: ['Renames repaired', RENAMES, repaired],
    prove: ['Cases in which prove finds no miss', flows, ends(0, 'prove')],
    soak: ['Flows green 50 times under load', flows.slice(-1), soak],
  };
  if (PARTS.includes('exported')) {
    const exported = await exportAll();
    await score('Exported, green', flows, exported('passed'));
    await score('Exported, breaks caught', BREAKS, exported('failed'));
    await score('Exported, harmless changes survived', HARMLESS, exported('passed'));
  }
  for (const part of PARTS) if (parts[part]) await score(...parts[part]);
} finally {
  await app.dispose();
}
