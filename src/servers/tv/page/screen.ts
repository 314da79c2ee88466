import type { Count, Markup, Popup, Screen, Target, Text } from './api.ts';
import { blocksOnScreen } from './blocks.ts';
import { all, classesOf, contains, hasTestid, isOwn, tagOf } from './elements.ts';
import { USUAL_MARKS } from './marks.ts';
import { showing } from './sight.ts';
import { textOf } from './text.ts';
import { cut, textMatches } from './text-match.ts';
import { isVisible } from './visibility.ts';

const MOST_LISTED = 10;

export function sceneName(scene: Element, markup: Markup): string {
  const strip = new RegExp(`^(?:${markup.strip ?? ''})$`);
  const marks = markup.focus.concat(USUAL_MARKS, markup.scene.split(/\s*,\s*/));
  const classes = classesOf(scene).filter((name) => !strip.test(name) && marks.indexOf(`.${name}`) < 0);
  return (
    scene.getAttribute('data-scene') || classes.join(' ') || scene.getAttribute('id') || classesOf(scene).join(' ')
  );
}

export function scenesOf(markup: Markup): Element[] {
  return all(markup.scene).filter(isVisible);
}

export function hasScene(markup: Markup, name: string): boolean {
  const names = (scene: Element): string =>
    [sceneName(scene, markup), scene.getAttribute('class'), scene.getAttribute('id')].join('\n');
  const named = scenesOf(markup).filter((scene) => textMatches(names(scene), name));
  return showing(named).some(Boolean);
}

export function shownPopups(markup: Markup): Element[] {
  const shown = all(markup.popup.join(',')).filter((one) => !/^(BODY|HTML)$/.test(tagOf(one)) && isVisible(one));
  return shown
    .filter((popup) => !shown.some((other) => other !== popup && contains(other, popup)))
    .slice(0, MOST_LISTED);
}

function popupsOf(markup: Markup): Popup[] {
  return shownPopups(markup).map((popup) => ({
    text: cut(textOf(popup), 200),
    className: cut(classesOf(popup).join(' '), 200),
  }));
}

export function screen(markup: Markup): Screen {
  const counts: Screen['counts'] = {
    elements: all('*').filter((one) => !isOwn(one)).length,
    videos: all('video').length,
  };
  if (markup.tile) counts.tiles = all(markup.tile).length;
  if (markup.menu) counts.menuItems = all(markup.menu.item).length;
  return {
    url: cut(window.location.href, 500),
    title: cut(document.title, 200),
    scenes: scenesOf(markup)
      .slice(0, MOST_LISTED)
      .map((scene) => cut(sceneName(scene, markup), 200)),
    popups: popupsOf(markup),
    counts,
  };
}

/** What a cover hides does not show, and is not gone either. */
export function count({ selector, testid, text }: Target, withCovered = false): Count {
  const inDom = all(selector ?? '[data-testid], [data-export-id]').filter(
    (one) => testid === undefined || hasTestid(one, testid),
  );
  const drawn = inDom.filter(isVisible);
  const shows = withCovered ? drawn.map(() => true) : showing(drawn);
  const shown = drawn.filter((_one, at) => shows[at]);
  return {
    visible: shown.filter((one) => text === undefined || textMatches(textOf(one), text)).length,
    unsure: shows.filter((one) => one === null).length || undefined,
    inDom: inDom.length,
    texts: shown.slice(0, 5).map((one) => cut(textOf(one), 60)),
  };
}

/** The headings, or else the texts that are not on the focused item, nor on one like it. */
export function someTexts(markup: Markup, kind: 'headings' | 'elsewhere'): Text[] {
  return blocksOnScreen(markup)
    .filter(({ block }) => (kind === 'headings' ? block.isHeading : block.isOnItem === false))
    .map(({ block, shows, isGlued }) => ({ text: block.text, shows, isGlued }));
}
