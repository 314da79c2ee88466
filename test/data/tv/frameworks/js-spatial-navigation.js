import navigation from 'js-spatial-navigation';
import { drawGrid, select } from './grid.js';

drawGrid('div', 'div');
window.addEventListener('sn:enter-up', ({ target }) => select(target.textContent));
navigation.init();
navigation.add({ selector: '.tile' });
navigation.makeFocusable();
navigation.focus();
