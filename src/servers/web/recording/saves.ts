// Makes a case notice a lost save: by asking the app's API again, else by loading the page anew, else at least by what
// was sent.
import type { PageRequest } from '../../../browser/traffic.ts';
import { escapeReferences } from '../../../cases/references.ts';
import type { JsonObject } from '../../../core/objects.ts';
import { quote } from '../../../core/text.ts';
import type { Act } from './actions.ts';
import { requestAddress } from './addresses.ts';
import { carriedBy, spellingIn } from './boxes.ts';
import type { Entry, Fields } from './fields.ts';
import type { OwnSteps } from './own-steps.ts';
import { readBack } from './read-back.ts';
import { revisit } from './revisit.ts';
import { type Seen, Unread } from './unread.ts';

const MOST_SENT = 3;

interface Done extends Omit<Seen, 'saved'> {
  act: Act;
  /** Those of an action that the app accepted. With a login's, `hasWritten` is false. */
  writes: PageRequest[];
  hasWritten: boolean;
  entered: Entry[];
}

export class Saves {
  /** Something has been saved. */
  hasBegun = false;
  readonly unread: Unread;
  private last: Act | undefined;
  /** Each box that was saved, with the action that did it and that action's requests. */
  private readonly boxes: { box: Entry; act: Act; writes: PageRequest[] }[] = [];
  private readonly texts: { text: string; act: Act; writes: PageRequest[] }[] = [];
  /** They are added last, since a request is checked right after the action that sent it. */
  private readonly revisits: { act: Act; steps: JsonObject[] }[] = [];

  constructor(
    private readonly own: OwnSteps,
    private readonly fields: Fields,
  ) {
    this.unread = new Unread(own.recording.own);
  }

  async note({ act, writes, hasWritten, entered, ...seen }: Done): Promise<void> {
    const { own, unread } = this;
    this.last = act;
    if (hasWritten && !this.hasBegun) {
      const earlier = own.session.traffic.requests.filter(({ tick }) => tick <= act.from);
      own.noteOld([act.before.url, ...earlier.map(({ url }) => url)]);
      this.hasBegun = true;
    }
    if (own.recording.level === 'minimal') return;
    if (writes.length > 0) for (const box of entered) if ('checked' in box.state) this.boxes.push({ box, act, writes });
    unread.note({ ...seen, saved: hasWritten ? entered : undefined });
    const values = entered.flatMap(({ state }) => ('value' in state ? state.value : []));
    // A list's choice is sent as an id, and may be a command.
    const typed = entered.flatMap(({ state, description: { tag } }) =>
      'value' in state && tag !== 'select' ? state.value.split('\n').map((line) => line.trim()) : [],
    );
    if (hasWritten) this.texts.push(...typed.map((text) => ({ text, act, writes })));
    if (!hasWritten || seen.hasLoaded) return;
    const reading = await readBack(writes, values, own);
    act.tail.push(...reading);
    const read = JSON.stringify(reading.map(({ match }) => match));
    unread.settle(values.filter((value) => read.includes(JSON.stringify(escapeReferences(value)))));
  }

  /** To be called before anything that may undo what was saved, or end the login. */
  async confirm(): Promise<void> {
    const { own, unread, last } = this;
    if (!last || unread.isEmpty || own.session.tabs.dialog || !own.session.tabs.current) return;
    const claims = unread.take();
    const { met, steps } = await revisit(claims, own);
    const subjects = met.map(({ about }) => about);
    unread.settle(subjects);
    for (const { entry, about } of claims) if (entry && subjects.includes(about)) this.fields.confirmEntry(entry);
    this.revisits.push({ act: last, steps });
  }

  /** `statusOf` gives the check of a request's status, unless the case has it. */
  end(statusOf: (request: PageRequest) => JsonObject[]): void {
    const { warnings, own } = this.own.recording;
    warnings.push(...this.unread.warnings);
    for (const { box, act, writes } of this.boxes.filter((one) => !this.fields.isConfirmed(one.box))) {
      const { description, state, step } = box;
      const [sent] = writes.flatMap((request) => {
        const carried = carriedBy(request, description, 'checked' in state && state.checked, act.steps.includes(step));
        return carried ? { request, carried } : [];
      });
      const cure = sent
        ? 'The case checks that it is sent, and cannot notice if the server loses it.'
        : 'See that the case checks what it changed.';
      warnings.push(`No page showed the box ${quote(description.name)} again. ${cure}`);
      if (!sent) continue;
      const { request, carried } = sent;
      const bodyContains = escapeReferences(carried.bodyContains);
      // The check before it has seen the request go, so one for an absence has nothing to wait for.
      const more = carried.absent ? { absent: true, timeoutMs: 1 } : {};
      act.steps.push(...statusOf(request), {
        expectRequest: { ...requestAddress(request, own), bodyContains, ...more },
      });
    }
    // A short text could be anywhere in a body.
    const unshown = this.texts.filter(({ text }) => text.length > 3 && this.unread.isOpen(text));
    for (const { text, act, writes } of unshown.slice(0, MOST_SENT)) {
      const request = writes.find((one) => spellingIn(one, text));
      // A unique value has a warning of its own.
      if (!own.isUnique(text))
        warnings.push(`No page showed ${quote(text)} again, so the case would not notice if the server lost it.`);
      if (!request) continue;
      const bodyContains = escapeReferences(spellingIn(request, text) ?? '');
      act.steps.push(...statusOf(request), { expectRequest: { ...requestAddress(request, own), bodyContains } });
    }
    for (const { act, steps } of this.revisits) act.tail.push(...steps);
  }
}
