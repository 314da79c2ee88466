// All the words of one document, for `text` and `textGone`. The host puts those of its frames among them.
import { type Box, GRID, type Placed, type TextReader, type Texts } from './api.ts';
import { all, tagOf } from './elements.ts';
import { noteOn } from './notes.ts';
import { type Cover, hasArea, isAbove, overlap } from './paint/boxes.ts';
import { seenLines, sightOf } from './sight.ts';

const boxOf = ({ left, top, right, bottom }: Rect): Box => [left, top, right, bottom].map(Math.round) as Box;

function isDrawnOn({ box, alphaAt }: Cover): boolean {
  for (let at = 0; alphaAt && at < GRID * GRID; at++) {
    const [across, down] = [((at % GRID) + 0.5) / GRID, (Math.floor(at / GRID) + 0.5) / GRID];
    if (alphaAt(box.left + across * (box.right - box.left), box.top + down * (box.bottom - box.top)) !== 0) return true;
  }
  return false;
}

function texts(withCanvases: boolean): Texts {
  const sight = sightOf();
  const [page] = sight.surveys;
  const size = { width: window.innerWidth, height: window.innerHeight };
  const found: Texts = { ...size, lines: [], frames: [], canvases: [] };
  for (const survey of sight.surveys)
    for (const line of seenLines(survey, sight)) {
      const { text, shows, isGlued, aside } = line;
      const box = boxOf(sight.boxInPage?.(line) ?? line.box);
      found.lines.push({ text, shows, isGlued: isGlued || undefined, aside, box });
    }
  if (!page) return found;
  found.frames = page.frames.filter((frame) => page.shows(frame) !== false).map(({ element }) => noteOn(element).id);
  if (!withCanvases) return found;
  // The covers that stand for a scene lie on its canvas too, and the scene's words are known.
  const isUnread = (cover: Cover): boolean =>
    tagOf(cover.element) === 'CANVAS' &&
    cover.element !== sight.canvas &&
    cover.box.right - cover.box.left > size.width / 3 &&
    page.shows(cover) !== false &&
    isDrawnOn(cover);
  found.canvases = page.covers.filter(isUnread).map((cover) => ({
    box: boxOf(cover.box),
    shows: true,
    isOverText: page.lines.some((line) => isAbove(cover, line) && hasArea(overlap(cover.box, line.box))),
  }));
  return found;
}

function seenThrough(id: number, boxes: Box[]): Placed[] {
  const [page] = sightOf().surveys;
  const frame = page?.frames.filter(({ element }) => noteOn(element).id === id)[0];
  if (!page || !frame) return boxes.map((box) => ({ box, shows: false }));
  const { element } = frame;
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const [zoomX, zoomY] = [(right - left) / (element.offsetWidth || 1), (bottom - top) / (element.offsetHeight || 1)];
  const x = (inner: number): number => left + zoomX * ((element.clientLeft ?? 0) + inner);
  const y = (inner: number): number => top + zoomY * ((element.clientTop ?? 0) + inner);
  return boxes.map((inner) => {
    const box = overlap({ left: x(inner[0]), top: y(inner[1]), right: x(inner[2]), bottom: y(inner[3]) }, frame.box);
    return { box: boxOf(box), shows: hasArea(box) && page.shows({ ...frame, box }) };
  });
}

export const textReader: TextReader = {
  texts,
  frame: (id) => all('iframe, frame, object, embed').filter((one) => noteOn(one).id === id)[0],
  seenThrough,
};
