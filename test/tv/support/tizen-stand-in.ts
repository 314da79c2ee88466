// A Samsung TV as sdb and tizen are documented to show it, with a real browser as its app.
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname } from 'node:path';
import { Connection } from '../../../src/servers/tv/protocol/connection.ts';
import { findPage } from '../../../src/servers/tv/protocol/discovery.ts';
import { stillAlive } from '../../support/processes.ts';
import { showApp, startEngine } from './engines.ts';
import { relay } from './rig.ts';

const SERIAL = '127.0.0.1:26101';
export const APP_ID = 'AbCdEfGhIj.lantern';

/** It asks the test what to print. Like sdb, its first run leaves a server behind. */
const cliScript = (name, port) => `#!/bin/bash
ask() {
  exec 3<>/dev/tcp/127.0.0.1/${port}
  local IFS=$'\\t'
  echo "$*" >&3
  for field in out err code next; do IFS= read -r -d '' $field <&3; done
  exec 3>&-
}
ask 0 ${name} "$@"
if [ "$next" = start ]; then
  setsid sleep 600 </dev/null >/dev/null 2>&1 &
  ask $! ${name} "$@"
fi
printf %s "$out"
printf %s "$err" >&2
[ "$next" = stay ] && exec sleep 120
exit "$code"
`;

export class TizenStandIn {
  version = '5.5';
  /** Whether `sdb capability` tells the version. */
  tellsVersion = true;
  isOn = true;
  isSilent = false;
  hasOtherSigner = false;
  hasInputDevice = false;
  commands = [];
  forwards = new Map();
  app;
  #isConnected = false;
  #server;

  constructor(
    private space,
    public url,
  ) {
    space.onDispose(() => this.#server && process.kill(this.#server));
  }

  /** Returns the folder to put on PATH. */
  async install() {
    const server = createServer((socket) => {
      socket.on('error', () => {});
      socket.once('data', async (line) => {
        const [pid, ...args] = String(line).trimEnd().split('\t');
        const {
          stdout = '',
          stderr = '',
          code = 0,
          startServer,
          staysOpen,
        } = await this.#answer({ args, server: Number(pid) });
        const next = startServer ? 'start' : staysOpen ? 'stay' : 'end';
        socket.end([stdout.replaceAll('\n', '\r\n'), stderr, code, next, ''].join('\0'));
      });
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    this.space.onDispose(() => void server.close());
    const paths = ['sdb', 'tizen'].map((name) =>
      this.space.write(`../tools/${name}`, cliScript(name, server.address().port)),
    );
    for (const path of paths) chmodSync(path, 0o755);
    return dirname(paths[0]);
  }

  async closeApp() {
    await this.app?.stop();
    this.app = undefined;
  }

  async #answer({ args, server }) {
    if (server) {
      // A new server knows no connection and no forward.
      [this.#server, this.#isConnected] = [server, false];
      this.forwards.clear();
    }
    if (stillAlive([this.#server]).length === 0) return { startServer: true };
    const command = args.join(' ').replace(` -s ${SERIAL}`, '');
    this.commands.push(command);
    if (command.startsWith('tizen') && !args.includes(SERIAL)) return { stderr: 'more than one target\n', code: 1 };
    if (command === `sdb connect ${SERIAL}`) {
      this.#isConnected = this.isOn;
      return { stdout: this.isOn ? `connected to ${SERIAL}\n` : `failed to connect to ${SERIAL}\n` };
    }
    if (command === 'sdb devices') {
      return { stdout: `List of devices attached \n${this.#isConnected ? `${SERIAL} \tdevice    \tUE43TEST\n` : ''}` };
    }
    if (!this.#isConnected) return { stderr: 'error: target not found\n', code: 1 };
    if (command === 'sdb capability')
      return { stdout: `cpu_arch:armv7\n${this.tellsVersion ? `platform_version:${this.version}\n` : ''}` };
    if (command === `sdb shell 0 was_kill ${APP_ID}`)
      return this.closeApp().then(() => ({ stdout: 'terminate app\n' }));
    if (command === `sdb shell 0 was_execute ${APP_ID}`)
      return showApp(this.app, true).then(() => ({ stdout: 'launch app\n' }));
    if (command.startsWith('sdb shell 0 debug')) return this.#debug(command);
    if (command.startsWith('sdb forward')) return this.#forward(command);
    return this.#package(command);
  }

  async #debug(command) {
    const isOld = Number(this.version) < 4;
    if (this.isSilent) return { staysOpen: true };
    if (this.app || command !== `sdb shell 0 debug ${APP_ID}${isOld ? ' 30' : ''}`)
      return { stderr: 'closed\n', code: 1 };
    this.app = await startEngine(this.space, 'chromium', this.url);
    const { port } = this.app;
    if (this.hasInputDevice) await this.#addInputDevice(port);
    return {
      stdout: isOld
        ? `port: ${port}\nresult: launched\n`
        : `... successfully launched pid = 4242 with debug 1 port: ${port}\n`,
      staysOpen: true,
    };
  }

  /** Gives each later page the API that a TV has before any script runs. */
  async #addInputDevice(port) {
    const connection = await Connection.open(await findPage('127.0.0.1', port));
    await connection.send('Page.enable');
    const source = 'tizen = { tvinputdevice: { registerKey() {}, registerKeyBatch() {} } }';
    await connection.send('Page.addScriptToEvaluateOnNewDocument', { source });
  }

  async #forward(command) {
    const [local, remote] = [...command.matchAll(/tcp:(\d+)/g)].map(([, port]) => Number(port));
    if (!local)
      return { stdout: [...this.forwards].map(([port, { to }]) => `${SERIAL}\ttcp:${port}\ttcp:${to}\n`).join('') };
    this.forwards.get(local)?.close();
    this.forwards.delete(local);
    if (remote) this.forwards.set(local, { to: remote, ...(await relay(this.space, remote, local)) });
    return {};
  }

  #package(command) {
    if (command === `tizen uninstall -p ${APP_ID}`) {
      this.hasOtherSigner = false;
      return { stdout: 'uninstall completed\n' };
    }
    if (!/^tizen install -n .*\.wgt$/.test(command)) return { stderr: `unknown command: ${command}\n`, code: 1 };
    if (this.hasOtherSigner)
      return { stdout: 'install failed[118, -11], reason: Author certificate not match :\n', code: 1 };
    return { stdout: 'Tizen application is successfully installed.\n' };
  }
}
