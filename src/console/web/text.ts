// Logged text may hold characters that show as nothing, or that turn the text after them around, ours included.
import { options, type VNode } from 'preact';

const HIDDEN = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

function escaped(character: string): string {
  const code = character.charCodeAt(0);
  if (character === '\r') return '\\r';
  return code < 256 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u${code.toString(16)}`;
}

export const visible = (text: string): string => text.replace(/\r+(?=\n|$)/g, '').replace(HIDDEN, escaped);

/** For every text that is drawn, so that no view can forget it. Values in links and filters stay as they are. */
export function showHiddenCharacters(): void {
  const next = options.vnode;
  options.vnode = (node) => {
    const drawn = node as VNode<unknown> & { props: unknown };
    if (typeof drawn.props === 'string') Object.assign(drawn, { props: visible(drawn.props) });
    next?.(node);
  };
}
