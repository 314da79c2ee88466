// The texts that a person can see, each with the part that it plays on the screen.
import type { Block, Observation } from '../../../cases/recording/observation.ts';
import type { Markup, Shows } from './api.ts';
import { ancestorsOf, areAlike, matches, tagOf } from './elements.ts';
import { findFocus } from './focus.ts';
import { isAbove, OPAQUE } from './paint/boxes.ts';
import type { Survey } from './paint/survey.ts';
import { type Sight, seenLines, sightOf } from './sight.ts';
import { cut } from './text-match.ts';

const MOST_BLOCKS = 300;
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

function blocksOf(survey: Survey, markup: Markup, sight: Sight): { block: Block; shows: Shows; isGlued: boolean }[] {
  const lines = seenLines(survey, sight).filter(({ aside }) => !aside);
  const backdrop = survey.covers
    .filter((cover) => cover.isWholeScreen && cover.alpha < OPAQUE && lines.some((line) => isAbove(cover, line)))
    .pop();
  const front = lines.filter((line) => !backdrop || isAbove(line, backdrop));
  const sizes = front.map(({ size }) => size).sort((one, other) => other - one);
  const isTitleSize = (size: number): boolean =>
    size === sizes[0] && size > (sizes[1] ?? size) && size >= 1.25 * (sizes[Math.floor(sizes.length / 2)] ?? size);
  const focused = findFocus(markup).element;
  const item = focused && [focused].concat(ancestorsOf(focused)).reverse();
  return lines.map((line) => {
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
    return { block, shows: line.shows, isGlued: line.isGlued };
  });
}

/** All of it, however much, with what lies under a cover that may or may not hide it. */
export function blocksOnScreen(markup: Markup, sight = sightOf()): ReturnType<typeof blocksOf> {
  return sight.surveys.map((survey) => blocksOf(survey, markup, sight)).reduce((some, more) => some.concat(more), []);
}

export function observe(markup: Markup, sight?: Sight): Observation {
  const blocks = blocksOnScreen(markup, sight)
    .filter(({ shows }) => shows)
    .map(({ block }) => block)
    .slice(0, MOST_BLOCKS);
  for (const block of blocks) {
    block.isWhole = block.text.length <= 300;
    block.text = cut(block.text, 300);
  }
  return { text: blocks.map(({ text }) => text).join(' '), blocks };
}
