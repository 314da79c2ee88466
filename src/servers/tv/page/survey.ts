// What a person can read on the screen: text that is not hidden, clipped away or painted over.
import type { Block, Observation } from '../../../cases/recording/observation.ts';
import type { Markup } from './api.ts';
import { canvasRoot, sceneCanvas } from './canvas.ts';
import { ancestorsOf, areAlike, contains, isOwn, matches, tagOf } from './elements.ts';
import { findFocus } from './focus.ts';
import { isOpaque, type Picture, pictureOf } from './pictures.ts';
import { isInWord, partsOf, readable } from './text.ts';
import { cut, squeeze } from './text-match.ts';
import { styleOf } from './visibility.ts';

/** From this much paint on, what lies below cannot be read. */
const OPAQUE = 0.9;
/** A backdrop that dims the screen behind a dialog has at least this much. */
const DIMMING = 0.25;
const MOST_BLOCKS = 300;
const NOTICE = /toast|snack|notif|alert|banner-message/i;

/** Something that is painted. */
interface Paint {
  element: Element;
  box: Rect;
  /** Compared from the left, the higher is painted later. */
  order: number[];
}

interface Line extends Paint {
  text: string;
  place: string;
  size: number;
}

interface Cover extends Paint {
  alpha: number;
  isWholeScreen: boolean;
  /** It hides only if this is opaque. */
  picture?: Picture | undefined;
}

interface Context {
  clip: Rect;
  /** For what is positioned absolutely. */
  outerClip: Rect;
  opacity: number;
  /** The order of the stacking context, and of the layer within it. */
  stack: number[];
  layer: number[];
  place: string;
}

const hasArea = (box: Rect): boolean => box.right > box.left && box.bottom > box.top;
const areaOf = (box: Rect): number => (box.right - box.left) * (box.bottom - box.top);

function overlap(one: Rect, other: Rect, alongX = true, alongY = true): Rect {
  return {
    left: alongX ? Math.max(one.left, other.left) : one.left,
    right: alongX ? Math.min(one.right, other.right) : one.right,
    top: alongY ? Math.max(one.top, other.top) : one.top,
    bottom: alongY ? Math.min(one.bottom, other.bottom) : one.bottom,
  };
}

function alphaOf(colour: string): number {
  const alpha = /^rgba\(.*,\s*([\d.]+)\)$|\/\s*([\d.]+)\)$/.exec(colour);
  return alpha ? Number(alpha[1] ?? alpha[2]) : Number(colour !== 'transparent');
}

function isAbove(one: Paint, other: Paint): boolean {
  const gaps = one.order.map((value, at) => value - (other.order[at] ?? -Infinity));
  return (gaps.filter(Boolean)[0] ?? 0) > 0;
}

/** The box of the text itself, which can be much narrower than its element. */
function textBox(element: Element): Rect {
  const range = element.ownerDocument.createRange?.();
  range?.selectNodeContents(element);
  const box = range?.getBoundingClientRect();
  return box && hasArea(box) ? box : element.getBoundingClientRect();
}

class Survey {
  readonly lines: Line[] = [];
  readonly covers: Cover[] = [];
  /** Of the elements that were asked about. */
  readonly paints: (Paint & { opacity: number })[] = [];
  private readonly screen: Rect;
  private serial = 0;

  constructor(
    root: Element,
    private readonly asked: Element[] = [],
  ) {
    const { innerWidth, innerHeight } = root.ownerDocument.defaultView;
    const clip = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
    this.screen = clip;
    this.visit(root, { clip, outerClip: clip, opacity: 1, stack: [], layer: [0, 0], place: root.tagName });
  }

  /** Whether a cover with at least this much paint lies over nearly all of it. */
  isUnder(paint: Paint, alpha: number): boolean {
    const { element, box } = paint;
    const hides = (cover: Cover): boolean => {
      const shared = overlap(cover.box, box);
      if (cover.alpha < alpha || !hasArea(shared) || areaOf(shared) < 0.9 * areaOf(box)) return false;
      if (!isAbove(cover, paint) || contains(element, cover.element) || contains(cover.element, element)) return false;
      return !cover.picture || isOpaque(cover.picture);
    };
    if (!this.covers.some(hides)) return false;
    // The engine knows better, but it looks through all that takes no pointer events.
    const top = element.ownerDocument.elementFromPoint?.((box.left + box.right) / 2, (box.top + box.bottom) / 2);
    const isDeaf = (cover: Cover): boolean => styleOf(cover.element)?.pointerEvents === 'none';
    return !top || !contains(element, top) || this.covers.filter(hides).some(isDeaf);
  }

