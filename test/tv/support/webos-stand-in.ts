// An LG TV as the real ares commands see it: an SSH server that answers luna calls, with a real browser as its app.
// Nothing that it receives is executed.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { connect } from 'node:net';
import { join } from 'node:path';
import { program } from '../../support/programs.ts';
import { showApp, startEngine } from './engines.ts';

export const APP_ID = 'com.example.lantern';
export const PASSWORD = 'stand-in';

export class WebosStandIn {
  isInstalled = false;
  uploaded = Buffer.alloc(0);
  calls = [];
  params;
  app;

  constructor(
    private space,
    private url,
  ) {}

  /** Returns the SSH port. */
  async listen() {
    const { Server, utils } = createRequire(join(program('webos-cli'), 'index.js'))('ssh2');
    const hostKeys = [utils.generateKeyPairSync('ecdsa', { bits: 256 }).private];
    const server = new Server({ hostKeys }, (client) => {
      client.on('error', () => {});
      client.on('authentication', (login) => (login.password === PASSWORD ? login.accept() : login.reject()));
      client.on('tcpip', (accept, reject) => (this.app ? this.#tunnel(accept()) : reject()));
      client.on('session', (accept) =>
        accept()
          .on('sftp', (open) => this.#receive(open()))
          .on('exec', (open, _reject, { command }) => this.#execute(open(), command)),
      );
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    this.space.onDispose(() => void server.close());
    return server.address().port;
  }

  #tunnel(channel) {
    const inspector = connect(this.app.port, '127.0.0.1').on('error', () => channel.end());
    channel
      .on('close', () => inspector.destroy())
      .pipe(inspector)
      .pipe(channel);
  }

  #receive(sftp) {
    const done = (id) => sftp.status(id, 0);
    this.uploaded = Buffer.alloc(0);
    sftp.on('OPEN', (id) => sftp.handle(id, Buffer.from('package')));
    sftp.on('WRITE', (id, _handle, _offset, bytes) => {
      this.uploaded = Buffer.concat([this.uploaded, bytes]);
      done(id);
    });
    for (const request of ['SETSTAT', 'FSETSTAT', 'CLOSE']) sftp.on(request, done);
  }

  async #execute(channel, command) {
    channel.resume();
    const [, method, payload] = /luna:\/\/\S+\/(\w+) '(.*)'/.exec(command) ?? [];
    if (method) {
      this.calls.push(method);
      const answer = await this.#luna(method, JSON.parse(payload));
      channel.write(
        `${JSON.stringify(answer ? { returnValue: true, ...answer } : { returnValue: false, errorText: `cannot ${method}` })}\n`,
      );
    } else if (command.includes('md5sum')) {
      // ares checks an upload by its last 200 bytes.
      channel.write(`${createHash('md5').update(this.uploaded.subarray(-200)).digest('hex')}  -\n`);
    }
    channel.exit(0);
    channel.end();
  }

  async #luna(method, { id, params }) {
    if (method === 'running') return { running: this.app ? [{ id: APP_ID }] : [] };
    if (method === 'listApps') return { apps: this.isInstalled ? [{ id: APP_ID, visible: true }] : [] };
    if (method === 'getSystemInfo') return { modelName: 'STAND-IN', sdkVersion: '4.4.0' };
    if (method === 'install' || method === 'remove') {
      this.isInstalled = method === 'install';
      return { details: { state: this.isInstalled ? 'installed' : 'removed', packageId: APP_ID } };
    }
    if (method === 'launch' && id === 'com.webos.app.livetv') return showApp(this.app, false).then(() => ({}));
    if (method === 'launch' && id === APP_ID && this.isInstalled) {
      if (this.app) await showApp(this.app, true);
      else this.params = params;
      this.app ??= await startEngine(this.space, 'chromium', this.url);
      return {};
    }
    if (method !== 'closeByAppId' || !this.app) return undefined;
    await this.app.stop();
    this.app = undefined;
    return {};
  }
}
