// What a person can read on the screen: text that is not hidden, clipped away or painted over.
import type { Block, Observation } from '../../../cases/recording/observation.ts';
import type { Markup, PictureReader } from './api.ts';
import { canvasRoot, sceneCanvas } from './canvas.ts';
import { all, ancestorsOf, areAlike, childrenOf, contains, isOwn, matches, tagOf } from './elements.ts';
import { findFocus } from './focus.ts';
import type Pictures from './modules/pictures.ts';
import type { Picture } from './paint/pictures.ts';
import { isInWord, namesOf, partsOf, readable } from './text.ts';
import { cut, squeeze } from './text-match.ts';
import { isVisible, styleOf } from './visibility.ts';
import { documentIn } from './windows.ts';

/** From this much paint on, what lies below cannot be read. */
const OPAQUE = 0.9;
/** A backdrop that dims the screen behind a dialog has at least this much. */
const DIMMING = 0.25;
/** A box is looked at in this many places, and is hidden if nearly all of them are. */
const [COLUMNS, ROWS, NEARLY_ALL] = [10, 5, 0.9];
const MOST_BLOCKS = 300;
/** What lies on the focused item and is at most this many times as large is its poster, preview or larger self. */
const OWN_COVER = 3;
/** A focused element that is narrower, in pixels, is not meant to be seen. */
const SPECK = 4;
const NOTICE = /toast|snack|notif|alert|banner-message/i;

let pictures: typeof Pictures;

export const pictureReader: PictureReader = {
  usePictures(given: typeof Pictures) {
    pictures = given;
  },
  unreadPictures: () => pictures.unreadPictures(),
};

/** Null where it cannot be known. */
type Shows = boolean | null;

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
  /** It goes on with the word that the line before it ends in, as where each letter has an element. */
  isGlued: boolean;
  endsWord: boolean;
}

interface Cover extends Paint {
  alpha: number;
  isWholeScreen: boolean;
  /** It is the `::before` or `::after` of its element. */
  isPart?: boolean;
  /** It is faded with what lies beside it, so that they do not add up. */
  isFaded: boolean;
  /** It takes no pointer events. */
  isDeaf: boolean;
  colour?: string | undefined;
  /** Unless it is of one colour. */
  alphaAt?: Picture['alphaAt'] | undefined;
}

interface Context {
  clip: Rect;
  /** For what is positioned absolutely. */
  outerClip: Rect;
  origin?: Element | undefined;
  opacity: number;
  /** The order of the stacking context, and of the layer within it. */
  stack: number[];
  layer: number[];
  place: string;
}

const hasArea = (box: Rect): boolean => box.right > box.left && box.bottom > box.top;
const isAt = (box: Rect, x: number, y: number): boolean =>
  x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
const areaOf = (box: Rect): number => (box.right - box.left) * (box.bottom - box.top);

function overlap(one: Rect, other: Rect, alongX = true, alongY = true): Rect {
  return {
    left: alongX ? Math.max(one.left, other.left) : one.left,
    right: alongX ? Math.min(one.right, other.right) : one.right,
    top: alongY ? Math.max(one.top, other.top) : one.top,
    bottom: alongY ? Math.min(one.bottom, other.bottom) : one.bottom,
  };
}

function isAbove(one: Paint, other: Paint): boolean {
  const gaps = one.order.map((value, at) => value - (other.order[at] ?? -Infinity));
  return (gaps.filter(Boolean)[0] ?? 0) > 0;
}

/** The box of the text itself, which can be much narrower than its element. */
function textBox(element: Element, nodes: Node[]): Rect {
  const range = element.ownerDocument.createRange?.();
  range?.setStartBefore(nodes[0] as Node);
  range?.setEndAfter(nodes[nodes.length - 1] as Node);
  const box = range?.getBoundingClientRect();
  return box && hasArea(box) ? box : element.getBoundingClientRect();
}

/** Whether a point shows through all of these. */
function showsAt(covers: Cover[], x: number, y: number): Shows {
  let [clear, mayBeClear] = [1, 1];
  for (const { box, alpha, alphaAt, isFaded } of covers) {
    if (!isAt(box, x, y)) continue;
    const own = alphaAt ? alpha * alphaAt(x, y) : alpha;
    const through = (before: number, paint: number): number =>
      isFaded ? Math.min(before, 1 - paint) : before * (1 - paint);
    clear = through(clear, own || 0);
    mayBeClear = through(mayBeClear, own >= 0 ? own : alpha);
    if (clear <= 1 - OPAQUE + 1e-6) return false;
  }
  return mayBeClear > 1 - OPAQUE + 1e-6 || null;
}

