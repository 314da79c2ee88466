// Looks at the page between the assistant's calls, and writes what each did.
import { basename } from 'node:path';
import { type Named, nameElement } from '../../../browser/naming.ts';
import { isForApp } from '../../../browser/network/saving.ts';
import { describeTarget } from '../../../browser/target.ts';
import { textOf } from '../../../cases/answers.ts';
import type { Block } from '../../../cases/recording/observation.ts';
import type { Recording, SeenCall, Transcript } from '../../../cases/recording/surface-recorder.ts';
import { escapeReferences, mapTexts, unescapeReferences } from '../../../cases/references.ts';
import { jsonOfText } from '../../../compare/envelopes.ts';
import { messageOf } from '../../../core/errors.ts';
import { stringifyJson } from '../../../core/json.ts';
import { type JsonObject, ownValue } from '../../../core/objects.ts';
import { isInside } from '../../../core/paths.ts';
import { wordsOf } from '../../../core/text.ts';
import { withDeadline } from '../../../core/waiting.ts';
import { holdsWords } from '../../../core/words.ts';
import { currentTabIn } from '../cases/attach.ts';
import { withoutCode } from '../cases/playwright.ts';
import { ACTIONS, type Act, type Action, giveFiles } from './actions.ts';
import { routeOf } from './addresses.ts';
import { asCallTranscript, targetsIn } from './as-call.ts';
import { found, hasEffect, lastingValue, waitFor } from './looks.ts';
import { isRemoval, Outcomes, type Sequel } from './outcomes.ts';
import type { OwnSteps } from './own-steps.ts';
import { isNewSince, LOOK_MS, type Look, type Watcher } from './watcher.ts';

/** A longer list of requests was a glance, and no look at one. */
const MOST_LOOKED_AT = 5;

/** How many levels up the tree a field's own instructions lie, at most. */
const PROMPT_LEVELS = 2;

const LEAVING = /\b(log|sign) ?(out|off)\b/;

function isPrompted(value: string, place: string, blocks: readonly Block[]): boolean {
  const around = `${place.split('/').slice(0, -PROMPT_LEVELS).join('/')}/`;
  return blocks.some(
    (block) =>
      (block.isInDialog || block.place.startsWith(around)) && block.text !== value && holdsWords(block.text, value),
  );
}

/** Records one Playwright server whose browser it has joined. */
export class PageRecorder {
  private readonly outcomes: Outcomes;
  /** The last action, whose outcome is still coming. */
  private act: Act | undefined;
  /** A look that goes on after its call has been answered. */
  private looking: Promise<unknown> = Promise.resolve();
  private hasOpened = false;
  /** The steps of a `browser_close`, which a case needs only if it goes on in a new browser. */
  private closing: JsonObject[] | undefined;
  /** The tabs from before the recording, which a replay lacks. */
  private readonly oldTabs: Set<unknown>;

  constructor(
    private readonly recording: Recording,
    private readonly watcher: Watcher,
    steps: OwnSteps,
  ) {
    const { tabs } = watcher.session;
    this.outcomes = new Outcomes(steps);
    this.oldTabs = new Set(tabs.all.filter((page) => page !== tabs.current));
  }

  async before(call: SeenCall): Promise<Transcript | undefined> {
    const tool = call.info.name.replace(/.*browser_/, '');
    // A snapshot changes nothing, so it need not wait for our own look.
    if (!/^(snapshot|take_screenshot|console_messages)$/.test(tool)) await this.looking;
    if (tool === 'wait_for') return this.wait(call);
    if (tool === 'find') return this.find(call);
    if (tool.startsWith('network_request')) return this.requests(call);
    if (tool === 'file_upload') return this.upload(call);
    if (tool === 'tabs' && call.args.action === 'list')
      return { steps: () => this.recording.drop(call, 'it only looked') };
    if (call.isRead && !tool.startsWith('verify_')) return { steps: () => [] };
    if (tool === 'evaluate' && call.args.target === undefined) return this.evaluate(call);
    return this.action(call, tool);
  }

  /** Ends the last action. */
  async close(sequel?: Promise<Sequel>): Promise<Look | undefined> {
    await this.looking;
    const { act, watcher } = this;
    const after = await watcher.look(true);
    const { view } = watcher;
    if (!act || !after || !view) return after;
    this.act = undefined;
    await this.outcomes.close(act, after, view, await sequel);
    // A page that has been left took it along.
    act.before.shown?.dispose().catch(() => {});
    return after;
  }

  /** Loads anew the pages whose saves nothing has shown yet. A failure costs those checks, and no others. */
  async confirmSaves(): Promise<void> {
    await this.outcomes.saves.confirm().catch((error: unknown) => warnOfBlindness(this.recording, error));
  }

  get isOpen(): boolean {
    return this.act !== undefined;
  }

  private later(work: () => Promise<unknown>): void {
    const late = (): string => `it did not answer within ${LOOK_MS} ms`;
    this.looking = withDeadline(work(), LOOK_MS, late).catch((error: unknown) =>
      warnOfBlindness(this.recording, error),
    );
  }

