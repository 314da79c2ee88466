// A form may be sent only to get a file, or to be drawn again, as for a preview or for fields that depend on a choice.
// That saves nothing.
import type { Sight } from '../surface.ts';
import type { Trial, Write } from './trial.ts';

function fieldsOf({ request: { body } }: Write): string[] {
  const parts = [...body.matchAll(/^content-disposition: form-data; name="([^"]+)"/gim)].map(([, name = '']) => name);
  const isEncoded = /^[\w%.+*-]+=\S*$/.test(body);
  return [...new Set(isEncoded ? new URLSearchParams(body).keys() : parts)];
}

const isMost = (fields: readonly string[], holds: (name: string) => boolean): boolean =>
  fields.filter(holds).length > Math.max(1, fields.length / 2);

export const isDownload = ({ answer }: Write): boolean =>
  (answer?.headers ?? []).some(({ name, value }) => /^content-disposition$/i.test(name) && /^attachment/i.test(value));

/** Its answer is the same form with no word of success, and the next write sends that form on by another way. */
export function isRedraw(write: Write, { writes, sights }: Trial): boolean {
  const { answer, request, step } = write;
  const fields = fieldsOf(write);
  const drawn = String(answer?.body);
  const isDrawn = (name: string): boolean =>
    [`name="${name}"`, `name=\\"${name}\\"`].some((one) => drawn.includes(one));
  if (answer?.status !== 200 || !isMost(fields, isDrawn)) return false;
  const isSame = (other: Write): boolean =>
    other.request.url === request.url && fieldsOf(other).join() === fields.join();
  const next = writes.slice(writes.indexOf(write) + 1).find((other) => !isSame(other));
  if (!next || !isMost(fields, (name) => fieldsOf(next).includes(name))) return false;
  const noticesOf = (entry: [number, Sight] | undefined): string[] =>
    entry?.[1].blocks.flatMap(({ kind, text }) => (kind === 'notice' ? text : [])) ?? [];
  const old = noticesOf([...sights].findLast(([index]) => index < step));
  return noticesOf([...sights].find(([index]) => index >= step)).every((text) => old.includes(text));
}
