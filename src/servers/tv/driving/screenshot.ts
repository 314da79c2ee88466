import { TimeoutError } from '../../../core/waiting.ts';
import type { Connection } from '../protocol/connection.ts';
import { ProtocolError } from '../protocol/errors.ts';

const INSTEAD = 'Use state, snapshot or video_state instead.';
const hanging = new WeakSet<Connection>();

/** A PNG, or why the engine gives none. */
export async function capture(connection: Connection, timeoutMs: number): Promise<Buffer | string> {
  if (hanging.has(connection))
    return `An earlier screenshot timed out on this connection, so none is tried until the next launch. ${INSTEAD}`;
  try {
    const { data } = await connection.send('Page.captureScreenshot', { format: 'png' }, { timeoutMs });
    return typeof data === 'string' && data
      ? Buffer.from(data, 'base64')
      : `This engine gave an empty screenshot. ${INSTEAD}`;
  } catch (error) {
    if (error instanceof ProtocolError) return `This engine gives no screenshot (${error.said}). ${INSTEAD}`;
    if (!(error instanceof TimeoutError)) throw error;
    hanging.add(connection);
    return `The screenshot timed out after ${timeoutMs} ms. Some engines hang on it, as Tizen does over its video plane. ${INSTEAD}`;
  }
}
