// Devices whose inspector already listens: VIDAA, and `cdp` for all others.
import { connect } from 'node:net';
import { messageOf, UserError } from '../../../core/errors.ts';
import type { Device } from '../config/device.ts';
import { findPage, NoInspectorError } from '../protocol/discovery.ts';
import type { Platform } from './platform.ts';

const VIDAA_PORTS = [9222, 9223, 9224, 9225, 9226, 9227, 9228, 9229, 9230];
const CURES = {
  vidaa: 'Turn on developer mode on the TV, open the app there, and check "host" and "port".',
  cdp: 'Start the app with its inspector on, and check "host" and "port".',
};

/** No handshake: a second client would take the page from the first on an old engine. */
function knock(wsUrl: string): Promise<void> {
  const { hostname, port, protocol } = new URL(wsUrl);
  return new Promise((resolve, reject) => {
    const socket = connect({
      host: hostname.replace(/^\[|\]$/g, ''),
      port: Number(port) || (protocol === 'wss:' ? 443 : 80),
      timeout: 4000,
    });
    socket.on('connect', () => resolve(void socket.destroy()));
    socket.on('timeout', () => socket.destroy(new Error('no answer')));
    socket.on('error', (error) =>
      reject(
        new UserError(
          `Nothing listens at ${wsUrl} (${messageOf(error)}). Start the app with its inspector on, and check "wsUrl".`,
        ),
      ),
    );
  });
}

export function hostedPlatform({ platform, host = '127.0.0.1', port, wsUrl, url }: Device): Platform {
  const ports = port === undefined ? VIDAA_PORTS : [port];
  async function attach(): Promise<string> {
    if (wsUrl) return wsUrl;
    try {
      return await Promise.any(ports.map((one) => findPage(host, one, { hint: url })));
    } catch (error) {
      const [first] = (error as AggregateError).errors;
      const seen = port === undefined ? `No inspector answers on ports 9222 to 9230 of ${host}.` : messageOf(first);
      throw new NoInspectorError(`${seen} ${CURES[platform === 'vidaa' ? platform : 'cdp']}`);
    }
  }
  return {
    address: wsUrl ?? (port === undefined ? host : `${host}:${port}`),
    attach,
    async probe() {
      if (wsUrl) await knock(wsUrl);
      return `inspector at ${new URL(await attach()).host}`;
    },
  };
}
