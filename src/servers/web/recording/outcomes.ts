// The checks that follow an action: its requests, the address, and what came and went on the page.
import { elementsOf, locatorOf, type View } from '../../../browser/find.ts';
import { isForApp, isSaving } from '../../../browser/network/saving.ts';
import type { PageRequest } from '../../../browser/traffic.ts';
import { isMoney } from '../../../cases/recording/lasting.ts';
import type { Block, Observation } from '../../../cases/recording/observation.ts';
import { type Finding, outcomeOf, restlessPlaces } from '../../../cases/recording/outcome.ts';
import type { OwnValues } from '../../../cases/recording/own-values.ts';
import type { Recording } from '../../../cases/recording/surface-recorder.ts';
import { escapeReferences, mapTexts } from '../../../cases/references.ts';
import { asObject, type JsonObject } from '../../../core/objects.ts';
import { wordsOf } from '../../../core/text.ts';
import { holdsWords } from '../../../core/words.ts';
import { WAIT_MS } from '../options.ts';
import type { Session } from '../session.ts';
import type { Act } from './actions.ts';
import { expectedAddress, requestAddress, routeOf, searchIn } from './addresses.ts';
import { CleanUp } from './clean-up.ts';
import { noteDownload } from './download.ts';
import { noteFaults, withoutComplaints } from './faults.ts';
import { type Entry, Fields } from './fields.ts';
import { madeIds } from './made-ids.ts';
import type { OwnSteps } from './own-steps.ts';
import { linkToRecord, Sources } from './revisit.ts';
import { rowChecks } from './rows.ts';
import { Saves } from './saves.ts';
import type { Look } from './watcher.ts';

const MOST_REQUESTS = 2;
const MADE_UP_WORD = /^(?=.*[-_]|.*[a-z][A-Z])[\w-]{6,64}$/;
const MOST_ROW_VALUES = 3;
const REMOVAL = /^(delete|remove|trash|discard|clear|archive|destroy|dismiss|revoke|unlink)$/;
const TOGGLES = ['aria-pressed', 'aria-selected', 'aria-expanded'];

/** What the next action does with something that this one brought into view, if it uses any. */
export type Sequel = 'types' | 'acts' | undefined;

export const isRemoval = (words: string): boolean => wordsOf(words).some((word) => REMOVAL.test(word));

/** Only what would break the pattern is escaped, so that a variable can take a plain value's place. */
const repeated = (text: string, times: number): string =>
  Array(times)
    .fill(text.replace(/[\\^$*+?()[\]{}|]/g, '\\$&'))
    .join('.*');

/** A digit stands in for each, which makes it a part that does not last. */
function withoutWords(look: Look, words: ReadonlySet<string>): Observation {
  const held = [...words].filter((word) => look.text.includes(word));
  const without = (text: string): string => held.reduce((rest, word) => rest.replaceAll(word, '0'), text);
  return { ...look, blocks: look.blocks.map((block) => ({ ...block, text: without(block.text) })) };
}

/** A top heading that is a link, and does not start the title, is the site's name, which tells no page from another. */
function withoutSiteName(look: Observation, own: OwnValues): Observation {
  const isSiteName = ({ level, kind, text }: Block): boolean =>
    level === 1 && kind === 'link' && !look.title?.startsWith(text) && !own.isIn(text);
  const isAlone = (block: Block): boolean =>
    !look.blocks.some(({ level, place }) => level === 1 && block.place.startsWith(`${place}/`));
  return { ...look, blocks: look.blocks.filter((block) => !(isSiteName(block) && isAlone(block))) };
}

const titlesOf = ({ title, blocks }: Observation): string =>
  [title, ...blocks.flatMap(({ level, text }) => (level === 1 ? text : []))].join('\n');

const distinct = (steps: JsonObject[]): JsonObject[] => [
  ...new Map(steps.map((step) => [JSON.stringify(step), step])).values(),
];

