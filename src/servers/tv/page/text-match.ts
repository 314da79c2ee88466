// Used by the page and by the host.

export const CLOCK = /\d+(:\d\d)+/g;

export function squeeze(text: string): string {
  return text
    .replace(/[\u200b\u00ad]/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}

/** Case-insensitive substring, but a number matches whole: "Item 1" is not in "Item 12" or "Item 1.5". */
export function textMatches(text: string, wanted: string, exact?: boolean): boolean {
  const whole = squeeze(text).toLowerCase();
  const part = squeeze(wanted).toLowerCase();
  if (exact || part === '') return whole === part;
  for (let at = whole.indexOf(part); at >= 0; at = whole.indexOf(part, at + 1)) {
    const end = at + part.length;
    const cutsBefore = /^\d/.test(part) && /\d[.,]?$/.test(whole.slice(Math.max(0, at - 2), at));
    const cutsAfter = /\d$/.test(part) && /^[.,]?\d/.test(whole.slice(end, end + 2));
    if (!cutsBefore && !cutsAfter) return true;
  }
  return false;
}

/** How well `wanted` names a control: 3 as its whole text, 2 as a whole line or label of it, 1 as a part, else 0. */
export function fitOf(names: string[], wanted: string): number {
  const whole = names.map((name) => textMatches(name, wanted, true)).indexOf(true);
  if (whole >= 0) return whole === 0 ? 3 : 2;
  // A letter or two are in nearly any title, so they must be a word.
  const isShort = squeeze(wanted).length < 3 && /^[a-z\u00c0-\u052f]+$/i.test(squeeze(wanted));
  const holds = (name: string): boolean =>
    isShort ? name.split(' ').some((word) => textMatches(word, wanted, true)) : textMatches(name, wanted);
  return Number(names.some(holds));
}

export function cut(text: string, max: number): string {
  return text.length <= max ? text : `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}