  private visit(element: Element, outer: Context): void {
    const style = styleOf(element);
    const opacity = outer.opacity * parseFloat(style?.opacity ?? '0');
    if (!style || style.display === 'none' || opacity < 0.01 || isOwn(element)) return;
    const { position, overflowX, overflowY } = style;
    const isMoved = (style.transform ?? style.webkitTransform ?? 'none') !== 'none';
    const own = position === 'fixed' ? this.screen : position === 'absolute' ? outer.outerClip : outer.clip;
    const z = tagOf(element) === 'DIALOG' ? Number.MAX_VALUE : parseInt(style.zIndex, 10);
    const isContext = z * 0 === 0 || isMoved || position === 'fixed' || opacity < outer.opacity;
    const layer = isContext || position !== 'static' ? [z || 0, ++this.serial] : outer.layer;
    const order = (): number[] =>
      isContext ? outer.stack.concat(layer, 0, 0, ++this.serial) : outer.stack.concat(layer, ++this.serial);
    const isShown = style.visibility === 'visible';
    const isPage = /^(BODY|HTML)$/.test(tagOf(element));

    const alpha = isShown && !isPage ? opacity * alphaOf(style.backgroundColor) : 0;
    if (alpha >= DIMMING || this.asked.indexOf(element) >= 0) {
      const box = overlap(element.getBoundingClientRect(), own);
      const paint = { element, box, order: order(), alpha, isWholeScreen: areaOf(box) > 0.8 * areaOf(this.screen) };
      if (hasArea(box) && alpha >= DIMMING) this.covers.push(paint);
      if (hasArea(box) && this.asked.indexOf(element) >= 0) this.paints.push({ ...paint, opacity });
    }

    const picture = isShown && !isPage && opacity >= OPAQUE ? pictureOf(element, style) : undefined;
    const box = picture && overlap(picture.box, own);
    if (box && hasArea(box))
      this.covers.push({ element, box, order: order(), alpha: opacity, isWholeScreen: false, picture });

    const clips = !isPage && (overflowX !== 'visible' || overflowY !== 'visible');
    const clip = clips
      ? overlap(own, element.getBoundingClientRect(), overflowX !== 'visible', overflowY !== 'visible')
      : own;
    const inner = {
      clip,
      outerClip: position !== 'static' || isMoved ? clip : outer.outerClip,
      opacity,
      stack: isContext ? outer.stack.concat(layer) : outer.stack,
      layer: isContext ? [0, 0] : layer,
      place: '',
    };
    let run = '';
    const endRun = (): void => {
      const text = isShown && /\S/.test(run) ? squeeze(readable(run, style)) : '';
      const box = text ? overlap(textBox(element), clip) : undefined;
      run = '';
      if (box && hasArea(box))
        this.lines.push({ element, box, order: order(), text, place: outer.place, size: parseFloat(style.fontSize) });
    };
    partsOf(element).forEach((part, at) => {
      if (part.nodeType === 3) run += part.nodeValue;
      else if (part.nodeType === 1 && isInWord(part as Element)) run += (part as Element).textContent;
      else if (part.nodeType === 1) {
        endRun();
        inner.place = `${outer.place}/${at}`;
        this.visit(part as Element, inner);
      }
    });
    endRun();
  }
}

/** Whether it is on `item`, or on an element that has the same kinds of ancestors. */
function isOnLike(element: Element, item: Element[]): boolean {
  const path = [element].concat(ancestorsOf(element)).reverse();
  // The item itself can have a class of its own while it has the focus.
  const isLike = (own: Element, at: number): boolean =>
    at === item.length - 1 ? path[at]?.tagName === own.tagName : at < path.length && areAlike(path[at] as Element, own);
  const heightOf = (one: Element): number => one.getBoundingClientRect().bottom - one.getBoundingClientRect().top;
  // In a scene all nodes are of one kind, so their size must tell.
  const ratio = (): number => heightOf(path[item.length - 1] as Element) / heightOf(item[item.length - 1] as Element);
  return item.every(isLike) && (!!element.ownerDocument.body || Math.abs(ratio() - 1) < 0.25);
}

