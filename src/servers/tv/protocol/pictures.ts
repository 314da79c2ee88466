// How opaque each part of a page's picture is. Its bytes come from the engine, where that has kept them.
import { isInFlight } from '../../../browser/network/request.ts';
import { UserError } from '../../../core/errors.ts';
import { MB } from '../../../core/limits.ts';
import { asObject, type JsonObject } from '../../../core/objects.ts';
import { percentDecoded } from '../../../core/text.ts';
import { checkedSize, decode, formatOf, type Pixels, SCREEN_LIMITS } from '../../../visual/images/decode.ts';
import { OWN_REQUEST, type TvRequest } from '../network/request.ts';
import { responseBody } from '../network/workers.ts';
import { GRID, type Reading, type UnreadPicture } from '../page/api.ts';
import type { Connection } from './connection.ts';
import { ProtocolError } from './errors.ts';

const LARGEST_ASKED_FOR = 16 * MB;
const LARGEST_SENT_BACK = 4 * MB;
const NOTHING: Reading = { cells: '0', width: 0, height: 0 };
const SOLID: Reading = { ...NOTHING, cells: '9' };
const SVG_ROOT = /<svg\b[^>]*>/;
/** How a GIF, a PNG, a WebP, an AVIF and an SVG say that they move. */
const ANIMATED =
  /^GIF.*?!\xf9.*\0!\xf9.{5}\0[,!]|^.PNG.{0,4000}acTL|^RIFF.{0,4000}ANIM|^.{4}ftypavis|^\s*<.*(<animate|<set\b|@keyframes)/s;

export interface Sources {
  connection: Connection;
  /** Those of the page. */
  requests: TvRequest[];
  /** Has the engine draw a picture that the page may read. Null if it cannot. */
  draw(url: string): Promise<Reading | null>;
}

const bytesOf = (text: unknown, { base64Encoded }: JsonObject = {}): Buffer | undefined =>
  typeof text === 'string' && text ? Buffer.from(text, base64Encoded ? 'base64' : 'utf8') : undefined;

export async function contentOf(connection: Connection, url: string, request?: TvRequest): Promise<Buffer | undefined> {
  const [head, base64] = /^data:[^,]*?(;base64)?,/.exec(url) ?? [];
  if (head) return bytesOf(percentDecoded(url.slice(head.length)), { base64Encoded: base64 });
  const response =
    request &&
    (await responseBody(connection, request.engineId).catch((error: unknown) => {
      if (error instanceof ProtocolError) return undefined;
      throw error;
    }));
  const sent = bytesOf(response?.body, response);
  if (sent) return sent;
  const { frame } = asObject((await connection.attempt('Page.getResourceTree'))?.frameTree);
  const absolute = URL.parse(url, String(asObject(frame).url))?.href ?? url;
  const kept = await connection.attempt('Page.getResourceContent', { frameId: asObject(frame).id, url: absolute });
  return bytesOf(kept?.content, kept);
}

function readingOf({ data, width, height }: Pixels): Reading {
  const middle = (cell: number, length: number): number => Math.floor(((cell + 0.5) * length) / GRID);
  const cells = Array.from({ length: GRID ** 2 }, (_none, at) => {
    const pixel = middle(Math.floor(at / GRID), height) * width + middle(at % GRID, width);
    return Math.floor((data[4 * pixel + 3] as number) / 25.55);
  });
  return { cells: cells.join(''), width, height };
}