  /** A replay starts with an empty tab, where the assistant may have had a page open. */
  private opening(url: string | undefined): JsonObject[] {
    if (this.hasOpened || !url?.startsWith('http')) return [];
    this.hasOpened = true;
    this.recording.baseUrl ??= new URL(url).origin;
    return [{ open: escapeReferences(url) }];
  }

  private async action(call: SeenCall, tool: string): Promise<Transcript | undefined> {
    const { recording, watcher, outcomes } = this;
    const { tabs, traffic } = watcher.session;
    const { view } = watcher;
    const previous = this.act;
    const targets = targetsIn(call.args).map(([holder, field]) => unescapeReferences(String(holder[field])));
    const elements = view ? await Promise.all(targets.map((target) => watcher.element(view, target))) : [];
    const use = /^(type|fill_form)$/.test(tool) ? 'types' : 'acts';
    const revealing =
      previous && elements[0] && isNewSince(previous.before, elements[0]).then((isNew) => (isNew ? use : undefined));
    const nameAll = (kept: string[]): Promise<(Named | undefined)[]> =>
      Promise.all(elements.map((one) => one && view && nameElement(view, one, kept)));
    const { kept } = outcomes;
    const [look, early, isRevealed] = await Promise.all([this.close(revealing), nameAll(kept), revealing]);
    const before = look ?? previous?.before;
    // The last action may have made the id that this element goes by.
    const isStale = outcomes.kept.some((value) => !kept.includes(value) && stringifyJson(early).includes(value));
    const named = isStale ? await nameAll(outcomes.kept) : early;
    const isNamed = named.length === targets.length && named.every(Boolean);
    const scene = { recording, named: named as Named[], kept: outcomes.kept, dialog: tabs.dialog?.message() };
    const [first] = scene.named;
    const said = `${first?.description.name ?? ''} ${call.args.url ?? ''}`;
    const mayUndo =
      [tool, call.args.action].includes('close') ||
      (use === 'acts' && isRemoval(said)) ||
      LEAVING.test(wordsOf(said).join(' ')) ||
      named.some((one) => one && outcomes.saves.unread.isHeldBy(one.target, before?.entries ?? []));
    if (mayUndo) await this.confirmSaves();
    const action =
      tool === 'tabs'
        ? this.tabAction(call.args)
        : isNamed
          ? ownValue(ACTIONS, tool)?.(call.args, scene, first as Named)
          : undefined;
    const plain = action ? undefined : await asCallTranscript(recording, call);
    const from = traffic.tick;
    // What came with a new page is no option of a menu.
    const isOption =
      isRevealed &&
      previous &&
      before &&
      routeOf(before.url) === routeOf(previous.before.url) &&
      !traffic.after(previous.from).some(({ isNavigation }) => isNavigation);
    return {
      isCheck: plain?.isCheck === true,
      steps: (answer, asCall) => {
        const current = tabs.all[currentTabIn(answer.result) ?? Number.NaN];
        if (current) tabs.goTo(current);
        const own = action?.steps ?? plain?.steps(answer, asCall) ?? [];
        if (tool === 'evaluate' && own[0]?.call) this.expectValue(own[0], textOf(answer.result));
        const steps = [...(tool === 'navigate' ? [] : this.opening(before?.url)), ...own];
        this.hasOpened ||= tool === 'navigate';
        this.closing = tool === 'close' ? steps : undefined;
        if (this.closing) return steps;
        for (const { isByPlace, target } of action ? scene.named : [])
          if (isByPlace)
            recording.warnings.push(
              `Only its place tells ${describeTarget(target)} from its like. Give it a name or a test id in the app.`,
            );
        for (const entry of action?.entries ?? [])
          outcomes.fields.enter({
            ...entry,
            wasShown:
              'value' in entry.state &&
              entry.state.value.trim() !== '' &&
              isPrompted(entry.state.value, entry.description.place, before?.blocks ?? []),
          });
        const { role = '', text = '', name = '' } = first?.description ?? {};
        if (tool === 'click' && isOption && role !== 'button' && text) outcomes.fields.choose(text);
        if (!before) return steps;
        // A dialog's button goes on with what opened the dialog.
        const words = `${name} ${tool === 'handle_dialog' || (isRevealed && role === 'button') ? (previous?.words ?? '') : ''}`;
        const kind = action?.kind ?? 'commit';
        const act: Act = {
          kind,
          before,
          named: first ?? (kind === 'commit' ? previous?.named : undefined),
          words,
          steps,
          // A dialog has kept the page from being looked at since then.
          lead: previous && !look ? [...(previous.lead ?? []), ...previous.steps] : [],
          tail: steps,
          from,
          pausedMs: 0,
          url: call.args.url as string | undefined,
        };
        this.act = act;
        if (kind !== 'enter') this.later(async () => Object.assign(act, { soon: await watcher.look(false) }));
        return steps;
      },
    };
  }

