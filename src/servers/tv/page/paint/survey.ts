// One walk through a page or a scene, for its texts and all that can cover them.
import type { Shows } from '../api.ts';
import { childrenOf, contains, isOwn, partsOf, tagOf } from '../elements.ts';
import { isInWord, readable } from '../text.ts';
import { squeeze } from '../text-match.ts';
import { styleOf } from '../visibility.ts';
import { holdsDocument } from '../windows.ts';
import { fieldText, generatedText } from './asides.ts';
import { areaOf, type Cover, hasArea, isAbove, type Line, OPAQUE, overlap, type Paint, SPECK } from './boxes.ts';
import { edgesOf } from './edges.ts';
import { alphaOf } from './gradients.ts';
import { hasInkOf, isHollow, isInkless, isUnderClosedRoot, isWipedOut } from './hiding.ts';
import { isCut, type Picture, partBox, pictureOf } from './pictures.ts';

/** A backdrop that dims the screen behind a dialog has at least this much. */
const DIMMING = 0.25;
/** A box is looked at in this many places, and is hidden if nearly all of them are. */
const [COLUMNS, ROWS, NEARLY_ALL] = [10, 5, 0.9];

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

const isAt = (box: Rect, x: number, y: number): boolean =>
  x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;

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

export class Survey {
  readonly lines: Line[] = [];
  readonly covers: Cover[] = [];
  /** Those that are large enough to show a word. */
  readonly frames: Paint[] = [];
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
      return this.hasHollow && isUnderClosedRoot(element, box) ? null : true;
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
    return hasInkOf(line.element, nearest);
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
    const picture = element === this.canvas ? undefined : pictureOf(element, style, part);
    if (picture) add(picture, order(), style.pointerEvents === 'none');
    for (const edge of edgesOf(element, style, part))
      add(
        edge,
        order()
          .slice(0, -1)
          .concat(edge.isOutline ? Number.MAX_VALUE : 0),
        true,
      );
  }

  /** A text that is no node of the page, and so has the box of all that holds it. */
  private addAside(paint: Paint, style: Style, text: string, aside: Line['aside']): void {
    const { element, box } = paint;
    if (!text || !hasArea(box) || areaOf(box) <= SPECK || isInkless(element, style)) return;
    this.lines.push({ ...paint, text, aside, place: '', size: 0, isGlued: false, endsWord: true });
  }

  private visitPart(element: Element, name: string, outer: Context): void {
    const style = element.ownerDocument.body && element.ownerDocument.defaultView.getComputedStyle(element, name);
    const isBackdrop = name === '::backdrop';
    if (!style || (isBackdrop ? !/absolute|fixed/.test(style.position) : /^(none|normal|)$/.test(style.content ?? '')))
      return;
    if (style.display === 'none' || style.visibility !== 'visible') return;
    const [isFixed, isApart] = [style.position === 'fixed', /absolute|fixed/.test(style.position)];
    const z = isBackdrop ? Number.MAX_VALUE : parseInt(style.zIndex, 10) || 0;
    const order = (): number[] => outer.stack.concat(isApart ? [z, ++this.serial] : outer.layer, ++this.serial);
    const clip = isFixed ? this.screen : isApart ? outer.outerClip : outer.clip;
    const opacity = outer.opacity * parseFloat(style.opacity);
    // Only one that is taken out of the flow can lie over something.
    const box = isApart ? partBox(style, isFixed ? undefined : outer.origin) : undefined;
    if (box) this.addPicture(element, style, clip, opacity, order, box);
    const text = isBackdrop || opacity < 0.01 ? '' : generatedText(element, style);
    if (!text) return;
    const paint = { element, box: overlap(box ?? element.getBoundingClientRect(), clip), order: order() };
    this.addAside(paint, style, text, name === '::before' ? 'before' : 'after');
  }

  private visit(element: Element, outer: Context): void {
    const style = styleOf(element);
    const opacity = outer.opacity * parseFloat(style?.opacity ?? '0');
    if (!style || style.display === 'none' || opacity < 0.01 || isOwn(element)) return;
    if (isWipedOut(element, style)) return;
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

    const alpha = isShown && !isPage && !isCut(style) ? opacity * alphaOf(style.backgroundColor) : 0;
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

    this.hasHollow ||= isHollow(element);
    if (isShown && !isPage) this.addPicture(element, style, own, opacity, order);
    if (isShown && holdsDocument(element)) {
      const box = overlap(element.getBoundingClientRect(), own);
      if (Math.min(box.right - box.left, box.bottom - box.top) >= SPECK)
        this.frames.push({ element, box, order: order() });
    }
    const field = fieldText(element, style);
    if (field && isShown) {
      const paint = { element, box: overlap(element.getBoundingClientRect(), own), order: order() };
      this.addAside(paint, field.style, field.text, 'field');
    }
    // What a field holds is not drawn as it stands in the page.
    if (field) return;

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
      if (!box || !hasArea(box) || areaOf(box) <= SPECK || isInkless(element, style)) return;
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
