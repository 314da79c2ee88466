// The words on the screen, with those in its frames, and whether a text is among them.
import { messageOf } from '../../../core/errors.ts';
import { shorten } from '../../../core/text.ts';
import { TimeoutError } from '../../../core/waiting.ts';
import type { Placed, Shows, Text, Texts } from '../page/api.ts';
import { textMatches } from '../page/text-match.ts';
import { PageError, ProtocolError, ReloadedError } from '../protocol/errors.ts';
import type { Page } from '../protocol/page.ts';

/** In one look, at any depth. A page can frame itself. */
const MOST_FRAMES = 30;

export interface Words extends Omit<Texts, 'frames'> {
  /** Why a frame that shows was not read. */
  unread?: string | undefined;
}

const isOfFrame = (error: unknown): boolean =>
  [PageError, ProtocolError, ReloadedError, TimeoutError].some((kind) => error instanceof kind);

/** One look at the page and its frames. */
interface Look {
  withCanvases: boolean;
  /** Of the screen. */
  area: number;
  framesLeft: number;
}

/** Those of the page alone. */
export async function ownTexts(page: Page, withCanvases: boolean): Promise<Texts> {
  if (await page.app.wantsObjects()) await page.offerObjects('app');
  return page.app.texts(withCanvases);
}

/** The search for a canvas framework is slow, so it is not made in a frame of an advert's size. */
async function textsOfFrame(frame: Page, { withCanvases, area }: Look): Promise<Texts> {
  const reader = frame.module('framed');
  const texts = await reader.texts(false);
  if (2 * texts.width * texts.height < area || !(await reader.wantsObjects())) return texts;
  await frame.offerObjects('framed');
  return reader.texts(withCanvases);
}

/** As far as they show in `page`, and in its pixels. */
async function wordsInFrame(page: Page, id: number, look: Look): Promise<Partial<Words>> {
  const frame = await page.enter(id);
  if (typeof frame !== 'object') return { unread: frame && 'This engine gives no way into it.' };
  const { lines, canvases, unread } = await addFrames(frame, await textsOfFrame(frame, look), look);
  const boxes = [...lines, ...canvases].map(({ box }) => box);
  const places = boxes.length > 0 ? await page.module(page.reader).seenThrough(id, boxes) : [];
  const placed = <Item extends Placed>(items: Item[], from: number): Item[] =>
    items.flatMap((item, at) => {
      const { box, shows } = places[from + at] as Placed;
      return shows === false ? [] : { ...item, box, shows: shows && item.shows };
    });
  return { lines: placed(lines, 0), canvases: placed(canvases, lines.length), unread };
}

async function addFrames(page: Page, { frames, ...own }: Texts, look: Look): Promise<Words> {
  page.keepFrames(frames);
  const read = async (id: number, mayRetry: boolean): Promise<Partial<Words>> => {
    try {
      return await wordsInFrame(page, id, look);
    } catch (error) {
      if (!isOfFrame(error)) throw error;
      // It may have loaded another page since the last look.
      page.leaveFrame(id);
      if (mayRetry && !(error instanceof TimeoutError)) return read(id, false);
      return { unread: error instanceof ReloadedError ? 'It was loading.' : shorten(messageOf(error), 200) };
    }
  };
  const tooMany = { unread: `More than ${MOST_FRAMES} frames show.` };
  const inner: Partial<Words>[] = await Promise.all(
    frames.map((id) => (look.framesLeft-- > 0 ? read(id, true) : tooMany)),
  );
  return {
    ...own,
    lines: [own, ...inner].flatMap(({ lines = [] }) => lines),
    canvases: [own, ...inner].flatMap(({ canvases = [] }) => canvases),
    unread: inner.find(({ unread }) => unread)?.unread,
  };
}

/** The lines of the frames come after the page's own. */
export const withFrames = (page: Page, own: Texts, withCanvases: boolean): Promise<Words> =>
  addFrames(page, own, { withCanvases, area: own.width * own.height, framesLeft: MOST_FRAMES });

/** Why `text` may show though no script can read it. Whether something covers a closed root's text is not known. */
export async function closedRootDoubt(page: Page, text: string): Promise<string | undefined> {
  // Markup may part the text, so one word is looked for. Other characters would make the search a selector.
  const [word = text] = text.match(/[\p{L}\p{N}]+/gu)?.sort((one, other) => other.length - one.length) ?? [];
  try {
    const tight = (some: string): string => some.replace(/\s/g, '');
    const isThere = (await page.closedTexts(word)).some((drawn) => textMatches(tight(drawn), tight(text)));
    return isThere ? 'It is drawn in a closed shadow root.' : undefined;
  } catch (error) {
    if (!isOfFrame(error)) throw error;
    return `The page could not be searched. ${shorten(messageOf(error), 200)}`;
  }
}

/** `gluesAsides`: generated content goes on with the word beside it, as a unit or a currency does. */
function linesOf(texts: Text[], glues: boolean, gluesAsides = false): string[] {
  const lines: string[] = [];
  for (const [at, { text, isGlued, aside }] of texts.entries()) {
    const goesOn = (glues && isGlued) || (gluesAsides && (aside === 'after' || texts[at - 1]?.aside === 'before'));
    lines.push((goesOn ? (lines.pop() ?? '') : '') + text);
  }
  return lines;
}

/** With `byLine`, the text may not run from one line into the next. */
export function findText(texts: Text[], text: string, exact: boolean | undefined, byLine: boolean | undefined): Shows {
  const isIn = (some: Text[]): boolean => {
    const nodes = some.filter(({ aside }) => !aside);
    return [linesOf(nodes, false), linesOf(nodes, true), linesOf(some, false), linesOf(some, true, true)].some(
      (lines) => (exact || byLine ? lines : [lines.join(' ')]).some((line) => textMatches(line, text, exact)),
    );
  };
  return isIn(texts.filter(({ shows }) => shows)) || (isIn(texts) ? null : false);
}

/** For an answer. What a field holds may be private, so it is there only if it has the `wanted` text. */
export function startOf(texts: Text[], wanted: string): string {
  const shown = texts.filter(({ shows, aside, text }) => shows && (!aside || textMatches(text, wanted)));
  return shorten(linesOf(shown, true).join(' '), 300);
}
