// A stand-in inspector, for what no engine here does: Chrome 38's profiles, and a snapshot that breaks off.
import { once } from 'node:events';
import { WebSocketServer } from 'ws';
import { ownRig } from '../../tv/support/rig.ts';

/** `methods` answer by name; all others are unknown. Each gets `emit`, the socket and its parameters. */
export async function rigOnStandIn(methods) {
  const rig = await ownRig();
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  rig.space.onDispose(() => server.close());
  server.on('connection', (socket) => {
    const send = (message) => socket.send(JSON.stringify(message));
    socket.on('error', () => {});
    socket.on('message', async (data) => {
      const { id, method, params: given } = JSON.parse(data);
      if (!methods[method]) return send({ id, error: { code: -32601, message: `'${method}' wasn't found` } });
      try {
        const emit = (name, params) => send({ method: name, params });
        send({ id, result: (await methods[method](emit, socket, given)) ?? {} });
      } catch ({ message }) {
        send({ id, error: { code: -32000, message } });
      }
    });
  });
  return rig.start([{ id: 'tv', platform: 'cdp', wsUrl: `ws://127.0.0.1:${server.address().port}/page` }]);
}
