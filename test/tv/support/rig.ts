// A gateway with the tv server on, and a web server with the example app and any pages that a test adds.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect as connectTcp, createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { tvApp } from '../../../examples/tv-app/server.mjs';
import { connect } from '../../support/clients.ts';
import { program } from '../../support/programs.ts';
import { serveHttp } from '../../support/web.ts';
import { ROOT, Workspace } from '../../support/workspace.ts';
import { CHEAP_CHROME, startEngine } from './engines.ts';

export const LANTERN = JSON.parse(readFileSync(join(ROOT, 'examples', 'tv-app', 'apps', 'lantern.json'), 'utf8'));

/** The fields of a device whose browser has windows and tabs, and no arguments of a test's. */
export const DESKTOP = {
  chromePath: program('desktop-chromium') ?? program('chromium'),
  chromeArgs: ['--window-size=1280,860'],
};

export class Rig {
  space = new Workspace();
  app = tvApp();
  events = this.app.events;
  pages = new Map();
  origin;
  gateway;
  devices = [];

  async serve() {
    this.origin = await serveHttp(this.space, (request, response) => {
      const page = this.pages.get(request.url);
      if (page === undefined) this.app(request, response);
      else
        response
          .setHeader('content-type', request.url.endsWith('.js') ? 'text/javascript' : 'text/html; charset=utf-8')
          .end(page);
    });
    return this;
  }

  pc(fields = {}) {
    return {
      id: 'tv',
      platform: 'pc',
      url: `${this.origin}/`,
      app: LANTERN,
      chromePath: program('chromium'),
      chromeArgs: CHEAP_CHROME,
      ...fields,
    };
  }

  async cdp(engine, fields = {}) {
    const { port } = await startEngine(this.space, engine, `${this.origin}/`);
    return { id: 'tv', platform: 'cdp', host: '127.0.0.1', port, app: LANTERN, ...fields };
  }

  setDevices(...devices) {
    this.devices = devices;
    this.space.write('devices.json', { devices });
  }

  /** Changes the first device. */
  change(fields) {
    this.setDevices({ ...this.devices[0], ...fields }, ...this.devices.slice(1));
  }

  async start(devices, { env, server } = {}) {
    this.setDevices(...devices);
    this.space.configure({ tv: { devicesFile: 'devices.json', ...server } });
    this.gateway = await connect(this.space, { env });
    return this;
  }

  tv(tool, args = {}, options = {}) {
    return this.gateway.json(`tv__${tool}`, args, options);
  }

  failure(tool, args = {}) {
    return this.gateway.failure(`tv__${tool}`, args);
  }

  async value(expression) {
    return (await this.tv('evaluate', { expression })).value;
  }

  /** Loads another address in the running engine. `app` is the profile from now on. */
  async open(path, app?) {
    this.change({ app });
    await this.value(
      `window.isOld = true; setTimeout(function () { location.href = ${JSON.stringify(path)}; }, 50); 0`,
    );
    const { ok } = await this.tv('wait_for', {
      expression: '!window.isOld && document.readyState === "complete"',
      timeoutMs: 20_000,
      intervalMs: 100,
    });
    if (!ok) throw new Error(`${path} did not load`);
  }

  async openLantern(query = '') {
    await this.open(`/${query}`, LANTERN);
    await this.tv('wait_for', { selector: '.card.is-focused', intervalMs: 60 });
    this.app.events.length = 0;
  }

  openHtml(html, app?) {
    const path = `/page-${this.pages.size}`;
    this.pages.set(path, `<!doctype html><title>Page</title><link rel="icon" href="data:,"><body>${html}`);
    return this.open(path, app);
  }
}

/** One rig for the tests of a suite. `devices` gives its devices once the web server runs. */
export function sharedRig(devices) {
  const shared = {};
  beforeAll(async () => {
    shared.rig = await new Rig().serve();
    await shared.rig.start(await devices(shared.rig));
  });
  afterAll(() => shared.rig.space.dispose());
  return new Proxy(
    {},
    {
      get: (_target, name) =>
        typeof shared.rig[name] === 'function' ? shared.rig[name].bind(shared.rig) : shared.rig[name],
    },
  );
}

/** A rig for one test. */
export function ownRig() {
  const rig = new Rig();
  onTestFinished(() => rig.space.dispose());
  return rig.serve();
}

/** Passes a loopback port on to another, until `drop` cuts what is open. */
export async function relay(space, toPort, fromPort = 0) {
  const sockets = new Set();
  const server = createServer((near) => {
    const far = connectTcp(toPort, '127.0.0.1');
    for (const [one, other] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(
        one
          .setNoDelay()
          .on('error', () => {})
          .on('close', () => other.destroy()),
      );
      one.pipe(other);
    }
  }).listen(fromPort, '127.0.0.1');
  await once(server, 'listening');
  const drop = () => {
    for (const socket of sockets) socket.destroy();
  };
  const close = () => {
    server.close();
    drop();
  };
  space.onDispose(close);
  return { port: server.address().port, drop, close };
}
