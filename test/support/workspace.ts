import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, vi } from 'vitest';
import { program } from './programs.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(ROOT, 'dist', 'cli.js');
/** The worker's V8 flags from vitest.config.ts, which save the program's CPU time too. */
export const V8_FLAGS = process.execArgv.filter((flag) => flag.startsWith('--no-wasm-'));
export const NO_DEFAULTS = { playwright: { enabled: false }, filesystem: { enabled: false }, web: { enabled: false } };

/** A config entry for a server in test/fixtures. */
export function fixture(name, env = {}, fields = {}) {
  return { command: process.execPath, args: [join(ROOT, 'test', 'fixtures', `${name}.mjs`)], env, ...fields };
}

/** A project folder, a home and a temp folder of their own. Everything in them goes through the built program. */
export class Workspace {
  top = realpathSync.native(mkdtempSync(join(tmpdir(), 'qualien-')));
  project = join(this.top, 'project');
  home = join(this.top, 'state');
  temp = join(this.top, 'temp');
  userHome = join(this.top, 'user');
  env = { PATH: process.env.PATH, HOME: this.userHome, TMPDIR: this.temp, QUALIEN_MCP_HOME: this.home };
  #cleanUps = [];

  constructor() {
    for (const folder of [this.project, this.home, this.temp, this.userHome]) mkdirSync(folder);
    if (process.platform === 'win32') {
      Object.assign(this.env, { USERPROFILE: this.userHome, TEMP: this.temp, TMP: this.temp });
      for (const name of ['PATHEXT', 'COMSPEC', 'PROGRAMFILES', 'PROGRAMFILES(X86)', 'LOCALAPPDATA'])
        this.env[name] = process.env[name];
    }
    if (program('chromium')) this.env.QUALIEN_MCP_BROWSER = program('chromium');
  }

  /** Leaves it to the program to find a browser, as on a user's machine. */
  withDesktopBrowser() {
    if (!process.env.QUALIEN_MCP_BROWSER) delete this.env.QUALIEN_MCP_BROWSER;
    return this;
  }

  path(relative) {
    return resolve(this.project, relative);
  }

  write(relative, content) {
    const path = this.path(relative);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(
      path,
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
    );
    return path;
  }

  /** The project's config, with the default servers off unless `servers` names them. */
  configure(servers, rest = {}) {
    return this.write('qualien-mcp.config.json', { servers: { ...NO_DEFAULTS, ...servers }, ...rest });
  }

  /** The JSON lines of a file; none if it does not exist. */
  lines(relative) {
    const text = existsSync(this.path(relative)) ? readFileSync(this.path(relative), 'utf8') : '';
    return text
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  }

  audit() {
    return this.lines(join(this.home, 'logs', 'audit.jsonl'));
  }

  git(...args) {
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.test'];
    return execFileSync('git', [...identity, ...args], {
      cwd: this.project,
      env: this.env,
      encoding: 'utf8',
      stdio: 'pipe',
    });
  }

  /** Runs one command of the built program to its end. */
  cli(args, { env = {}, cwd = this.project, input = '', timeout = 80_000 } = {}) {
    return new Promise((done) => {
      const options = { cwd, env: { ...this.env, ...env }, timeout, maxBuffer: 2 ** 28 };
      const child = execFile(process.execPath, [...V8_FLAGS, CLI, ...args], options, (_error, stdout, stderr) =>
        done({ code: child.exitCode, stdout, stderr }),
      );
      child.stdin.on('error', () => {}).end(input);
    });
  }

  /** Starts a command that keeps running. `printed` waits for a pattern in its output, and gives the match. */
  start(args, { env = {}, nodeOptions = [] } = {}) {
    const child = spawn(process.execPath, [...V8_FLAGS, ...nodeOptions, CLI, ...args], {
      cwd: this.project,
      env: { ...this.env, ...env },
    });
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
    const ended = once(child, 'close').then(([code]) => ({ code, output }));
    const stop = () => {
      child.kill();
      return ended;
    };
    this.onDispose(stop);
    const printed = async (pattern) => {
      await vi.waitFor(() => expect(output).toMatch(pattern), { timeout: 40_000, interval: 20 });
      return pattern.exec(output);
    };
    return { child, ended, stop, printed, output: () => output };
  }

  /** A gateway that serves HTTP on a free port. */
  async serve({ address = '0', ...options } = {}) {
    const running = this.start(['serve', '--http', address], options);
    const [, url] = await running.printed(/Serving at (\S+)\n/);
    return { ...running, url };
  }

  onDispose(cleanUp) {
    this.#cleanUps.unshift(cleanUp);
  }

  async dispose() {
    for (const cleanUp of this.#cleanUps) await cleanUp();
    rmSync(this.top, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A workspace that is removed when the current test ends. For a whole suite, use the class and `afterAll`. */
export function workspace(servers?, rest?) {
  const made = new Workspace();
  onTestFinished(() => made.dispose());
  if (servers) made.configure(servers, rest);
  return made;
}
