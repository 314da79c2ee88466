// The elements of the last snapshot. They are let go after a while, or they would show as a leak in the app.
import { isAttached } from './elements.ts';

let held: Element[] = [];
let first = 0;
let timer = 0;

export function releaseRefs(): void {
  window.clearTimeout(timer);
  held = [];
}

export function startRefs(firstRef: number, lifeMs: number): void {
  releaseRefs();
  first = firstRef;
  timer = window.setTimeout(releaseRefs, lifeMs);
}

export function refFor(element: Element): string {
  if (held.indexOf(element) < 0) held.push(element);
  return `e${first + held.indexOf(element)}`;
}

export function nextRef(): number {
  return first + held.length;
}

export function elementOfRef(ref: number): Element | undefined {
  return held[ref - first];
}

export function refState(ref: number): 'live' | 'detached' | 'gone' {
  const element = elementOfRef(ref);
  if (!element) return 'gone';
  return isAttached(element) ? 'live' : 'detached';
}