class Survey {
  readonly lines: Line[] = [];
  readonly covers: Cover[] = [];
  /** Of the elements that were asked about. */
  readonly paints: (Paint & { opacity: number })[] = [];
  readonly screen: Rect;
  private serial = 0;
  private hasHollow = false;

  constructor(
    root: Element,
    private readonly asked: Element[] = [],
    /** What it shows is told by the survey of its scene. */
    private readonly canvas?: Element,
  ) {
    const { innerWidth, innerHeight } = root.ownerDocument.defaultView;
    const clip = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
    this.screen = clip;
    const html = tagOf(root) === 'BODY' ? root.ownerDocument.documentElement : undefined;
    const opacity = parseFloat((html && styleOf(html)?.opacity) ?? '1');
    const outer = { clip, outerClip: clip, opacity, stack: [], layer: [0, 0], place: '' };
    // An overlay can lie beside the body.
    if (html) this.visitPart(html, '::before', outer);
    for (const top of html ? childrenOf(html) : [root]) this.visit(top, { ...outer, place: top.tagName });
    if (html) this.visitPart(html, '::after', outer);
  }

  /** False if what is painted over it hides nearly all of it. A text can be hidden by a child of its own element. */
  shows(paint: Paint, isText = false, counts?: (cover: Cover) => boolean): Shows {
    const { element, box } = paint;
    const isOver = (cover: Cover): boolean =>
      hasArea(overlap(cover.box, box)) &&
      isAbove(cover, paint) &&
      (!counts || counts(cover)) &&
      (isText || !contains(element, cover.element)) &&
      (cover.isPart || !contains(cover.element, element));
    const over = this.covers.filter(isOver);
    if (over.reduce((sum, cover) => sum + areaOf(overlap(cover.box, box)), 0) < NEARLY_ALL * areaOf(box))
      return this.hasHollow && pictures.isUnderClosedRoot(element, box) ? null : true;
    // The engine knows better, but it looks through all that takes no pointer events.
    const top = element.ownerDocument.elementFromPoint?.((box.left + box.right) / 2, (box.top + box.bottom) / 2);
    const isOnTop =
      top &&
      contains(element, top) &&
      !over.some((cover) => contains(cover.element, top) && contains(element, cover.element));
    const covers = isOnTop
      ? over.filter((cover) => cover.isDeaf || !isAt(cover.box, (box.left + box.right) / 2, (box.top + box.bottom) / 2))
      : over;
    // A colour that hides it saves reading a picture.
    covers.sort((one, other) => Number(!!one.alphaAt) - Number(!!other.alphaAt));
    const seen: Shows[] = [];
    for (let at = 0; at < COLUMNS * ROWS; at++) {
      const [across, down] = [((at % COLUMNS) + 0.5) / COLUMNS, (Math.floor(at / COLUMNS) + 0.5) / ROWS];
      seen.push(showsAt(covers, box.left + across * (box.right - box.left), box.top + down * (box.bottom - box.top)));
    }
    const isNearlyAll = (some: Shows[]): boolean => some.length >= NEARLY_ALL * seen.length;
    return isNearlyAll(seen.filter((one) => one === false))
      ? false
      : isNearlyAll(seen.filter((one) => !one))
        ? null
        : true;
  }

  /** Whether a text has the very colour of what lies right below it. */
  blendsIn(line: Line): boolean {
    const isBelow = (cover: Cover): boolean => hasArea(overlap(cover.box, line.box)) && !isAbove(cover, line);
    const nearest = this.covers
      .filter(isBelow)
      .reduce((top: Cover | undefined, one) => (top && isAbove(top, one) ? top : one), undefined);
    return pictures.hasInkOf(line.element, nearest);
  }

  private addPicture(
    element: Element,
    style: Style,
    clip: Rect,
    opacity: number,
    order: () => number[],
    part?: Rect,
  ): void {
    if (opacity < OPAQUE) return;
    const add = ({ box: whole, alphaAt }: Picture, place: number[], isDeaf: boolean): void => {
      const box = overlap(whole, clip);
      const kind = { isWholeScreen: false, isPart: !!part, isFaded: opacity < 1, isDeaf };
      if (hasArea(box)) this.covers.push({ element, box, order: place, alpha: opacity, alphaAt, ...kind });
    };
    const picture = element === this.canvas ? undefined : pictures.pictureOf(element, style, part);
    if (picture) add(picture, order(), style.pointerEvents === 'none');
    for (const edge of pictures.edgesOf(element, style, part))
      add(
        edge,
        order()
          .slice(0, -1)
          .concat(edge.isOutline ? Number.MAX_VALUE : 0),
        true,
      );
  }

