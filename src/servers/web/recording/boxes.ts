// A box or a text that no page shows again can still be checked in the request that carried it.
import type { Description } from '../../../browser/describe.ts';
import { headerValue, postDataProblem, type Request } from '../../../browser/network/request.ts';
import { idsIn } from '../../../cases/recording/lasting.ts';
import { formEncoded } from '../../../cases/recording/own-values.ts';
import { wordsOf } from '../../../core/text.ts';

const FILLER = /^(is|has|the|an?|to|of|my|this|make|enabled?|checkbox|input)$/;

/** What the body holds if the box is as it was saved, or with `absent`, what it must not hold. */
export interface Carried {
  bodyContains: string;
  absent?: true;
}

function inJson(body: string, { name, attributes }: Description, checked: boolean, isOwn: boolean): string | undefined {
  const words = wordsOf(`${attributes.name ?? ''} ${attributes.id ?? ''} ${name}`);
  const flags = [...body.matchAll(/"([\w.-]+)"\s*:\s*(true|false)\b/g)];
  const named = flags.filter(([, key = '']) => {
    const telling = wordsOf(key).filter((word) => !FILLER.test(word));
    return telling.length > 0 && telling.every((word) => words.includes(word));
  });
  // A box that saves itself needs no name to be found among one flag.
  const [flag, second] = named.length === 0 && isOwn ? flags : named;
  return flag && !second && flag[2] === String(checked) ? flag[0] : undefined;
}

/** `isOwn`: ticking the box has sent the request. Undefined if the body does not tell for certain. */
export function carriedBy(request: Request, box: Description, checked: boolean, isOwn: boolean): Carried | undefined {
  if (!request.postData || postDataProblem(request)) return undefined;
  const body = String(request.postData);
  const type = headerValue(request.headers, 'content-type') ?? '';
  if (!/form/.test(type)) {
    const bodyContains = inJson(body, box, checked, isOwn);
    return bodyContains ? { bodyContains } : undefined;
  }
  const { name, value = 'on' } = box.attributes;
  // A box's own number is 1, or 0 for its opposite. Any other may be an id.
  if (!name || idsIn(value).length > 0 || Number(value) > 1) return undefined;
  const pair = /multipart/.test(type)
    ? `name="${name}"\r\n\r\n${value}\r\n`
    : String(new URLSearchParams([[name, value]]));
  if (checked) return body.includes(pair) ? { bodyContains: pair } : undefined;
  // A form leaves out a box that is not ticked.
  return body.includes(pair) ? undefined : { bodyContains: pair, absent: true };
}

/** A typed text as the body spells it, if it is there. */
export function spellingIn(request: Request, text: string): string | undefined {
  if (!request.postData || postDataProblem(request)) return undefined;
  return [text, encodeURIComponent(text), formEncoded(text)].find((one) => request.postData?.includes(one));
}
