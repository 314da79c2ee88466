import type { SnapshotRequest } from '../page/api.ts';
import { cut } from '../page/text-match.ts';
import type { App } from './app.ts';
import { REF_LIFE_MS } from './refs.ts';

const USUAL_BYTES = 2000;
const FEWEST_ITEMS = 3;
const NO_ROWS = 'No rows were found. Add "snapshot": {"row", "item"}, or "tile", to the app profile.';
const CANVAS = 'A canvas app has no elements to list. Use goto with text.';

interface Request {
  detail: SnapshotRequest['detail'];
  maxRows?: number | undefined;
  maxItemsPerRow?: number | undefined;
  release?: boolean | undefined;
}

/** The size of an answer that states its own size. */
function sized(answer: object): { bytes: number } {
  const size = (bytes: number): number => Buffer.byteLength(JSON.stringify({ ...answer, bytes }));
  return { ...answer, bytes: size(size(size(0))) };
}

async function take(app: App, request: Request): Promise<object> {
  const { page, markup, profile, session } = app;
  const { detail } = request;
  const { focus, warning, document } = await app.sample();
  const { scenes, popups } = await page.app.screen(markup);
  const maxRows = request.maxRows ?? profile.snapshot?.maxRows ?? (detail === 'full' ? 40 : 6);
  const asked = request.maxItemsPerRow ?? profile.snapshot?.maxItemsPerRow;
  for (let maxItemsPerRow = asked ?? (detail === 'full' ? 60 : 12); ; maxItemsPerRow--) {
    const layout = await page.app.snapshot(markup, {
      firstRef: session.refs.next,
      lifeMs: REF_LIFE_MS,
      detail,
      maxRows,
      maxItemsPerRow,
    });
    const { tier, rows, moreRows, neighbours, focusRef } = layout;
    const noRows = detail !== 'focus' && rows.length === 0 && (profile.focusExpression ? CANVAS : NO_ROWS);
    const answer = sized({
      tier,
      g: session.refs.generation + 1,
      focus: focus && { text: cut(focus.text, 60), ref: focusRef, index: focus.index, total: focus.total },
      scenes: scenes.length > 0 ? scenes : undefined,
      popups: popups.length > 0 ? popups.map(({ text }) => cut(text, 60)) : undefined,
      ...(detail === 'focus' ? {} : { rows, moreRows: moreRows || undefined, neighbours }),
      warning: [warning, noRows].filter(Boolean).join(' ') || undefined,
    });
    // A crowded screen gets shorter rows, unless the caller chose their length.
    if (answer.bytes >= USUAL_BYTES && detail === 'rows' && asked === undefined && maxItemsPerRow > FEWEST_ITEMS)
      continue;
    session.refs.noteSnapshot(document, layout.nextRef);
    return answer;
  }
}

export async function snapshot(app: App, request: Request): Promise<object> {
  const { refs } = app.session;
  if (!request.release) return refs.inTurn(() => take(app, request));
  await app.page.app.releaseRefs();
  refs.noteRelease();
  return { released: true };
}
