// A closed shadow root keeps its content from every script of the page. The inspector's own search goes into it.
import { asObject, type JsonObject } from '../../../core/objects.ts';
import type { Send } from './frames.ts';

const GROUP = 'closed-roots';

/** The text that is drawn in the closed root around a node, if there is one. */
const DRAWN_TEXT = `function () {
  function above(node) { return node.parentNode || node.host; }
  function drawn(node) {
    if (node.nodeType === 1) {
      var style = getComputedStyle(node);
      if (style.display === 'none' || style.opacity === '0') return '';
      if (node.tagName === 'INPUT') return node.type === 'password' ? '' : ' ' + (node.value || node.placeholder) + ' ';
    }
    if (node.nodeType !== 3) return [].map.call((node.shadowRoot || node).childNodes, drawn).join('');
    var range = document.createRange();
    range.selectNodeContents(node);
    var holder = node.parentElement || node.parentNode.host;
    return range.getClientRects().length && getComputedStyle(holder).visibility === 'visible' ? node.data : ' ';
  }
  for (var root = this; root && root.mode !== 'closed'; ) root = above(root);
  return root ? drawn(root) : '';
}`;

async function drawnAround(send: Send, nodeId: unknown): Promise<string> {
  const { objectId } = asObject((await send('DOM.resolveNode', { nodeId, objectGroup: GROUP })).object);
  const call = { objectId, functionDeclaration: DRAWN_TEXT, returnByValue: true };
  return String(asObject((await send('Runtime.callFunctionOn', call)).result).value);
}

/** The drawn texts of the closed roots that hold `word`. One search at a time, since each renumbers the nodes. */
export async function textsInClosedRoots(send: Send, word: string): Promise<string[]> {
  await send('DOM.getDocument', { depth: 0 });
  try {
    const { searchId, resultCount } = await send('DOM.performSearch', { query: word });
    const found: JsonObject = resultCount
      ? await send('DOM.getSearchResults', { searchId, fromIndex: 0, toIndex: resultCount })
      : {};
    await send('DOM.discardSearchResults', { searchId });
    return await Promise.all([found.nodeIds ?? []].flat().map((nodeId) => drawnAround(send, nodeId)));
  } finally {
    // Else the engine would keep those nodes, and tell of each change to them.
    await Promise.allSettled([send('Runtime.releaseObjectGroup', { objectGroup: GROUP }), send('DOM.disable')]);
  }
}
