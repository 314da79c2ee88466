import { TimeoutError, withDeadline } from '../../../core/waiting.ts';
import { processRedactor, type Redactor } from '../../../secrets/redactor.ts';
import { SHORTEST_FOUND } from '../../../secrets/text-index.ts';
import type { Box, Writing } from '../page/api.ts';
import { textMatches } from '../page/text-match.ts';
import type { Connection } from '../protocol/connection.ts';
import { ProtocolError } from '../protocol/errors.ts';
import type { App } from './app.ts';
import { Images } from './images.ts';
import { boxesOf, paintedOver, secretImagesIn, secretsIn, steadyBoxes } from './masking.ts';

const INSTEAD = 'Use state, snapshot or video_state instead.';
/** An engine that hangs on each is slowed by each, and one under load may only have been late. */
const MOST_TIMEOUTS = 2;
const REST_MS = 60_000;
const TRIES = 3;
const timeouts = new WeakMap<Connection, { count: number; at: number }>();

export interface Picture {
  png: Buffer;
  /** What the page said just before the capture, and just after it. */
  writings: [Writing, Writing];
  /** Whether more than the secrets had to be painted over. */
  warning?: string | undefined;
}

async function masked(app: App, redactor: Redactor | undefined, timeoutMs: number): Promise<Picture | undefined> {
  const { page, session } = app;
  const { network, secrets } = session.collectors;
  const writing = page.module('writing');
  const typed = secrets.typed.entries.map(({ text }) => text);
  const images = new Images(app);
  let { hasAny } = secrets;
  const read = async (): Promise<Writing> => {
    if (await writing.wantsObjects()) await page.offerObjects('writing');
    // An app that has kept a secret can show it after a launch.
    const stored = hasAny || typed.length === 0 ? '' : await writing.stored();
    hasAny ||= typed.some((text) => text.length >= SHORTEST_FOUND && textMatches(stored, text));
    return images.complete(await writing.read(), hasAny);
  };
  const look = (): Promise<Writing> => withDeadline(read(), timeoutMs, () => 'The page did not answer.');
  const redactors = [network.redactor(), ...(redactor ? [redactor] : [])];
  const unreadIn = ({ unread }: Writing): Box[] => (hasAny ? unread : []);
  for (let left = TRIES - 1; ; left--) {
    const before = await look();
    const { data } = await page.connection.send('Page.captureScreenshot', { format: 'png' }, { timeoutMs });
    if (typeof data !== 'string' || !data) return undefined;
    const after = await look();
    const boxes = steadyBoxes([before, after], (one) => [
      ...boxesOf(secretsIn(one, redactors, typed)),
      ...boxesOf(secretImagesIn(one, redactor ?? processRedactor, typed)),
      ...unreadIn(one),
    ]);
    if (!boxes && left > 0) continue;
    const warning = !boxes
      ? 'A secret was moving on the screen, so all of it is painted over.'
      : unreadIn(after).length > 0
        ? 'The app was given a secret, so each canvas or frame whose text cannot be read is painted over, and each picture that the app has made since.'
        : undefined;
    const png = paintedOver(Buffer.from(data, 'base64'), boxes, after);
    return { png, writings: [before, after], warning };
  }
}

/** The screen with its secrets painted over, or why the engine gives none. `redactor` is that of the case that asks. */
export async function capture(app: App, timeoutMs: number, redactor?: Redactor): Promise<Picture | string> {
  const { connection } = app.page;
  const { count = 0, at = 0 } = timeouts.get(connection) ?? {};
  if (count >= MOST_TIMEOUTS && performance.now() - at < REST_MS)
    return `The last ${count} screenshots timed out, so none is tried for a minute. ${INSTEAD}`;
  try {
    const picture = await masked(app, redactor, timeoutMs);
    timeouts.delete(connection);
    return picture ?? `This engine gave an empty screenshot. ${INSTEAD}`;
  } catch (error) {
    if (error instanceof ProtocolError) return `This engine gives no screenshot (${error.said}). ${INSTEAD}`;
    if (!(error instanceof TimeoutError)) throw error;
    timeouts.set(connection, { count: count + 1, at: performance.now() });
    return `The screenshot timed out after ${timeoutMs} ms. Some engines hang on it, as Tizen does over its video plane. ${INSTEAD}`;
  }
}