  /** Only one that is taken out of the flow can lie over something. */
  private visitPart(element: Element, name: string, outer: Context): void {
    const style = element.ownerDocument.body && element.ownerDocument.defaultView.getComputedStyle(element, name);
    const isBackdrop = name === '::backdrop';
    if (!style || !/absolute|fixed/.test(style.position)) return;
    if (!isBackdrop && /^(none|normal|)$/.test(style.content ?? '')) return;
    if (style.display === 'none' || style.visibility !== 'visible') return;
    const isFixed = style.position === 'fixed';
    const z = isBackdrop ? Number.MAX_VALUE : parseInt(style.zIndex, 10) || 0;
    const order = (): number[] => outer.stack.concat(z, ++this.serial, ++this.serial);
    const box = pictures.partBox(style, isFixed ? undefined : outer.origin);
    this.addPicture(
      element,
      style,
      isFixed ? this.screen : outer.outerClip,
      outer.opacity * parseFloat(style.opacity),
      order,
      box,
    );
  }

  private visit(element: Element, outer: Context): void {
    const style = styleOf(element);
    const opacity = outer.opacity * parseFloat(style?.opacity ?? '0');
    if (!style || style.display === 'none' || opacity < 0.01 || isOwn(element)) return;
    if (pictures.isWipedOut(element, style)) return;
    const { position } = style;
    const isBoxed = /paint|strict|content/.test(style.contain ?? '');
    const [overflowX, overflowY] = isBoxed ? ['hidden', 'hidden'] : [style.overflowX, style.overflowY];
    const isMoved = (style.transform ?? style.webkitTransform ?? 'none') !== 'none';
    const own = position === 'fixed' ? this.screen : position === 'absolute' ? outer.outerClip : outer.clip;
    const isOnTop = tagOf(element) === 'DIALOG' || element.getAttribute('popover') !== null;
    if (isOnTop && position === 'fixed') this.visitPart(element, '::backdrop', outer);
    const z = isOnTop ? Number.MAX_VALUE : parseInt(style.zIndex, 10);
    const isApart = /transform|opacity/.test(style.willChange ?? '') || style.isolation === 'isolate';
    const isContext = z * 0 === 0 || isMoved || isApart || position === 'fixed' || opacity < outer.opacity;
    const layer = isContext || position !== 'static' ? [z || 0, ++this.serial] : outer.layer;
    const order = (): number[] =>
      isContext ? outer.stack.concat(layer, 0, 0, ++this.serial) : outer.stack.concat(layer, ++this.serial);
    const isShown = style.visibility === 'visible';
    const isPage = /^(BODY|HTML)$/.test(tagOf(element));

    const alpha = isShown && !isPage && !pictures.isCut(style) ? opacity * pictures.alphaOf(style.backgroundColor) : 0;
    if (alpha >= DIMMING || this.asked.indexOf(element) >= 0) {
      const box = overlap(element.getBoundingClientRect(), own);
      const paint = { element, box, order: order(), alpha, isWholeScreen: areaOf(box) > 0.8 * areaOf(this.screen) };
      if (hasArea(box) && alpha >= DIMMING)
        this.covers.push({
          ...paint,
          isFaded: opacity < 1,
          isDeaf: style.pointerEvents === 'none',
          colour: style.backgroundColor,
        });
      if (hasArea(box) && this.asked.indexOf(element) >= 0) this.paints.push({ ...paint, opacity });
    }

    this.hasHollow ||= pictures.isHollow(element);
    if (isShown && !isPage) this.addPicture(element, style, own, opacity, order);

    const clips = !isPage && (overflowX !== 'visible' || overflowY !== 'visible');
    const clip = clips
      ? overlap(own, element.getBoundingClientRect(), overflowX !== 'visible', overflowY !== 'visible')
      : own;
    const inner = {
      clip,
      outerClip: position !== 'static' || isMoved ? clip : outer.outerClip,
      origin: position !== 'static' || isMoved ? element : outer.origin,
      opacity,
      stack: isContext ? outer.stack.concat(layer) : outer.stack,
      layer: isContext ? [0, 0] : layer,
      place: '',
    };
    let run = '';
    let nodes: Node[] = [];
    const endRun = (): void => {
      const text = isShown && /\S/.test(run) ? squeeze(readable(run, style)) : '';
      const box = text ? overlap(textBox(element, nodes), clip) : undefined;
      const [startsWord, endsWord] = [/^\s/.test(run), /\s$/.test(run)];
      [run, nodes] = ['', []];
      // A text for screen readers is kept in a box of one pixel.
      if (!box || !hasArea(box) || areaOf(box) <= SPECK || pictures.isInkless(element, style)) return;
      const last = this.lines[this.lines.length - 1];
      const isNext = !!last && Math.abs(box.left - last.box.right) < 1 && Math.abs(box.top - last.box.top) < SPECK;
      this.lines.push({
        ...{ element, box, text, endsWord, order: order(), place: outer.place, size: parseFloat(style.fontSize) },
        isGlued: isNext && !startsWord && !last.endsWord,
      });
    };
    this.visitPart(element, '::before', inner);
    partsOf(element).forEach((part, at) => {
      if (part.nodeType === 3 || (part.nodeType === 1 && isInWord(part as Element))) {
        run += part.nodeValue ?? (part as Element).textContent;
        nodes.push(part);
      } else if (part.nodeType === 1) {
        endRun();
        inner.place = `${outer.place}/${at}`;
        this.visit(part as Element, inner);
      }
    });
    endRun();
    this.visitPart(element, '::after', inner);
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

interface Sight {
  surveys: Survey[];
  showsInPage(paint: Paint): Shows;
}

/** The page and a canvas framework's scene, each of which can cover the other. */
export function sightOf(asked: Element[] = []): Sight {
  const [root, canvas] = [canvasRoot(), sceneCanvas()];
  const page = document.body ? new Survey(document.body, canvas ? asked.concat(canvas) : asked, canvas) : undefined;
  const scene = root && new Survey(root, asked);
  const surveys = [page, scene].filter(Boolean) as Survey[];
  const paint = page?.paints.filter(({ element }) => element === canvas)[0];
  // A scene does not show if its canvas does not.
  if (!page || !scene || !root || !paint)
    return { surveys, showsInPage: ({ element }) => !!element.ownerDocument.body || !canvas };
  const frame = paint.element.getBoundingClientRect();
  const { innerWidth, innerHeight } = root.ownerDocument.defaultView;
  const [scaleX, scaleY] = [(frame.right - frame.left) / innerWidth, (frame.bottom - frame.top) / innerHeight];
  const inPage = ({ left, top, right, bottom }: Rect): Rect => ({
    left: frame.left + scaleX * left,
    top: frame.top + scaleY * top,
    right: frame.left + scaleX * right,
    bottom: frame.top + scaleY * bottom,
  });
  const isDeaf = styleOf(paint.element)?.pointerEvents === 'none';
  scene.covers.forEach(({ box, alpha, alphaAt, isFaded }) => {
    const inScene = alphaAt && ((x: number, y: number) => alphaAt((x - frame.left) / scaleX, (y - frame.top) / scaleY));
    const kind = { isWholeScreen: false, isFaded: isFaded || paint.opacity < 1, isDeaf };
    page.covers.push({ ...paint, box: inPage(box), alpha: alpha * paint.opacity, alphaAt: inScene, ...kind });
  });
  return {
    surveys,
    showsInPage: ({ element, box }) =>
      element.ownerDocument !== root.ownerDocument || page.shows({ ...paint, box: inPage(box) }),
  };
}

function blocksOf(
  survey: Survey,
  markup: Markup,
  showsInPage: (line: Line) => Shows,
): { block: Block; shows: Shows; isGlued: boolean }[] {
  const shown: Shows[] = [];
  const lines = survey.lines.filter((line, at, list) => {
    // A marquee shows its text twice.
    const before = list[at - 1];
    if (before?.text === line.text && contains(before.element, line.element)) return false;
    // In a scene, the child of a text is the picture of its letters.
    const seen = [
      survey.shows(line, !!line.element.ownerDocument.body),
      showsInPage(line),
      !survey.blendsIn(line) || null,
    ];
    return seen.indexOf(false) < 0 && shown.push(seen.indexOf(null) < 0 || null);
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
  return lines.map((line, at) => {
    const path = [line.element].concat(ancestorsOf(line.element)).filter((one) => !/^(BODY|HTML)$/.test(tagOf(one)));
    const within = (selector: string): boolean => path.some((one) => matches(one, selector));
    const isNotice =
      within('[role=alert], [role=status], [aria-live=assertive]') ||
      path.some((one) => NOTICE.test(one.getAttribute('class') ?? ''));
    const isFront = front.indexOf(line) >= 0;
    const isButton = within('button, [role=button], [role=tab], [role=menuitem], [role=option]');
    const block: Block = {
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
    const isGlued = line.isGlued && survey.lines[survey.lines.indexOf(line) - 1] === lines[at - 1];
    return { block, shows: shown[at] as Shows, isGlued };
  });
}

/**
 * All of it, however much. `possible` also has what lies under a cover that may or may not hide it.
 * `glued` are the blocks that go on with the word before them.
 */
export function blocksOnScreen(
  markup: Markup,
  { surveys, showsInPage } = sightOf(),
): { shown: Block[]; possible: Block[]; glued: Block[] } {
  const found = surveys
    .map((survey) => blocksOf(survey, markup, showsInPage))
    .reduce((some, more) => some.concat(more), []);
  return {
    shown: found.filter(({ shows }) => shows).map(({ block }) => block),
    possible: found.map(({ block }) => block),
    glued: found.filter(({ isGlued }) => isGlued).map(({ block }) => block),
  };
}

/** The texts of the frames that show and can be read. `shows` is null as in `showing`. */
export function textsInFrames(): { text: string; shows: Shows }[] {
  const frames = all('iframe').filter((frame) => isVisible(frame) && documentIn(frame)?.body);
  return showing(frames).reduce((found: { text: string; shows: Shows }[], isShown, at) => {
    const survey = new Survey(documentIn(frames[at] as Element)?.body as Element);
    return found.concat(
      survey.lines.map((line) => ({ text: line.text, shows: both(isShown, survey.shows(line, true)) })),
    );
  }, []);
}

export function observe(markup: Markup, sight?: Sight): Observation {
  const blocks = blocksOnScreen(markup, sight).shown.slice(0, MOST_BLOCKS);
  for (const block of blocks) {
    block.isWhole = block.text.length <= 300;
    block.text = cut(block.text, 300);
  }
  return { text: blocks.map(({ text }) => text).join(' '), blocks };
}

/** For each of these elements of the page, whether it shows through what lies over it. */
export function showing(elements: Element[], sight?: Sight): Shows[] {
  if (!document.body || !elements.some((one) => one.ownerDocument.body)) return elements.map(() => true);
  const survey = (sight ?? sightOf(elements)).surveys[0] as Survey;
  const painted = survey.paints.map(({ element }) => element);
  return elements.map((element) => {
    const paint = survey.paints[painted.indexOf(element)];
    return !paint || survey.shows(paint);
  });
}

/** Whether the page leaves open what the TV shows behind it. */
export function showsBehindPage(): Shows {
  const [survey] = sightOf().surveys;
  // Any element that holds nothing that is painted will do.
  const element = all('head')[0] ?? document.documentElement;
  return !survey || survey.shows({ element, box: survey.screen, order: [-Number.MAX_VALUE] });
}

const both = (one: Shows, other: Shows): Shows => (one === false || other === false ? false : one && other);

/** Whether a person can see the focused element, or what it stands for. */
export function focusShows(element: Element, given?: Sight): Shows {
  const { body, defaultView } = element.ownerDocument;
  const frame = defaultView.frameElement;
  const { surveys, showsInPage } = frame
    ? { surveys: [new Survey(body as Element, [element])], showsInPage: () => showing([frame])[0] as Shows }
    : (given ?? sightOf([element]));
  const survey = surveys[body ? 0 : surveys.length - 1] as Survey;
  const paint = survey.paints.filter((one) => one.element === element)[0];
  const box = paint?.box;
  const isProxy =
    !paint ||
    !box ||
    Math.min(box.right - box.left, box.bottom - box.top) < SPECK ||
    (!!body && paint.order.some((step) => step < 0));
  const showsLine = (line: Line): Shows => both(survey.shows(line, !!body), showsInPage(line));
  if (isProxy) {
    // The app draws the focus elsewhere. All that can be told is whether its words show.
    const names = namesOf(element);
    const twins = survey.lines.filter((line) => names.indexOf(line.text) >= 0 && !contains(element, line.element));
    return twins.length === 0 || twins.some(showsLine);
  }
  const hasText = survey.lines.some((line) => contains(element, line.element));
  const largestOwn = Math.min(OWN_COVER * areaOf(box), (areaOf(box) + areaOf(survey.screen)) / 2);
  // An app that draws on a canvas can keep its focus on elements beneath that.
  const mayDrawIt = ({ element: one, alphaAt }: Cover): boolean =>
    tagOf(one) === 'CANVAS' && (!hasText || pictures.isUnknown(alphaAt?.(box.left + 1, box.top + 1)));
  const counts = (cover: Cover): boolean => areaOf(cover.box) >= largestOwn && !mayDrawIt(cover);
  return both(survey.shows(paint, false, counts), showsInPage(paint));
}
