// Loads a page anew to see which of the things that it saved are on the server. A second tab leaves the first as it is.
import { type Condition, isNegative, look } from '../../../browser/conditions.ts';
import { elementsOf, locatorOf, type View } from '../../../browser/find.ts';
import type { Observation } from '../../../cases/recording/observation.ts';
import { escapeReferences, mapTexts } from '../../../cases/references.ts';
import { groupBy, type JsonObject } from '../../../core/objects.ts';
import { holdsWords } from '../../../core/words.ts';
import { untilQuiet } from '../checks.ts';
import { routeOf, withoutPaging } from './addresses.ts';
import { noteFaults } from './faults.ts';
import { asShown } from './fields.ts';
import type { OwnSteps } from './own-steps.ts';
import { mayAct } from './questions.ts';
import type { Claim } from './unread.ts';
import { LOOK_MS } from './watcher.ts';

const MOST_PAGES = 3;
const MOST_CHECKS = 12;
const EDIT = /^edit( \w+){0,2}$/i;

/** Where a page can be loaded anew. The address that a form was sent to will not do: asking for it may fail, or act. */
export class Sources {
  private readonly byTitles = new Map<string, string>();
  private answer: { url: string; source: string } | undefined;

  /** A page has loaded. `sentFrom` is the source of the form's page, if this one is its answer. */
  note(url: string, titles: string, sentFrom: string | undefined): void {
    this.answer = sentFrom === undefined ? undefined : { url, source: this.byTitles.get(titles) ?? sentFrom };
    if (!this.answer) this.byTitles.set(titles, url);
  }

  of(url: string): string {
    return this.answer?.url === url ? this.answer.source : url;
  }
}

/** The link to the rest of a record: its name in a list, or Edit on its own page. `names` are unique, the latest last. */
export function linkToRecord({ blocks }: Observation, names: readonly string[]): string | undefined {
  const links = blocks.flatMap(({ kind, text, isFrame, isHeading }) =>
    kind === 'link' && !isFrame && !isHeading ? text : [],
  );
  const isOwnPage = blocks.some(({ isHeading, text }) => isHeading && names.some((name) => holdsWords(text, name)));
  return isOwnPage ? links.find((text) => EDIT.test(text)) : names.findLast((name) => links.includes(name));
}

/** Clicks the one link of that name, if it does nothing but ask for another page of the app. Gives that page's address. */
async function follow(name: string, own: OwnSteps): Promise<string | undefined> {
  const { session } = own;
  const signal = AbortSignal.timeout(LOOK_MS);
  const target = { role: 'link', name };
  const find = () => session.read({ timeoutMs: LOOK_MS, signal }, (view) => elementsOf(locatorOf(view, target), 1));
  const early = await find();
  const { count, facts } = early.count > 0 ? early : await untilQuiet(session, signal).then(find);
  const { href = '', ...attributes } = facts[0]?.attributes ?? {};
  const here = new URL(session.tabs.current?.url() ?? '');
  const there = URL.parse(href, here.href);
  const isPlain = !Object.keys(attributes).some((one) => /^(target|download|onclick)$|method$|^hx-/.test(one));
  const isAnother = there?.origin === here.origin && there.href.replace(/#$/, '') !== here.href;
  if (count !== 1 || !isPlain || !there || !isAnother || mayAct(there.href)) return undefined;
  return (await own.take('click', { target }, false)) && there.href;
}

/** A field may spell its number in a way of its own. */
async function asSpelt(view: View, claim: Claim): Promise<Claim> {
  const { entry, expect } = claim;
  if (!entry || !/\d/.test(String(expect.value))) return claim;
  const { facts } = await elementsOf(locatorOf(view, entry.target), 1);
  return { ...claim, expect: { ...expect, ...asShown(entry.state, facts[0]) } };
}

/** One claim for each subject, of those that the current tab meets. */
async function metIn({ session }: OwnSteps, claims: readonly Claim[], url: string): Promise<Claim[]> {
  const signal = AbortSignal.timeout(LOOK_MS);
  const subjects = new Set(claims.map(({ about }) => about));
  const once = async (): Promise<Claim[]> => {
    const done = await session.use({ timeoutMs: LOOK_MS, signal }, async (view) => {
      const spelt = await Promise.all(claims.map((claim) => asSpelt(view, claim)));
      const shortfalls = await Promise.all(spelt.map(({ expect }) => look(view, expect as Condition)));
      // A page that sends its visitor elsewhere, such as to the login, has none of it.
      return routeOf(view.page.url()) === routeOf(url) ? spelt.filter((_claim, index) => !shortfalls[index]) : [];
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

async function metAt(url: string, link: string | undefined, claims: readonly Claim[], own: OwnSteps): Promise<Claim[]> {
  const { session, recording } = own;
  const { tabs, errorAnswers } = session;
  const earlier = tabs.all;
  let met: Claim[] = [];
  try {
    const opened = await own.take('open', { url, newTab: true }, false);
    const reached = opened && (link === undefined ? url : await follow(link, own));
    if (reached) met = await metIn(own, claims, reached);
    if (errorAnswers.some(({ isNavigation }) => isNavigation)) met = [];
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
  // A page behind a link takes two loads, so it comes last.
  const sorted = claims.toSorted((one, other) => Number(one.link !== undefined) - Number(other.link !== undefined));
  for (const group of groupBy(sorted, ({ url, link }) => JSON.stringify([url, link])).values()) {
    const [{ url: page, link }] = group as [Claim];
    const open = group.filter(({ about }) => !met.some((one) => one.about === about));
    if (open.length === 0 || !/^http/.test(page) || mayAct(page)) continue;
    const url = withoutPaging(page);
    const written = own.written(url);
    if (written === undefined || pagesLeft-- <= 0) continue;
    const held = (await metAt(url, link, open, own)).slice(0, MOST_CHECKS);
    if (held.length === 0) continue;
    met.push(...held);
    steps.push(
      { open: written, newTab: true },
      ...(link === undefined ? [] : [{ click: { role: 'link', name: escapeReferences(link) } }]),
      ...held.map(({ expect }) => own.recording.links.apply('', mapTexts({ expect }, escapeReferences) as JsonObject)),
      { closeTab: true },
    );
  }
  return { met, steps };
}
