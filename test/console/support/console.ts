import { request } from 'node:http';

/** Starts the console on a workspace's home. */
export async function startConsole(space, options = {}) {
  const running = space.start(['console'], options);
  const [url, origin, token] = await running.printed(/(http:\S+)\/\?token=(\w+)(?=\n)/);
  /** The path goes out as written, which `fetch` would not allow. */
  const send = (path, { method = 'GET', headers = {} } = {}) =>
    new Promise((resolve, reject) => {
      request(origin, { path, method, headers }, async (response) => {
        const body = Buffer.concat(await response.toArray());
        resolve({ status: response.statusCode, headers: response.headers, body, text: body.toString() });
      })
        .on('error', reject)
        .end();
    });
  const get = (path, query = {}) => send(`${path}?${new URLSearchParams({ ...query, token })}`);
  const api = async (name, query) => JSON.parse((await get(`/api/${name}`, query)).text);
  return { ...running, url, origin, token, send, get, api };
}
