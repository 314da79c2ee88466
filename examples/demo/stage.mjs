import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { ROOT } from '../../scripts/shared.mjs';

/** What the last demo left to look at. */
export const OUT = join(ROOT, 'demo-report');
export const HOME = join(OUT, 'home');

const LINES_SHOWN = 14;
let steps = 0;

/** A throwaway project and a home of the demo's own, so that it neither reads nor changes your settings. */
export class Stage {
  top = realpathSync(mkdtempSync(join(tmpdir(), 'qualien-demo-')));
  project = join(this.top, 'project');
  #cleanUps = [() => rmSync(this.top, { recursive: true, force: true, maxRetries: 5 })];
  #client;

  onClose(cleanUp) {
    this.#cleanUps.unshift(cleanUp);
  }

  step(title) {
    console.log(`\n${++steps}. ${title}`);
  }

  show(text) {
    const lines = text.trim().split('\n');
    for (const line of lines.slice(0, LINES_SHOWN)) console.log(`   ${line}`);
    if (lines.length > LINES_SHOWN) console.log('   …');
  }

  write(name, content) {
    const path = join(this.project, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }

  /** Serves HTTP on a free loopback port, and returns the origin. */
  async serve(handler) {
    const server = createServer(handler).listen(0, '127.0.0.1');
    await once(server, 'listening');
    this.onClose(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${server.address().port}`;
  }

  /** Starts the gateway as an assistant would, and returns the names of its tools. */
  async startGateway(variables = {}) {
    const env = { ...process.env, ...variables, QUALIEN_MCP_HOME: HOME };
    const launch = {
      command: process.execPath,
      args: [join(ROOT, 'dist', 'cli.js')],
      cwd: this.project,
      env,
      stderr: 'ignore',
    };
    this.#client = new Client({ name: 'demo', version: '1' });
    this.onClose(() => this.#client.close());
    await this.#client.connect(new StdioClientTransport(launch));
    return (await this.#client.listTools()).tools.map(({ name }) => name);
  }

  stopGateway() {
    return this.#client.close();
  }

  /** Runs a command of the program as a user would, prints its output, and returns its exit code. */
  async cli(args, variables = {}) {
    console.log(`   $ qualien-mcp ${args.join(' ')}`);
    const env = { ...process.env, ...variables, QUALIEN_MCP_HOME: HOME };
    const options = { cwd: this.project, env, stdio: 'inherit', timeout: 300_000 };
    const [code] = await once(spawn(process.execPath, [join(ROOT, 'dist', 'cli.js'), ...args], options), 'exit');
    return code;
  }

  /** Makes a call, prints it with its answer, and returns the answer's text. */
  async call(name, args, { isError = false, isQuiet = false } = {}) {
    console.log(`   > ${name} ${JSON.stringify(args)}`);
    const result = await this.#client.callTool({ name, arguments: args }, { timeout: 120_000 });
    const text = result.content.map((block) => block.text ?? '').join('\n');
    if (!isQuiet) this.show(text);
    assert.ok(
      (result.isError === true) === isError,
      `${name} ${isError ? 'should have been refused' : `failed: ${text}`}`,
    );
    return text;
  }

  async close() {
    for (const cleanUp of this.#cleanUps) await cleanUp();
  }
}
