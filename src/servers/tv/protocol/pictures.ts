// Whether a picture of the page can be seen through. Its bytes come from the engine, so the app's server is not asked.
import { isInFlight } from '../../../browser/network/request.ts';
import { UserError } from '../../../core/errors.ts';
import { asObject, type JsonObject } from '../../../core/objects.ts';
import { percentDecoded } from '../../../core/text.ts';
import { decode, formatOf, SCREEN_LIMITS } from '../../../visual/images/decode.ts';
import type { TvRequest } from '../network/request.ts';
import type { Connection } from './connection.ts';

const OPAQUE_PIXEL = 0.9 * 255;
/** Rounded corners do not make a picture see-through. */
const OPAQUE_SHARE = 0.97;
const LARGEST_ASKED_FOR = 16 * 1024 * 1024;

const bytesOf = (text: unknown, { base64Encoded }: JsonObject = {}): Buffer | undefined =>
  typeof text === 'string' && text ? Buffer.from(text, base64Encoded ? 'base64' : 'utf8') : undefined;

async function contentOf(connection: Connection, url: string, request?: TvRequest): Promise<Buffer | undefined> {
  const [head, base64] = /^data:[^,]*?(;base64)?,/.exec(url) ?? [];
  if (head) return bytesOf(percentDecoded(url.slice(head.length)), { base64Encoded: base64 });
  const response = request && (await connection.attempt('Network.getResponseBody', { requestId: request.engineId }));
  const sent = bytesOf(response?.body, response);
  if (sent) return sent;
  const { frame } = asObject((await connection.attempt('Page.getResourceTree'))?.frameTree);
  const kept = await connection.attempt('Page.getResourceContent', { frameId: asObject(frame).id, url });
  return bytesOf(kept?.content, kept);
}

/** Null if it cannot be read yet. `requests` are those of the page. */
export async function isOpaque(connection: Connection, url: string, requests: TvRequest[]): Promise<boolean | null> {
  // A canvas framework keeps the address as the app wrote it.
  const ending = url.replace(/^\.*\/*/, '/');
  const request = requests.findLast((one) => one.url === url || one.url.endsWith(ending));
  if (request && (isInFlight(request) || (request.response?.status ?? 400) >= 400)) return null;
  if (request?.response?.mimeType === 'image/jpeg') return true;
  if ((request?.dataLength ?? 0) > LARGEST_ASKED_FOR) return false;
  const bytes = await contentOf(connection, url, request);
  const format = bytes && formatOf(bytes);
  if (!format) return bytes ? false : null;
  if (format === 'jpeg') return true;
  try {
    const { data } = await decode(bytes, format, SCREEN_LIMITS);
    let solid = 0;
    for (let at = 3; at < data.length; at += 4) if ((data[at] as number) >= OPAQUE_PIXEL) solid++;
    return solid >= (OPAQUE_SHARE * data.length) / 4;
  } catch (error) {
    // It is damaged or animated.
    if (error instanceof UserError) return false;
    throw error;
  }
}
