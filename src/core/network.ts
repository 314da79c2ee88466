/** An address for a message, without the parts that often hold a secret. */
export function showUrl(url: string | URL): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname;
}

export function isHeaderName(name: string): boolean {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(name);
}

/** A TCP port as a person typed it. Undefined if it is none. */
export function portIn(text: string): number | undefined {
  return /^\d{1,5}$/.test(text) && Number(text) <= 65535 ? Number(text) : undefined;
}
