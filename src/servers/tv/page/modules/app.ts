import type { PageModules } from '../api.ts';
import { bearings } from '../bearings.ts';
import { observe } from '../blocks.ts';
import { adoptFramework, wantsFramework } from '../canvas.ts';
import { entryOf } from '../entry.ts';
import { findFocus, stopWatching } from '../focus.ts';
import { focusShows, toldFocusShows } from '../focus-sight.ts';
import { endLoan, lendHelpers } from '../helpers.ts';
import { expectKey, sendKey, stopExpecting } from '../keys.ts';
import { menu } from '../menu.ts';
import { pictureReader } from '../picture-reader.ts';
import { refState, releaseRefs } from '../refs.ts';
import { DOCUMENT, forgetPrevious, sample } from '../sample.ts';
import { count, hasScene, screen, someTexts } from '../screen.ts';
import { snapshot } from '../snapshot.ts';
import { textReader } from '../texts.ts';

export default {
  ...pictureReader,
  ...textReader,
  about: () => ({
    url: window.location.href,
    title: document.title,
    userAgent: window.navigator.userAgent,
    isLoaded: document.readyState === 'complete',
    document: DOCUMENT,
    ageMs: window.performance?.now ? Math.round(window.performance.now()) : null,
  }),
  sample,
  focusShows(markup, told) {
    if (typeof told === 'string') return toldFocusShows(told);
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
  someTexts,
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
