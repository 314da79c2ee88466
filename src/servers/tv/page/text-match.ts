// Used by the page and by the host.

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

export function cut(text: string, max: number): string {
  return text.length <= max ? text : `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}