/** The page and a canvas framework's scene, each of which can cover the other. */
function surveysOf(asked: Element[] = []): { surveys: Survey[]; isUnderPage(line: Line): boolean } {
  const [root, canvas] = [canvasRoot(), sceneCanvas()];
  const page = document.body ? new Survey(document.body, canvas ? asked.concat(canvas) : asked) : undefined;
  const scene = root && new Survey(root);
  const surveys = [page, scene].filter(Boolean) as Survey[];
  const paint = page?.paints.filter(({ element }) => element === canvas)[0];
  if (!page || !scene || !root || !paint) return { surveys, isUnderPage: () => false };
  const frame = paint.element.getBoundingClientRect();
  const { innerWidth, innerHeight } = root.ownerDocument.defaultView;
  const [scaleX, scaleY] = [(frame.right - frame.left) / innerWidth, (frame.bottom - frame.top) / innerHeight];
  const inPage = ({ left, top, right, bottom }: Rect): Rect => ({
    left: frame.left + scaleX * left,
    top: frame.top + scaleY * top,
    right: frame.left + scaleX * right,
    bottom: frame.top + scaleY * bottom,
  });
  for (const { box, alpha, picture } of scene.covers)
    page.covers.push({ ...paint, box: inPage(box), alpha: alpha * paint.opacity, isWholeScreen: false, picture });
  return {
    surveys,
    isUnderPage: ({ element, box }) =>
      element.ownerDocument === root.ownerDocument && page.isUnder({ ...paint, box: inPage(box) }, OPAQUE),
  };
}

function blocksOf(survey: Survey, markup: Markup, isUnderPage: (line: Line) => boolean): Block[] {
  const lines = survey.lines.filter((line, at, list) => {
    // A marquee shows its text twice.
    const before = list[at - 1];
    const isEcho = before?.text === line.text && contains(before.element, line.element);
    return !isEcho && !survey.isUnder(line, OPAQUE) && !isUnderPage(line);
  });
  const backdrop = survey.covers
    .filter((cover) => cover.isWholeScreen && cover.alpha < OPAQUE && lines.some((line) => isAbove(cover, line)))
    .pop();
  const front = lines.filter((line) => !backdrop || isAbove(line, backdrop));
  const sizes = front.map(({ size }) => size).sort((one, other) => other - one);
  const isTitleSize = (size: number): boolean =>
    size === sizes[0] && size > (sizes[1] ?? size) && size >= 1.25 * (sizes[Math.floor(sizes.length / 2)] ?? size);
  const focused = findFocus(markup).element;
  const item = focused && [focused].concat(ancestorsOf(focused)).reverse();
  return lines.map((line): Block => {
    const path = [line.element].concat(ancestorsOf(line.element)).filter((one) => !/^(BODY|HTML)$/.test(tagOf(one)));
    const within = (selector: string): boolean => path.some((one) => matches(one, selector));
    const isNotice =
      within('[role=alert], [role=status], [aria-live=assertive]') ||
      path.some((one) => NOTICE.test(one.getAttribute('class') ?? ''));
    const isFront = front.indexOf(line) >= 0;
    const isButton = within('button, [role=button], [role=tab], [role=menuitem], [role=option]');
    return {
      text: line.text,
      place: line.place,
      kind: isButton ? 'button' : isNotice ? 'notice' : 'text',
      isWhole: true,
      isHeading: (isFront && (within('h1, h2, [role=heading]') || isTitleSize(line.size))) || undefined,
      level: within('h1, h2') ? 1 : sizes.indexOf(line.size) + 1,
      isInDialog: (backdrop ? isFront : within(markup.popup.join(','))) || undefined,
      isFrame: !isFront || undefined,
      isOnItem: item && isOnLike(line.element, item),
    };
  });
}

/** All of it, however much. */
export function blocksOnScreen(markup: Markup): Block[] {
  const { surveys, isUnderPage } = surveysOf();
  return surveys.reduce((blocks: Block[], survey) => blocks.concat(blocksOf(survey, markup, isUnderPage)), []);
}

export function observe(markup: Markup): Observation {
  const blocks = blocksOnScreen(markup).slice(0, MOST_BLOCKS);
  for (const block of blocks) {
    block.isWhole = block.text.length <= 300;
    block.text = cut(block.text, 300);
  }
  return { text: blocks.map(({ text }) => text).join(' '), blocks };
}

/** Those of the page's elements that nothing opaque lies over. */
export function uncovered(elements: Element[]): Element[] {
  if (!document.body || !elements.some((one) => one.ownerDocument.body)) return elements;
  const survey = surveysOf(elements).surveys[0] as Survey;
  const covered = survey.paints.filter((paint) => survey.isUnder(paint, OPAQUE)).map(({ element }) => element);
  return elements.filter((element) => covered.indexOf(element) < 0);
}
