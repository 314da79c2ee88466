import type { DomWindow } from './dom.ts';

/** Runs in the page. Resolves once no element has come or gone for a moment. */
export function waitForQuiet(): Promise<void> {
  const { document, MutationObserver } = globalThis as unknown as DomWindow;
  return new Promise((resolve) => {
    let timer = setTimeout(resolve, 300);
    new MutationObserver(() => {
      clearTimeout(timer);
      timer = setTimeout(resolve, 300);
    }).observe(document, { childList: true, subtree: true });
  });
}