  /** The recording is over. */
  end(): void {
    if (this.closing) this.closing.length = 0;
    this.outcomes.end();
  }

  private tabAction({ action, index }: JsonObject): Action | undefined {
    const { tabs } = this.watcher.session;
    const page = tabs.all[Number(index)];
    if (action === 'close' && (index === undefined || page === tabs.current))
      return { kind: 'open', steps: [{ closeTab: true }] };
    const place = tabs.all.filter((one) => !this.oldTabs.has(one)).indexOf(page as never);
    return action === 'select' && place >= 0 ? { kind: 'open', steps: [{ tab: place }] } : undefined;
  }

  private upload(call: SeenCall): Transcript {
    const { recording } = this;
    const { project } = recording.context;
    const paths = (call.args.paths ?? []) as string[];
    return {
      steps: (_answer, asCall) => {
        const { act } = this;
        if (!act || !giveFiles(act.steps, paths, project)) return [asCall(call.args)];
        for (const path of [act.steps.at(-1)?.files].flat().map(String)) {
          this.outcomes.fields.attach(path, act.steps.at(-1) as JsonObject);
          if (!isInside(project, path))
            recording.warnings.push(
              `The upload ${basename(path)} lies outside the project, so another machine will lack it.`,
            );
        }
        this.later(async () => Object.assign(act, { soon: await this.watcher.look(false) }));
        return [];
      },
    };
  }

  private wait({ args }: SeenCall): Transcript {
    const startedAt = performance.now();
    const { act } = this;
    return {
      onEnd() {
        if (act) act.pausedMs += Math.round(performance.now() - startedAt);
      },
      steps: () => {
        const linked = (shown: string): JsonObject[] =>
          waitFor(args, shown).map((step) => this.recording.links.apply('', step));
        const steps = [...this.opening(this.watcher.view?.page.url()), ...linked('')];
        const at = steps.length - linked('').length;
        if (act) act.tail = steps;
        this.later(async () => {
          const look = await this.watcher.look(false);
          steps.splice(at, Infinity, ...linked(look?.text ?? ''));
        });
        return steps;
      },
    };
  }

  private async find(call: SeenCall): Promise<Transcript> {
    const look = await this.close();
    return {
      isCheck: true,
      steps: ({ result }) => {
        const step = found(call.args, textOf(result), look?.text ?? '');
        return step
          ? [...this.opening(look?.url), this.recording.links.apply('', step)]
          : this.recording.drop(call, "it says nothing of the page's text");
      },
    };
  }

  private requests(call: SeenCall): Transcript {
    return {
      isCheck: true,
      steps: ({ result }) => {
        const said = textOf(result);
        const homes = [this.recording.baseUrl, ...this.recording.context.qe.allowedOrigins];
        const seen = this.watcher.session.traffic.requests.filter(
          (request) =>
            request.response &&
            isForApp(request, homes) &&
            `${said}\n`
              .split(`[${request.method}] ${request.url}`)
              .slice(1)
              .some((rest) => /^\s/.test(rest)),
        );
        const isKept = seen.length <= MOST_LOOKED_AT && this.outcomes.expectAll(seen, this.act);
        return isKept ? [] : this.recording.drop(call, 'it named no request of the recording, or too many');
      },
    };
  }

  private valueIn(answer: string): unknown {
    const reading = jsonOfText(withoutCode(answer));
    if (!reading.ok || this.recording.level === 'minimal') return undefined;
    const { value } = this.recording.links.apply('', { value: mapTexts(reading.json, escapeReferences) });
    return lastingValue(value, this.recording.own.all);
  }

  private expectValue(step: JsonObject, answer: string): void {
    const match = this.valueIn(answer);
    if (match !== undefined) step.match = match;
  }

  private async evaluate(call: SeenCall): Promise<Transcript> {
    const before = await this.close();
    const code = String(call.args.function).trim();
    const from = this.watcher.session.traffic.tick;
    return {
      steps: ({ result }) => {
        const value = this.valueIn(textOf(result));
        const { expression } = this.recording.links.apply('', {
          expression: /^(async\b|function\b|(\([^()]*\)|\w+)\s*=>)/.test(code) ? `(${code})()` : code,
        });
        if (!hasEffect(code))
          return value === undefined
            ? this.recording.drop(call, 'its value would not be the same on the next run')
            : [...this.opening(before?.url), { expect: { expression, value }, on: 'browser' }];
        const steps = [
          ...this.opening(before?.url),
          { eval: expression, ...(value !== undefined && { match: { value } }) },
        ];
        if (before) this.act = { kind: 'commit', before, words: '', steps, tail: steps, from, pausedMs: 0 };
        return steps;
      },
    };
  }
}

export function warnOfBlindness({ warnings }: Recording, error: unknown): undefined {
  warnings.push(
    `The page could not be looked at, so a step may lack its checks: ${messageOf(error).split('\n', 1)[0]}`,
  );
}
