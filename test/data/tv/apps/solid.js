// SolidTV, drawn on a canvas: rails, and a line that says what was opened.
import { CanvasCoreRenderer, CanvasTextRenderer } from '@lightningjs/renderer/canvas';
import { Config, createElement, createRenderer, insert, spread } from '@lightningtv/solid';
import { useFocusManager } from '@lightningtv/solid/primitives';
import { createSignal } from 'solid-js';
import * as shop from './shop.js';

function node(kind, props, children) {
  const made = createElement(kind);
  spread(made, props, true);
  if (children) insert(made, children);
  return made;
}

Config.fontSettings = { fontFamily: 'sans-serif', fontSize: 20, color: 0xffffffff };
const { render } = createRenderer({
  ...{ appWidth: 1280, appHeight: 720, numImageWorkers: Number(shop.flags.look === 'scrim') },
  ...{ renderEngine: CanvasCoreRenderer, fontEngines: [CanvasTextRenderer] },
});

shop.loadFilms().then((films) =>
  render(() => {
    useFocusManager();
    const [message, setMessage] = createSignal('Choose a film');
    const style = { width: 200, height: 150, color: 0x333333ff, $focus: { color: 0xcc5500ff } };
    const [place, setPlace] = createSignal([0, 0]);
    const tile = (film, at) =>
      node('view', { style, x: 220 * at, forwardStates: true, announce: [film.title, 'button'], onEnter: () => setMessage(`Opened ${shop.opened(films, film).title}`) }, [
        node('view', { width: 20, height: 20, color: 0x777777ff }),
        shop.flags.look === 'posters'
          ? node('view', { width: 100, height: 140, src: '/poster.svg' })
          : node('text', { x: 10, y: 110 }, film.title),
      ]);
    const tiles = shop.railsOf(films).map((rail) => rail.films.map(tile));
    const move = (down, right) => () => {
      const [row, column] = [place()[0] + down, place()[1] + right];
      if (tiles[row]?.[column]) tiles[setPlace([row, column])[0]][column].setFocus();
    };
    const keys = { onUp: move(-1, 0), onDown: move(1, 0), onLeft: move(0, -1), onRight: move(0, 1) };
    const shifted = {
      get x() { return -220 * Math.max(0, place()[1] - 3); },
      get y() { return 80 - 170 * Math.max(0, place()[0] - 2); },
    };
    const rails = node('view', shifted, tiles.map((own, at) => node('view', { y: 170 * at, height: 150 }, own)));
    setTimeout(() => tiles[0][0].setFocus());
    const scrim = shop.flags.look === 'scrim' ? [node('view', { width: 1280, height: 720, src: '/scrim.png' })] : [];
    return node('view', { width: 1280, height: 720, color: 0x111111ff, ...keys }, [rails, node('text', { x: 10, y: 20, fontSize: 36 }, message), ...scrim]);
  }),
);
