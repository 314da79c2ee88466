/** The `warning` of an answer: those of `parts` that apply, as one text. */
export function warningOf(...parts: (string | false | undefined)[]): string | undefined {
  return [...new Set(parts.filter(Boolean))].join(' ') || undefined;
}
