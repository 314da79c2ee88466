// The addresses that players were given. A TV's own player fetches them outside the page, where no inspector hears it.
import type { Source } from './api.ts';
import { all } from './elements.ts';

const MOST_KEPT = 100;
const EVENTS = ['keydown', 'load', 'loadstart'];

/** An entry with no `endedAt` is still in use. */
let sources: (Omit<Source, 'agoMs'> & { endedAt?: number })[] = [];
let restores: (() => void)[] = [];

function begin(kind: Source['kind'], url: string): void {
  if (!sources.some((one) => !one.endedAt && one.kind === kind && one.url === url))
    sources = sources.slice(1 - MOST_KEPT).concat({ kind, url });
}

function end(isOver: (source: Omit<Source, 'agoMs'>) => boolean): void {
  for (const source of sources) if (isOver(source)) source.endedAt ??= Date.now();
}

const endAvPlay = (): void => end(({ kind }) => kind !== 'element');

/** AVPlay cannot be asked what it has opened, so its calls are noted. */
function listenTo(player: Record<string, unknown>, method: string, note: (args: unknown[]) => void): void {
  const original = player[method];
  if (typeof original !== 'function') return;
  const noting = (...args: unknown[]): unknown => {
    note(args);
    return original.apply(player, args);
  };
  player[method] = noting;
  restores.push(() => {
    if (player[method] === noting) player[method] = original;
  });
}

function look(): void {
  const player = window.webapis?.avplay;
  if (player && restores.length === 0) {
    const methods = player as unknown as Record<string, unknown>;
    listenTo(methods, 'open', (args) => begin('avplay', String(args[0])));
    listenTo(methods, 'close', endAvPlay);
    listenTo(methods, 'setDrm', (args) => {
      const settings = args.join(' ').replace(/\\\//g, '/');
      begin('licence', /"LicenseServer"\s*:\s*"([^"]*)/.exec(settings)?.[1] ?? '');
    });
  }
  let state: string | undefined;
  try {
    state = player?.getState();
  } catch {
    // The app lacks the privilege, and so cannot play.
  }
  if (!state || state === 'NONE') endAvPlay();
  else if (!sources.some(({ kind, endedAt }) => kind === 'avplay' && !endedAt)) begin('avplay', '');
  const urls = (all('video, audio') as VideoElement[]).map(({ currentSrc }) => currentSrc);
  end(({ kind, url }) => kind === 'element' && urls.indexOf(url) < 0);
  for (const url of urls) if (/^https?:/.test(url)) begin('element', url);
}

function onEvent({ type, target, keyCode = 0 }: Event): void {
  // Each picture has a `load` of its own.
  if (type === 'load' ? target === document : keyCode < 37 || keyCode > 40) look();
}

export function watchSources(): void {
  for (const type of EVENTS) window.addEventListener(type, onEvent, true);
  look();
}

export function stopWatchingSources(): void {
  for (const type of EVENTS) window.removeEventListener(type, onEvent, true);
  for (const restore of restores) restore();
  [sources, restores] = [[], []];
}

export function playerSources(): Source[] {
  watchSources();
  return sources.map(({ kind, url, endedAt }) => ({ kind, url, agoMs: endedAt ? Date.now() - endedAt : 0 }));
}
