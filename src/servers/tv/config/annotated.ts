import * as z from 'zod';
import { didYouMean, quote } from '../../../core/text.ts';

const REMARK = /^(note|notes|comment|description|[_$/].*)$/;

/** An object in which people keep remarks of their own. Only a key that looks like a misspelt field is refused. */
export function annotated<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape> {
  const known = Object.keys(shape);
  return z.looseObject(shape).superRefine((value, context) => {
    for (const key of Object.keys(value).filter((name) => !known.includes(name) && !REMARK.test(name))) {
      const hint = didYouMean(key, known);
      if (hint) context.addIssue({ code: 'custom', path: [key], message: `unknown key ${quote(key)}.${hint}` });
    }
  }) as unknown as z.ZodObject<Shape>;
}
