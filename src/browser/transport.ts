// The inspector's socket of a browser on this machine.
import { once } from 'node:events';
import type { ConnectOverCDPTransport } from 'playwright-core';
import { messageOf } from '../core/errors.ts';
import { MB } from '../core/limits.ts';

/** As much as Playwright's own socket takes. */
const LARGEST_MESSAGE = 256 * MB;

/** Playwright's own socket compresses every message, which on loopback only costs both ends their time. */
export async function plainTransport(endpoint: string, timeoutMs: number): Promise<ConnectOverCDPTransport> {
  const { WebSocket } = await import('ws');
  const socket = new WebSocket(endpoint, {
    perMessageDeflate: false,
    maxPayload: LARGEST_MESSAGE,
    handshakeTimeout: timeoutMs,
    // Playwright counts on the promises of one message being settled before the next comes.
    allowSynchronousEvents: false,
  });
  const transport: ConnectOverCDPTransport = {
    send: (message) => socket.send(JSON.stringify(message)),
    close: () => socket.terminate(),
  };
  let reason: string | undefined;
  const fail = (error: unknown): void => {
    reason = messageOf(error);
    socket.terminate();
  };
  socket.on('error', fail).on('close', () => transport.onclose?.(reason));
  socket.on('message', (data) => {
    try {
      transport.onmessage?.(JSON.parse(String(data)));
    } catch (error) {
      fail(error);
    }
  });
  await once(socket, 'open');
  return transport;
}
