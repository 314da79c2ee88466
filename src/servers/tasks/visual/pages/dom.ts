// As much of the DOM as in-page.ts uses. TypeScript's own types for it would be visible to all of the program.
export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

interface Scrollable {
  scrollTo(options: { left?: number | undefined; top?: number | undefined; behavior: 'instant' }): void;
}

export interface DomElement extends Scrollable {
  id: string;
  localName: string;
  classList: Iterable<string>;
  textContent: string | null;
  /** Only HTML elements have it. */
  innerText?: string;
  scrollWidth: number;
  scrollHeight: number;
  setAttribute(name: string, value: string): void;
  checkVisibility(options: { visibilityProperty: boolean }): boolean;
  getBoundingClientRect(): Box;
}

interface Video {
  paused: boolean;
  currentTime: number;
  pause(): void;
}

interface Svg {
  animationsPaused(): boolean;
  pauseAnimations(): void;
  setCurrentTime(seconds: number): void;
}

export type StartTimer = (handler: unknown, delay?: number, ...args: unknown[]) => number;

export interface DomWindow extends Scrollable {
  scrollX: number;
  scrollY: number;
  innerHeight: number;
  setTimeout: StartTimer;
  setInterval: StartTimer;
  clearTimeout(id: number): void;
  requestAnimationFrame(callback: (time: number) => void): number;
  document: {
    documentElement: DomElement;
    body: DomElement | null;
    querySelectorAll(selector: 'video'): Iterable<Video>;
    querySelectorAll(selector: 'svg'): Iterable<Svg>;
    querySelectorAll(selector: string): Iterable<DomElement>;
  };
}
