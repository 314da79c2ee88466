// A page that saves without loading again often shows what was typed from its own memory, whatever the server did with it.
// So the page's own earlier questions are asked again, and the one whose answer now holds the value becomes a check.
import type { PageRequest } from '../../../browser/traffic.ts';
import { answerOf } from '../../../cases/answers.ts';
import { escapeReferences } from '../../../cases/references.ts';
import { isObject, type JsonObject } from '../../../core/objects.ts';
import type { OwnSteps } from './own-steps.ts';
import { DEEPEST, questionsAbout } from './questions.ts';

/** The way to the record that holds `name`, with those of its fields that are among `values`. */
function partWith(name: string, values: readonly string[], json: unknown, depth = 0): unknown {
  if (typeof json === 'string') return json === name ? escapeReferences(json) : undefined;
  if (depth > DEEPEST || !(Array.isArray(json) || isObject(json))) return undefined;
  for (const [field, inner] of Object.entries(json)) {
    const part = partWith(name, values, inner, depth + 1);
    if (part === undefined) continue;
    if (Array.isArray(json)) return { $contains: part };
    const beside = Object.entries(json).flatMap(([other, value]) =>
      inner === name && typeof value === 'string' && values.includes(value) ? [[other, escapeReferences(value)]] : [],
    );
    return { ...Object.fromEntries(beside), [field]: part };
  }
  return undefined;
}

/** `writes` have just saved `values`. */
export async function readBack(
  writes: readonly PageRequest[],
  values: readonly string[],
  steps: OwnSteps,
): Promise<JsonObject[]> {
  const { own, baseUrl } = steps.recording;
  // Any other could be there from an earlier run.
  const name = values.find((value) => own.isUnique(value));
  const home = URL.parse(baseUrl ?? '')?.origin;
  if (name === undefined || !home) return [];
  for (const url of await questionsAbout(writes, values, steps.session.traffic.requests, home)) {
    const written = steps.written(url);
    const result = written && (await steps.take('request', { url, followRedirects: false }, true));
    const answer = result ? answerOf(result) : undefined;
    const json = answer?.status === 200 ? partWith(name, values, answer.json) : undefined;
    if (json !== undefined) return [{ http: { url: written }, match: { json } }];
  }
  return [];
}