function conditionsOf(findings: Finding[]): JsonObject[] {
  const words = findings.filter(({ as, isGone }) => as === 'words' && !isGone).map(({ text }) => text);
  return [
    ...findings.flatMap(({ as, text }): JsonObject[] =>
      as === 'words' ? [] : [{ target: as === 'whole' ? { text } : { role: 'heading', hasText: text } }],
    ),
    ...(words.length > 0 ? [{ text: words.length > 1 ? words : words[0] }] : []),
    ...findings
      .filter(({ isGone }) => isGone)
      .map(({ text, stays }) => ({ text: { $not: stays ? { $pattern: repeated(text, stays + 1) } : text } })),
  ];
}

export class Outcomes {
  readonly fields: Fields;
  readonly saves: Saves;
  private readonly acts: Act[] = [];
  private readonly restless = new Set<string>();
  /** "route value", for each value that a page from the server was checked for. */
  private readonly checked = new Set<string>();
  private readonly expected = new Set<PageRequest>();
  /** The values that this page was checked for since the app was last asked for anything. */
  private readonly seen = new Set<string>();
  /** Words that the app has put into its fields by itself, such as the id of a new record. */
  private readonly prefilled = new Set<string>();
  private readonly provisional: (() => void)[] = [];
  private readonly cleanUp = new CleanUp();
  private readonly sources = new Sources();
  private readonly recording: Recording;
  private readonly session: Session;

  constructor(steps: OwnSteps) {
    [this.recording, this.session] = [steps.recording, steps.session];
    this.fields = new Fields(steps.recording.own);
    this.saves = new Saves(steps, this.fields);
  }

  /** Words that last though they may not look it. */
  get kept(): string[] {
    return [...this.recording.own.all, ...this.recording.links.made];
  }

