import lng from '@lightningjs/core';
import { ROWS, select } from './grid.js';

class Tile extends lng.Component {
  static _template() {
    return { rect: true, w: 60, h: 60, color: 0xff445566 };
  }

  _handleEnter() {
    select(this.title);
  }
}

const STEPS = { 37: [0, -1], 38: [-1, 0], 39: [0, 1], 40: [1, 0] };
let place = [0, 0];

class Grid extends lng.Application {
  _setup() {
    const row = (names, y) => ({ y: 70 * y, children: names.map((title, x) => ({ type: Tile, x: 70 * x, title })) });
    this.children = ROWS.map(row);
  }

  _handleKey({ keyCode }) {
    const next = place.map((at, axis) => at + (STEPS[keyCode]?.[axis] ?? 0));
    if (ROWS[next[0]]?.[next[1]]) place = next;
  }

  _getFocused() {
    return this.children[place[0]]?.children[place[1]] ?? this;
  }
}

window.grid = new Grid({ stage: { w: 1000, h: 220, canvas2d: true } });
document.getElementById('app').appendChild(window.grid.stage.getCanvas());
