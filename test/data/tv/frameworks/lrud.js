import { Lrud } from 'lrud';
import { drawGrid, ROWS, select } from './grid.js';

// This library leaves the mark to the app, and this app uses one that no list of usual marks has.
const tiles = drawGrid('div', 'div');
const tree = new Lrud().registerNode('root', { orientation: 'vertical', isIndexAlign: true });
ROWS.forEach((names, row) => {
  tree.registerNode(`row${row}`, { parent: 'root', orientation: 'horizontal' });
  for (const name of names) tree.registerNode(name, { parent: `row${row}`, isFocusable: true, selectAction: name });
});
tree.on('focus', ({ id }) => tiles[id].classList.add('lit'));
tree.on('blur', ({ id }) => tiles[id]?.classList.remove('lit'));
tree.on('select', ({ id }) => select(id));
tree.assignFocus('Film 1');
window.addEventListener('keydown', (event) => tree.handleKeyEvent(event));
