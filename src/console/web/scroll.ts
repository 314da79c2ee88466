import { useEffect } from 'preact/hooks';

const RESTORE_MS = 20_000;
/** After these, the place is the user's. */
const INPUTS = ['wheel', 'keydown', 'pointerdown'];

/** A new view opens at its top, and Back returns to the place. The browser tries that before the rows have come. */
export function useScrollMemory(path: string): void {
  useEffect(() => {
    const remember = (): void => history.replaceState({ top: scrollY }, '');
    addEventListener('click', remember, true);
    return () => removeEventListener('click', remember, true);
  }, []);
  useEffect(() => {
    const top: number = history.state?.top ?? 0;
    const restore = (): void => {
      scrollTo(0, top);
      if (scrollY >= top - 1) growth.disconnect();
    };
    const growth = new ResizeObserver(restore);
    growth.observe(document.body);
    restore();
    const stop = (): void => {
      growth.disconnect();
      clearTimeout(timer);
      for (const input of INPUTS) removeEventListener(input, stop);
    };
    const timer = setTimeout(stop, RESTORE_MS);
    for (const input of INPUTS) addEventListener(input, stop);
    return stop;
  }, [path]);
}
