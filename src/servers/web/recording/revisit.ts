// Loads a page anew to see which of the things that it saved are on the server. A second tab leaves the first as it is.
import { type Condition, isNegative, look } from '../../../browser/conditions.ts';
import { escapeReferences, mapTexts } from '../../../cases/references.ts';
import type { JsonObject } from '../../../core/objects.ts';
import { untilQuiet } from '../checks.ts';
import { routeOf, withoutPaging } from './addresses.ts';
import { noteFaults } from './faults.ts';
import type { OwnSteps } from './own-steps.ts';
import { mayAct } from './questions.ts';
import type { Claim } from './unread.ts';
import { LOOK_MS } from './watcher.ts';

const MOST_PAGES = 3;
const MOST_CHECKS = 5;

/** One claim for each subject, of those that the current tab meets. */
async function metIn({ session }: OwnSteps, claims: readonly Claim[], url: string): Promise<Claim[]> {
  const signal = AbortSignal.timeout(LOOK_MS);
  const subjects = new Set(claims.map(({ about }) => about));
  const once = async (): Promise<Claim[]> => {
    const done = await session.use({ timeoutMs: LOOK_MS, signal }, async (view) => {
      const shortfalls = await Promise.all(claims.map(({ expect }) => look(view, expect as Condition)));
      // A page that sends its visitor elsewhere, such as to the login, has none of it.
      return routeOf(view.page.url()) === routeOf(url) ? claims.filter((_claim, index) => !shortfalls[index]) : [];
    });
    const met = done?.value ?? [];
    return met.filter((claim) => claim === met.find(({ about }) => about === claim.about));
  };
  // It may still be loading, and is then asked again once it is quiet.
  const early = claims.some(({ expect }) => isNegative(expect as Condition)) ? [] : await once().catch(() => []);
  if (early.length === subjects.size) return early;
  await untilQuiet(session, signal);
  return once();
}

async function metAt(url: string, claims: readonly Claim[], own: OwnSteps): Promise<Claim[]> {
  const { session, recording } = own;
  const { tabs, errorAnswers } = session;
  const earlier = tabs.all;
  let met: Claim[] = [];
  try {
    const opened = await own.take('open', { url, newTab: true }, false);
    if (opened && !errorAnswers.some(({ isNavigation }) => isNavigation)) met = await metIn(own, claims, url);
    return met;
  } finally {
    await Promise.all(tabs.all.filter((page) => !earlier.includes(page)).map((page) => page.close()));
    // The case will have the faults of a page only if it opens that page.
    if (met.length > 0) noteFaults(session, recording, true);
    tabs.errors.clear();
    errorAnswers.length = 0;
  }
}

/** The claims that hold, and the steps that check them. */
export async function revisit(claims: readonly Claim[], own: OwnSteps): Promise<{ met: Claim[]; steps: JsonObject[] }> {
  const [met, steps]: [Claim[], JsonObject[]] = [[], []];
  let pagesLeft = MOST_PAGES;
  for (const page of new Set(claims.map(({ url }) => url))) {
    const open = claims.filter(({ url, about }) => url === page && !met.some((one) => one.about === about));
    if (open.length === 0 || !/^http/.test(page) || mayAct(page)) continue;
    const url = withoutPaging(page);
    const written = own.written(url);
    if (written === undefined || pagesLeft-- <= 0) continue;
    const held = (await metAt(url, open, own)).slice(0, MOST_CHECKS);
    if (held.length === 0) continue;
    met.push(...held);
    steps.push(
      { open: written, newTab: true },
      ...held.map(({ expect }) => own.recording.links.apply('', mapTexts({ expect }, escapeReferences) as JsonObject)),
      { closeTab: true },
    );
  }
  return { met, steps };
}
