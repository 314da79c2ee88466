// What a person can see on the screen, from the surveys of the page and its scene.
import type { Shows } from './api.ts';
import { canvasRoot, sceneCanvas } from './canvas.ts';
import { all, contains } from './elements.ts';
import type { Line, Paint } from './paint/boxes.ts';
import type { Survey } from './paint/survey.ts';
import { pictures } from './picture-reader.ts';
import { styleOf } from './visibility.ts';

export interface Sight {
  surveys: Survey[];
  /** That of the scene. */
  canvas?: Element | undefined;
  showsInPage(paint: Paint): Shows;
  boxInPage?(paint: Paint): Rect;
}

/** The page and a canvas framework's scene, each of which can cover the other. */
export function sightOf(asked: Element[] = []): Sight {
  const [root, canvas] = [canvasRoot(), sceneCanvas()];
  // An SVG file in a frame has no body.
  const top = document.body ?? (window.parent === window ? undefined : document.documentElement);
  const page = top && new pictures.Survey(top, canvas ? asked.concat(canvas) : asked, canvas);
  const scene = root && new pictures.Survey(root, asked);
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
    canvas,
    boxInPage: ({ element, box }) => (element.ownerDocument === root.ownerDocument ? inPage(box) : box),
    showsInPage: ({ element, box }) =>
      element.ownerDocument !== root.ownerDocument || page.shows({ ...paint, box: inPage(box) }),
  };
}

export const both = (one: Shows, other: Shows): Shows => (one === false || other === false ? false : one && other);

/** In a scene, the child of a text is the picture of its letters. */
export const lineShows = (line: Line, survey: Survey, { showsInPage }: Sight): Shows =>
  both(survey.shows(line, !!line.element.ownerDocument.body), showsInPage(line));

/** Those that show, or may. */
export function seenLines(survey: Survey, sight: Sight): (Line & { shows: true | null })[] {
  const seen: ReturnType<typeof seenLines> = [];
  let hasLast = false;
  survey.lines.forEach((line, at, list) => {
    // A marquee shows its text twice.
    const before = list[at - 1];
    const isTwin = before?.text === line.text && !before.aside && contains(before.element, line.element);
    const shows = !isTwin && both(lineShows(line, survey, sight), !survey.blendsIn(line) || null);
    if (shows !== false) seen.push({ ...line, shows, isGlued: line.isGlued && hasLast });
    hasLast = shows !== false;
  });
  return seen;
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

/** What lies behind all that the page paints. Any element that holds nothing that is painted will do. */
export const behind = (box: Rect): Paint => ({
  element: all('head')[0] ?? document.documentElement,
  box,
  order: [-Number.MAX_VALUE],
});

/** Whether the page leaves open what the TV shows behind it. */
export function showsBehindPage(): Shows {
  const [survey] = sightOf().surveys;
  return !survey || survey.shows(behind(survey.screen));
}