/** An SVG is drawn in the shape of its `viewBox`, and the page then fits that to the box as the engine does. */
async function svgReading(text: string, box: UnreadPicture, { draw }: Sources): Promise<Reading | null> {
  const root = SVG_ROOT.exec(text)?.[0] ?? '';
  const value = (name: string): string => new RegExp(`\\s${name}\\s*=\\s*["']([^"']*)`).exec(root)?.[1] ?? '';
  const [, , viewWidth, viewHeight] = value('viewBox')
    .trim()
    .split(/[\s,]+/)
    .map(Number);
  const given = (name: string): number => Number(value(name).replace(/px$/, ''));
  const [width, height] = [viewWidth || given('width') || box.width, viewHeight || given('height') || box.height];
  const sized = root
    .replace(/\s(width|height)\s*=\s*["'][^"']*["']/g, '')
    .replace('<svg', `<svg width="${width}" height="${height}"`);
  const drawn = await draw(
    `data:image/svg+xml;base64,${Buffer.from(text.replace(root, () => sized)).toString('base64')}`,
  );
  const way = value('preserveAspectRatio');
  const fit = !viewWidth || /none/.test(way) ? undefined : /slice/.test(way) ? 'cover' : 'contain';
  const scale = given('width') / width || given('height') / height;
  if (!scale) return drawn && { ...drawn, width: fit ? width : 0, height, fit, isSizeless: true };
  return drawn && { ...drawn, width: scale * width, height: scale * height, fit };
}

async function stillReading(bytes: Buffer, box: UnreadPicture, sources: Sources): Promise<Reading | null> {
  const format = formatOf(bytes);
  try {
    if (format === 'jpeg') return { ...SOLID, ...checkedSize(bytes, format, SCREEN_LIMITS) };
    if (format) return readingOf(await decode(bytes, format, SCREEN_LIMITS));
  } catch (error) {
    // It is damaged or animated, and the engine may show it all the same.
    if (!(error instanceof UserError)) throw error;
  }
  if (bytes.length > LARGEST_SENT_BACK) return null;
  const text = bytes.toString();
  // A dev server answers with its page for a file that it does not have.
  if (/^\s*<(!doctype html|html)/i.test(text)) return NOTHING;
  if (/^\s*</.test(text) && SVG_ROOT.test(text)) return svgReading(text, box, sources);
  // An engine tells the other formats by their bytes.
  return sources.draw(`data:image/png;base64,${bytes.toString('base64')}`);
}

/** `reading` is null for what cannot be read. Unless it `isFinal`, a later try may tell more. */
export async function readPicture(
  picture: UnreadPicture,
  sources: Sources,
): Promise<{ reading: Reading | null; isFinal: boolean }> {
  const { url } = picture;
  // A canvas framework keeps the address as the app wrote it.
  const ending = url.replace(/^\.*\/*/, '/');
  let request = sources.requests.findLast((one) => one.url === url || one.url.endsWith(ending));
  const { engineId } = request ?? {};
  // The last hop of a redirect has the answer.
  request &&= sources.requests.findLast((one) => one.engineId === engineId);
  if (request && isInFlight(request)) return { reading: null, isFinal: false };
  if (request && (request.response?.status ?? 400) >= 400) return { reading: NOTHING, isFinal: false };
  const isTooLarge = (request?.dataLength ?? 0) > LARGEST_ASKED_FOR;
  const bytes = isTooLarge ? undefined : await contentOf(sources.connection, url, request);
  if (!bytes && request?.response?.mimeType === 'image/jpeg') return { reading: SOLID, isFinal: true };
  if (!bytes && url.startsWith('blob:')) return { reading: await sources.draw(url), isFinal: true };
  // The engine keeps no blob that a script has fetched, as canvas frameworks do. The page may then load it again.
  const isOfScript = request ? /^(xhr|fetch)$/i.test(request.resourceType ?? '') : !URL.canParse(url);
  if (!bytes && isOfScript && !isTooLarge)
    return { reading: await sources.draw(url.replace(/(#.*)?$/, OWN_REQUEST)), isFinal: true };
  if (!bytes) return { reading: null, isFinal: isTooLarge };
  const reading = await stillReading(bytes, picture, sources);
  // Only the first frame was read, and a later one may fill what that leaves open.
  if (reading && reading !== NOTHING && ANIMATED.test(bytes.toString('latin1')))
    reading.cells = reading.cells.replace(/[0-8]/g, '?');
  return { reading, isFinal: true };
}
