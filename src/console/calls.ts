// The audit log, with its rotated files.
import { type Call, type Feed, OUTCOMES, type Query } from './api.ts';
import { readFeed } from './feed.ts';
import { namesAt } from './records.ts';

const ISO_TIME = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;

/** Newest first. */
export function auditFiles(): string[] {
  const ages = namesAt('logs').flatMap((name) => /^audit\.jsonl\.(\d{1,3})$/.exec(name)?.[1] ?? []);
  // One more than there is, for a rotation that is under way.
  const rotated = Array.from({ length: Math.max(0, ...ages.map(Number)) + 1 }, (_none, index) => `.${index + 1}`);
  return ['', ...rotated].map((age) => `logs/audit.jsonl${age}`);
}

const textIn = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

/** Checked by hand, since totals do this for millions of lines. */
export function callIn(line: string): Call | undefined {
  try {
    const { v, time, server, tool, ms, outcome, rule, reason, via } = JSON.parse(line);
    const isSound =
      v === 1 && ISO_TIME.test(textIn(time) ?? '') && typeof tool === 'string' && Number.isFinite(ms) && ms >= 0;
    if (!isSound || !OUTCOMES.includes(outcome)) return undefined;
    return {
      time,
      server: textIn(server),
      tool,
      ms,
      outcome,
      rule: textIn(rule),
      reason: textIn(reason),
      via: textIn(via),
    };
  } catch {
    return undefined;
  }
}

/** A refusal by a limit names no rule. */
export const ruleOf = ({ rule }: Call): string => rule ?? 'a limit';

export async function readCalls(query: Query): Promise<Feed<Call>> {
  const { server, outcome, tool, rule } = query;
  const fits = (call: Call): boolean =>
    (!server || call.server === server) &&
    (!outcome || call.outcome === outcome) &&
    (!tool || call.tool === tool) &&
    (!rule || ruleOf(call) === rule);
  const feed = await readFeed({ names: auditFiles(), pageItems: 100, parse: callIn, fits }, query);
  // Gateways write side by side, and one may go on with a rotated file for a moment.
  feed.items.sort(({ item: a }, { item: b }) => Number(a.time < b.time) - Number(a.time > b.time));
  return feed;
}
