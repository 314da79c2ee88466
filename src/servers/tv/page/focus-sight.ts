// Whether a person can see what has the focus.
import type { Shows } from './api.ts';
import { canvasFocus, largeCanvases } from './canvas.ts';
import { all, tagOf } from './elements.ts';
import { areaOf, type Cover, isAbove, type Paint, SPECK } from './paint/boxes.ts';
import type { Survey } from './paint/survey.ts';
import { pictures } from './picture-reader.ts';
import { behind, both, lineShows, type Sight, showing, sightOf } from './sight.ts';
import { namesOf } from './text.ts';
import { squeeze } from './text-match.ts';
import { isVisible } from './visibility.ts';

/** What lies on the focused item and is at most this many times as large is its poster, preview or larger self. */
const OWN_COVER = 3;

const any = (all: Shows[]): Shows => all.some(Boolean) || (all.indexOf(null) < 0 ? false : null);

/** For each line of these surveys that says one of the names, whether it shows. */
function twinsIn(surveys: Survey[], names: string[], sight: Sight): Shows[] {
  const twinsOf = (survey: Survey): Shows[] =>
    survey.lines.filter(({ text }) => names.indexOf(text) >= 0).map((line) => lineShows(line, survey, sight));
  return surveys.reduce((found: Shows[], survey) => found.concat(twinsOf(survey)), []);
}

/** Whether the scene of a known framework has the same focus, and shows it. */
function sceneShows(element: Element, names: string[]): boolean {
  const drawn = canvasFocus();
  const isSame = !!drawn && drawn !== element && namesOf(drawn).some((name) => name && names.indexOf(name) >= 0);
  return isSame && !!focusShows(drawn);
}

/** The app draws the focus elsewhere. It shows if its words do, or a picture that has them as its label. */
function proxyShows(element: Element, paint: Paint | undefined, sight: Sight): Shows {
  const names = namesOf(element).filter(Boolean);
  const isTwin = (one: Element): boolean =>
    one !== element && names.indexOf(squeeze(one.getAttribute('aria-label') ?? one.getAttribute('alt') ?? '')) >= 0;
  const labelled = all('[aria-label], [alt]').filter((one) => isTwin(one) && isVisible(one));
  const twins = twinsIn(sight.surveys, names, sight).concat(showing(labelled));
  if (sceneShows(element, names)) return true;
  if (twins.length > 0 || !element.ownerDocument.body) return twins.length === 0 || any(twins);
  // With nothing to go by, what fills the screen may be the app or its error.
  const page = sight.surveys[0] as Survey;
  const isVeil = (cover: Cover): boolean =>
    2 * areaOf(cover.box) >= areaOf(page.screen) &&
    (tagOf(cover.element) === 'CANVAS' || (!!paint && isAbove(cover, paint))) &&
    !page.shows(behind(cover.box), false, (one) => one === cover);
  return !page.covers.some(isVeil) || null;
}

/** Whether a person can see the focused element, or what it stands for. */
export function focusShows(element: Element, given?: Sight): Shows {
  const { body, defaultView } = element.ownerDocument;
  const frame = defaultView.frameElement;
  const sight = frame
    ? { surveys: [new pictures.Survey(body as Element, [element])], showsInPage: () => showing([frame])[0] as Shows }
    : (given ?? sightOf([element]));
  const { surveys } = sight;
  const survey = surveys[body ? 0 : surveys.length - 1] as Survey;
  const paint = survey.paints.filter((one) => one.element === element)[0];
  const box = paint?.box;
  const isProxy =
    !paint ||
    !box ||
    Math.min(box.right - box.left, box.bottom - box.top) < SPECK ||
    (!!body && paint.order.some((step) => step < 0));
  if (isProxy) return proxyShows(element, paint, sight);
  const largestOwn = Math.min(OWN_COVER * areaOf(box), (areaOf(box) + areaOf(survey.screen)) / 2);
  const counts = (cover: Cover): boolean => areaOf(cover.box) >= largestOwn;
  const shows = both(survey.shows(paint, false, counts), sight.showsInPage(paint));
  if (shows || !body) return shows;
  // An app that draws on a canvas can keep its focus on elements beneath that.
  const names = namesOf(element);
  return twinsIn(surveys.slice(1), names, sight).some(Boolean) || sceneShows(element, names) || shows;
}

/** For a focus that only `focusExpression` knows. It shows if its words do, or the canvas that the app draws on. */
export function toldFocusShows(text: string): Shows {
  const canvases = largeCanvases().filter(isVisible);
  const sight = sightOf(canvases);
  const signs = twinsIn(sight.surveys, [text], sight).concat(showing(canvases, sight));
  return signs.length === 0 || any(signs);
}