  async close(act: Act, after: Look, view: View, sequel: Sequel): Promise<void> {
    const isOpener = sequel !== undefined;
    const { own, level } = this.recording;
    const { before, soon = after, kind } = act;
    this.acts.push(act);
    act.until = this.session.traffic.tick;
    const sent = this.session.traffic
      .after(act.from)
      .filter((request) =>
        isForApp(request, [before.url, after.url, this.recording.baseUrl, ...this.recording.context.qe.allowedOrigins]),
      );
    const [download] = this.session.tabs.downloads.splice(0);
    // A download is asked for like a page, and leaves the old one standing.
    const loadedAt = sent.findIndex(({ isNavigation, url }) => isNavigation && url !== download?.url());
    // What the next page sends as it loads is not the action's.
    const direct = kind === 'open' ? [] : sent.slice(0, loadedAt < 0 ? undefined : loadedAt + 1);
    const writes = direct.filter((request) => isSaving(request) && request.response && request.url !== download?.url());
    const isElsewhere =
      before.page !== after.page || !/^http/.test(before.url) || routeOf(before.url) !== routeOf(after.url);
    // Some apps have one path for all their pages, and choose among them by the query.
    const isOtherPage = loadedAt >= 0 && before.url !== after.url && titlesOf(before) !== titlesOf(after);
    const hasLeft = isElsewhere || isOtherPage || kind === 'open';
    const isAccepted = writes.some(({ response }) => (response?.status ?? 0) < 400);
    // The page after a login tells of the app's other data, and not of anything that was saved.
    const hasWritten = isAccepted && !(hasLeft && this.fields.isLogin);
    const removes = writes.some(({ method }) => method === 'DELETE') || isRemoval(act.words);
    const isSentBack = sent.findLast(({ isNavigation }) => isNavigation)?.method === 'POST' && !download;
    this.cleanUp.note({
      ...{ before, after, removes, hasSaved: isAccepted, hasLoaded: hasLeft || loadedAt >= 0 },
      isSentBack,
      steps: download ? [] : [...(act.lead ?? []), ...act.steps],
    });
    const { entered, attached } = this.fields;
    if (isAccepted) this.fields.save(before, after, removes);
    else if (hasLeft) this.fields.abandon();
    if (!isAccepted && kind === 'commit') this.fields.noteSearch(before, after);
    const errorPages = noteFaults(this.session, this.recording, kind === 'open' || loadedAt >= 0);
    if (download) await noteDownload(download, act.steps, this.recording);
    act.steps.push(...errorPages.flatMap((request) => this.requestCheck(request)));
    if (hasLeft) this.restless.clear();
    this.noteRestless(
      act,
      after,
      hasLeft,
      sent.every(({ isNavigation }) => isNavigation),
    );
    // An app with no server makes its ids by itself.
    const isMaker = hasWritten || (kind === 'commit' && sent.length === 0);
    const reads =
      isMaker || (this.saves.hasBegun && kind !== 'enter') ? madeIds(before, after, isMaker, this.recording) : [];
    const route = routeOf(after.url);
    const page = new URL(after.url).search === '' ? route : `${route} ${titlesOf(after)}`;
    const keyOf = (value: string): string =>
      this.fields.accounts.has(value) || route.split('/').includes(value) ? value : `${page} ${value}`;
    for (const value of after.entries)
      if (MADE_UP_WORD.test(value) && !own.isIn(value) && !own.has(value) && !before.text.includes(value))
        this.prefilled.add(value);
    const plain = (look: Look): Observation =>
      withoutSiteName(withoutWords(hasWritten ? withoutComplaints(look, sent) : look, this.prefilled), own);
    if (hasLeft || direct.length > 0) this.seen.clear();
    // Where the tester's record does not show, a choice such as "High" is another record's.
    const names = own.all.filter((value) => own.isUnique(value));
    const isOwnShown = after.blocks.some(
      ({ kind, text }) => kind !== 'notice' && names.some((name) => holdsWords(text, name)),
    );
    const isOthers = (value: string): boolean =>
      names.length > 0 &&
      !isOwnShown &&
      (removes ? !own.isUnique(value) : this.fields.choices.has(value) && hasLeft && !hasWritten);
    const all = outcomeOf({
      typed: this.fields.typed,
      ...{
        before: plain(before),
        soon: plain(soon),
        after: plain(after),
        hasLeft,
        hasWritten,
        values: own.all,
        restless: this.restless,
      },
      place: act.named?.description.place,
      isOwnRecord:
        after.url
          .split(/[/?&=#]/)
          .slice(-2)
          .some((part) => this.recording.links.has(part)) || own.isIn(route.split('/').at(-1) ?? ''),
      removes,
      isOpener: kind === 'enter' || (isOpener && !hasWritten && !hasLeft),
      common: names.length > 0 ? own.all.filter((value) => !own.isUnique(value)) : [],
      hasOwnName: names.length > 0,
      opensForm: sequel === 'types' && !hasWritten,
      unchecked: own.all
        .filter((value) => !this.checked.has(keyOf(value)) && !this.seen.has(value) && !isOthers(value))
        .toReversed(),
    });
    const rowValues = own.all.filter(
      (value) =>
        value.length > 3 &&
        (own.isUnique(value) || !this.fields.accounts.has(value)) &&
        // A row is told by a value that no other has.
        !(this.fields.choices.has(value) && names.length > 0) &&
        holdsWords(after.text, value) &&
        (hasWritten || all.some(({ text }) => text === value)),
    );
    const row = await rowChecks(
      view,
      rowValues
        .toSorted((one, other) => Number(own.isUnique(other)) - Number(own.isUnique(one)))
        .slice(0, MOST_ROW_VALUES),
      own,
    );
    const findings = all.filter(({ text, isGone }) => isGone || !row.makesNeedless(text));
    for (const { text, isGone } of findings)
      if (!isGone && kind !== 'enter' && direct.length === 0) this.seen.add(text);
    if (hasWritten) this.fields.confirm(findings.flatMap(({ text, isGone }) => (isGone ? [] : text)));
    const isFromServer = hasLeft || loadedAt >= 0;
    for (const { text } of findings)
      if (isFromServer || (hasWritten && this.fields.accounts.has(text))) this.checked.add(keyOf(text));
    const isAsked = act.url !== undefined && URL.canParse(act.url) && routeOf(act.url) === route;
    const address =
      isElsewhere && !isAsked && /^http/.test(after.url)
        ? [{ url: expectedAddress(after.url, own) }]
        : kind === 'commit'
          ? searchIn(after.url, before.url, own)
          : [];
    const states = isFromServer ? await this.fields.kept(view) : isOpener ? [] : await this.toggled(act, view);
    // A form that comes back filled in, as with a preview, may only repeat what it sent.
    const isEcho = isSentBack && states.length > 0;
    const [question] = direct.filter(
      (request) => !request.isNavigation && request.response && kind === 'commit' && !isOpener && !hasLeft,
    );
    const requests = (writes.length > 0 ? writes : question ? [question] : []).slice(0, MOST_REQUESTS);

    const isLateAddress = routeOf(soon.url) !== route;
    // What stays is checked after the assistant's own wait, which may allow more time.
    const isLate = ({ isLate, isGone, text }: Finding): boolean =>
      isLate === true || isLateAddress || (act.tail !== act.steps && (isGone === true || holdsWords(after.text, text)));
    const [first, ...more] = conditionsOf(findings.filter((one) => !isLate(one)));
    const early = [
      ...(isLateAddress ? [] : address).map((one) => ({ ...one, ...first })),
      ...(first && (isLateAddress || address.length === 0) ? [first] : []),
      ...more,
    ];
    const late = [...(isLateAddress ? address : []), ...conditionsOf(findings.filter(isLate))];
    const patience = act.pausedMs * 2 > WAIT_MS ? { timeoutMs: act.pausedMs * 2 } : {};
    const ownSteps = act.steps.length;
    if (level !== 'minimal') {
      act.steps.push(
        ...distinct(requests.flatMap((request) => this.requestCheck(request))),
        ...this.written(early.map((expect) => ({ expect }))),
      );
      act.tail.push(
        ...this.written([
          ...late.map((wait) => ({ wait, ...patience })),
          ...[...row.checks, ...states].map((expect) => ({ expect })),
        ]),
      );
    }
    // What a form says while it is being filled in matters only if it is then not saved.
    if (isAccepted) for (const takeBack of this.provisional.splice(0)) takeBack();
    if (hasLeft) this.provisional.length = 0;
    if (kind === 'enter' && act.tail === act.steps && !findings.some(({ isGone, text }) => isGone || isMoney(text))) {
      const added = act.steps.slice(ownSteps);
      this.provisional.push(() => act.steps.splice(0, Infinity, ...act.steps.filter((step) => !added.includes(step))));
    }
    if (isEcho && level !== 'minimal') {
      const echoes = act.tail.slice(-states.length);
      this.provisional.push(() => act.tail.splice(0, Infinity, ...act.tail.filter((step) => !echoes.includes(step))));
    }
    for (const { step, id, about } of reads) {
      // As soon as the address is the new one, so that the clean-up has the id if a later check fails.
      const at = step.read === true ? act.steps.findIndex(({ expect }) => 'url' in asObject(expect)) : -1;
      if (at < 0) act.tail.push(step);
      else act.steps.splice(at + 1, 0, step);
      this.recording.links.learnShown(step, id, about);
    }
    // A notice or a heading tells of the moment, and not of what is kept.
    const notices = [...soon.blocks, ...after.blocks].filter((block) => block.kind === 'notice');
    const isState = ({ text, as }: Finding): boolean =>
      as !== 'heading' && !notices.some((notice) => notice.text.includes(text));
    const each = (some: Finding[]): JsonObject[] => some.flatMap((one) => conditionsOf([one]));
    const lasting = [
      ...each(findings.filter((one) => one.isGone || isState(one)).map(({ stays: _inNotice, ...one }) => one)),
      ...row.checks,
      ...states,
    ];
    // With no request to tell of it, as over a socket or to local storage, a save shows by a typed text that has moved
    // from its field into the page.
    const hasMoved = ({ state, description: { role } }: Entry): boolean =>
      role === 'textbox' &&
      'value' in state &&
      !after.entries.includes(state.value) &&
      findings.some(({ text }) => text === state.value);
    const isUnseenSave = kind === 'commit' && sent.length === 0 && entered.some(hasMoved);
    // A form's answer may be drawn from what was sent, before or without the commit.
    const hasLoaded = loadedAt >= 0 && !isEcho && !(isSentBack && hasWritten);
    const from = this.sources.of(before.url);
    if (loadedAt >= 0) this.sources.note(after.url, titlesOf(after), isSentBack ? from : undefined);
    await this.saves.note({
      ...{ act, from, to: this.sources.of(after.url), hasLoaded, hasWritten: hasWritten || isUnseenSave, lasting },
      writes: isAccepted ? writes : [],
      texts: findings.map(({ text }) => text),
      entered: removes ? [] : entered,
      attached,
      link: hasWritten && !removes ? linkToRecord(after, names) : undefined,
      shown: kind === 'enter' ? [] : [...lasting, ...each(findings.filter(({ as }) => as === 'heading'))],
    });
  }

  /** The recording is over. */
  end(): void {
    const { recording } = this;
    recording.ifFailed.push(...this.cleanUp.steps(recording));
    this.saves.end((request) => this.requestCheck(request));
  }

  /** Puts a check of each request after the action that sent it. False if none is left to check. */
  expectAll(requests: readonly PageRequest[], open: Act | undefined): boolean {
    const checks = requests.map((request) => {
      const act = [...this.acts, ...(open ? [open] : [])].findLast(
        ({ from, until = Infinity }) => request.tick > from && request.tick <= until,
      );
      act?.steps.push(...this.requestCheck(request));
      return act;
    });
    return checks.some(Boolean);
  }

  /** What changes though nothing was asked of the server, or changes twice, does so by itself. */
  private noteRestless({ kind, before, soon }: Act, after: Look, hasLeft: boolean, isIdle: boolean): void {
    if (!soon) return;
    const changed = new Set(hasLeft ? [] : restlessPlaces(before, soon));
    const isLoading = new Set(
      soon.blocks.flatMap(({ place, text }) => (/…$|\.\.\.$|^\w+ing\b/.test(text) ? place : [])),
    );
    for (const place of restlessPlaces(soon, after))
      if (!isLoading.has(place) && ((kind === 'open' && isIdle) || changed.has(place))) this.restless.add(place);
  }

  private written(steps: JsonObject[]): JsonObject[] {
    return steps.map((step) => this.recording.links.apply('', mapTexts(step, escapeReferences) as JsonObject));
  }

  private requestCheck(request: PageRequest): JsonObject[] {
    if (this.expected.has(request)) return [];
    this.expected.add(request);
    const status = request.response?.status ?? 0;
    const address = requestAddress(request, this.recording.own);
    return [{ expectRequest: { ...address, status: status < 400 ? { min: 200, max: 399 } : status } }];
  }

  /** The states of the control that the action has changed. */
  private async toggled({ named, kind }: Act, view: View): Promise<JsonObject[]> {
    const was = named?.description.attributes ?? {};
    if (!named || kind !== 'commit' || !TOGGLES.some((name) => name in was)) return [];
    const { count, facts } = await elementsOf(locatorOf(view, named.target), 1);
    const now = facts[0]?.attributes ?? {};
    const changed = TOGGLES.filter((name) => count === 1 && now[name] !== undefined && now[name] !== was[name]);
    return changed.length > 0
      ? [{ target: named.target, attribute: Object.fromEntries(changed.map((name) => [name, now[name]])) }]
      : [];
  }
}
