// Settles promises and turns objects into JSON, the same way on every engine.
import type { Outcome, PageModules } from '../api.ts';

const DEEPEST = 100;
const outcomes: Record<number, Outcome> = {};

function describeError(reason: unknown): string {
  const isPlain = typeof reason === 'object' && String(reason) === '[object Object]';
  return isPlain ? JSON.stringify(plain(reason, [])) : String(reason);
}

/** What JSON would lose or turn into null is spelt out. */
function plain(value: unknown, above: unknown[]): unknown {
  if (typeof value === 'function') return '[function]';
  if (typeof value === 'bigint' || (typeof value === 'number' && value * 0 !== 0)) return String(value);
  if (typeof value !== 'object' || value === null) return value;
  if (above.indexOf(value) >= 0) return '[circular]';
  if (above.length > DEEPEST) return '[too deep]';
  const object = value as Record<string, unknown>;
  const inner = (member: unknown): unknown => plain(member, above.concat([value]));
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  if (value === window || (typeof object.nodeType === 'number' && kind !== 'Object')) return `[${kind}]`;
  if (/Error$|^RegExp$|^DOMException$/.test(kind)) return String(value);
  if (kind === 'Promise') return '[Promise]';
  if (kind === 'Map' || kind === 'Set') {
    const entries: unknown[] = [];
    (value as unknown[]).forEach((member, key) => {
      entries.push(kind === 'Map' ? [inner(key), inner(member)] : inner(member));
    });
    return entries;
  }
  if (/Array$|List$|Collection$/.test(kind)) return Array.prototype.map.call(value, inner);
  if (typeof object.toJSON === 'function') return inner(object.toJSON());
  const copy = Object.create(null);
  // The fields of an engine's own objects are on their prototypes.
  for (const key in object) {
    const isField = kind === 'Object' ? {}.hasOwnProperty.call(object, key) : typeof object[key] !== 'function';
    if (isField) copy[key] = inner(object[key]);
  }
  return copy;
}

function done(value: unknown): Outcome {
  try {
    return { state: 'done', json: JSON.stringify({ value: plain(value, []) }) };
  } catch (error) {
    return { state: 'rejected', reason: `its value cannot be read: ${describeError(error)}` };
  }
}

export default {
  settle(value, ticket, awaitPromise) {
    const { then } = value as { then?: unknown };
    if (!awaitPromise || typeof then !== 'function') return done(value);
    const keep = (outcome: Outcome): void => {
      if (outcomes[ticket]) outcomes[ticket] = outcome;
    };
    outcomes[ticket] = { state: 'pending' };
    then.call(
      value,
      (result: unknown) => keep(done(result)),
      (reason: unknown) => keep({ state: 'rejected', reason: describeError(reason) }),
    );
    return { state: 'pending' };
  },
  outcome: (ticket) => outcomes[ticket] ?? { state: 'rejected', reason: 'its promise was lost' },
  forget(ticket) {
    delete outcomes[ticket];
  },
} satisfies PageModules['values'];
