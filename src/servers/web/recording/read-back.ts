// A page that saves without loading again often shows what was typed from its own memory, whatever the server did with it.
// So the page's own earlier questions are asked again, and the one whose answer now holds the value becomes a check.
import { randomUUID } from 'node:crypto';
import type { PageRequest } from '../../../browser/traffic.ts';
import { answerOf, textOf } from '../../../cases/answers.ts';
import { idsIn } from '../../../cases/recording/lasting.ts';
import type { Recording } from '../../../cases/recording/surface-recorder.ts';
import { escapeReferences } from '../../../cases/references.ts';
import { isObject, type JsonObject } from '../../../core/objects.ts';
import { percentDecoded } from '../../../core/text.ts';
import type { Session } from '../session.ts';
import { SESSION, SESSIONS } from '../sessions.ts';
import { DEEPEST, partsOf, questionsAbout } from './questions.ts';

const ANSWER_MS = 5000;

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

/** As the case's `http` step will: through the guards and the audit log, with the page's cookies. */
async function ask(url: string, session: Session, { context, warnings }: Recording): Promise<unknown> {
  const key = context.servers().find(({ use, state }) => use === 'web' && state !== 'disabled')?.key;
  const id = randomUUID();
  SESSIONS.set(id, session);
  const options = { readOnly: true, meta: { [SESSION]: id }, signal: AbortSignal.timeout(ANSWER_MS) };
  const result = await context
    .call(`${key}__request`, { url, followRedirects: false }, options)
    .finally(() => SESSIONS.delete(id));
  if (result.isError !== true) {
    const { status, json } = answerOf(result);
    return status === 200 ? json : undefined;
  }
  const warning = `What the page saved could not be read back, so see that the case checks it. ${textOf(result)}`;
  if (!warnings.includes(warning)) warnings.push(warning);
  return undefined;
}

/** `writes` have just saved `values`. The recording's first write came after the tick `untouchedUntil`. */
export async function readBack(
  writes: readonly PageRequest[],
  values: readonly string[],
  untouchedUntil: number,
  session: Session,
  recording: Recording,
): Promise<JsonObject[]> {
  const { own, links, baseUrl } = recording;
  const { traffic } = session;
  // Any other could be there from an earlier run.
  const name = values.find((value) => own.isUnique(value));
  const home = URL.parse(baseUrl ?? '')?.origin;
  if (name === undefined || !home) return [];
  const old = new Set(traffic.requests.flatMap(({ tick, url }) => (tick <= untouchedUntil ? partsOf(url) : [])));
  for (const url of await questionsAbout(writes, values, traffic.requests, home)) {
    const http = links.apply('', { url: escapeReferences(url) });
    // An id or a name that no reference replaces would ask about the record of the recording's day.
    const isPassing = (part: string): boolean =>
      !old.has(part) &&
      !own.has(percentDecoded(part)) &&
      !part.includes('${') &&
      (/^\d+$/.test(part) || idsIn(part).length > 0 || own.isIn(percentDecoded(part.replaceAll('+', ' '))));
    if (partsOf(String(http.url)).some(isPassing)) continue;
    const json = partWith(name, values, await ask(url, session, recording));
    if (json !== undefined) return [{ http, match: { json } }];
  }
  return [];
}
