import type { PageModules } from '../api.ts';
import { bearings } from '../bearings.ts';
import { adoptFramework, wantsFramework } from '../canvas.ts';
import { entryOf } from '../entry.ts';
import { findFocus, stopWatching } from '../focus.ts';
import { endLoan, lendHelpers } from '../helpers.ts';
import { expectKey, sendKey, stopExpecting } from '../keys.ts';
import { menu } from '../menu.ts';
import { refState, releaseRefs } from '../refs.ts';
import { DOCUMENT, forgetPrevious, sample } from '../sample.ts';
import { count, findText, hasScene, screen } from '../screen.ts';
import { focusShows, observe } from '../sight.ts';
import { snapshot } from '../snapshot.ts';
import { pictureReader } from '../survey.ts';

export default {
  ...pictureReader,
  about: () => ({
    url: window.location.href,
    title: document.title,
    userAgent: window.navigator.userAgent,
    isLoaded: document.readyState === 'complete',
    document: DOCUMENT,
    ageMs: window.performance?.now ? Math.round(window.performance.now()) : null,
  }),
  sample,
  focusShows(markup) {
    const { element } = findFocus(markup);
    return !element || focusShows(element);
  },
  bearings,
  observe,
  entry: entryOf,
  wantsObjects: wantsFramework,
  adopt: adoptFramework,
  screen,
  menu,
  count,
  hasScene,
  findText,
  snapshot,
  refState,
  releaseRefs,
  expectKey,
  sendKey,
  lendHelpers,
  endLoan,
  stopExpecting() {
    stopExpecting();
    forgetPrevious();
  },
  dispose() {
    this.stopExpecting();
    stopWatching();
    releaseRefs();
  },
} satisfies PageModules['app'];
