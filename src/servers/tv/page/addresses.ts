/** A `data:` URL can be longer than a message to an old engine. */
export function keyOf(url: string): string {
  let hash = 0;
  for (let at = 300; at < url.length; at++) hash = (31 * hash + url.charCodeAt(at)) | 0;
  return `${url.slice(0, 300)} ${hash}`;
}

/** The app holds the bytes itself, and may have drawn them. */
export const isMade = (url: string): boolean => /^(data|blob):/i.test(url);
