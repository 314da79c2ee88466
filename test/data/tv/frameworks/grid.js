// Three rows of tiles. Selecting one adds its name to window.selected, by which the tests judge.
export const ROWS = ['Film', 'Show', 'Live'].map((kind) => Array.from({ length: 14 }, (_, at) => `${kind} ${at + 1}`));

window.selected = [];

export function select(name) {
  window.selected.push(name);
  document.title = name;
}

/** Returns the tiles by name. */
export function drawGrid(rowTag, tileTag) {
  const tiles = {};
  for (const names of ROWS) {
    const row = document.getElementById('app').appendChild(document.createElement(rowTag));
    for (const name of names) {
      tiles[name] = row.appendChild(Object.assign(document.createElement(tileTag), { className: 'tile', textContent: name }));
    }
  }
  return tiles;
}
