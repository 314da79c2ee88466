// What a person can see on the screen, from the surveys of the page, its scene and its frames.
import type { Block, Observation } from '../../../cases/recording/observation.ts';
import type { Markup } from './api.ts';
import { canvasRoot, sceneCanvas } from './canvas.ts';
import { all, ancestorsOf, areAlike, contains, matches, tagOf } from './elements.ts';
import { findFocus } from './focus.ts';
import {
  areaOf,
  type Cover,
  isAbove,
  type Line,
  OPAQUE,
  type Paint,
  pictures,
  type Shows,
  SPECK,
  Survey,
} from './survey.ts';
import { namesOf } from './text.ts';
import { cut } from './text-match.ts';
import { isVisible, styleOf } from './visibility.ts';
import { documentIn } from './windows.ts';

const MOST_BLOCKS = 300;
/** What lies on the focused item and is at most this many times as large is its poster, preview or larger self. */
const OWN_COVER = 3;
const NOTICE = /toast|snack|notif|alert|banner-message/i;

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
