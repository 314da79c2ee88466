import { getNextFocus } from '@bbc/tv-lrud-spatial';
import { drawGrid, select } from './grid.js';

// Nothing here handles ENTER: a button is clicked by the key's default action.
drawGrid('section', 'button')['Film 1'].focus();
window.addEventListener('click', ({ target }) => select(target.textContent));
window.addEventListener('keydown', (event) => {
  if (event.keyCode >= 37 && event.keyCode <= 40) getNextFocus(event.target, event.keyCode)?.focus();
});
