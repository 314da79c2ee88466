// A delete that the tester did on the page stays among the steps, where it is checked. A run that fails before it would
// leave its record behind, so the case also gets a copy under `ifFailed`, where that can hit nothing but the run's own.
import type { Recording } from '../../../cases/recording/surface-recorder.ts';
import { escapeReferences } from '../../../cases/references.ts';
import { asObject, type JsonObject, omit } from '../../../core/objects.ts';
import { percentDecoded } from '../../../core/text.ts';
import { holdsWords } from '../../../core/words.ts';
import { routeOf, withoutPaging } from './addresses.ts';
import type { Look } from './watcher.ts';

/** The list, the record's page, and the page that asks. */
const MOST_PAGES = 3;
const ON_ELEMENT = ['click', 'hover', 'fill', 'type', 'select', 'check', 'uncheck'];

/** What was done since a page was opened or last saved anything. */
interface Run {
  start: Look;
  steps: JsonObject[];
  canBeOpened: boolean;
}

interface Done {
  before: Look;
  after: Look;
  /** Its steps, without checks. */
  steps: readonly JsonObject[];
  hasSaved: boolean;
  removes: boolean;
  hasLoaded: boolean;
  /** The page after it is the answer to a form, which its address does not give again. */
  isSentBack: boolean;
}

const targetOf = (step: JsonObject): unknown => ON_ELEMENT.map((action) => step[action]).find(Boolean);
const isByPlace = (step: JsonObject): boolean => asObject(targetOf(step)).nth !== undefined;

export class CleanUp {
  /** Since the last save. A delete may go by way of a page that asks, so each run has the steps of the later ones too. */
  private runs: Run[] = [];
  private isOnNewPage = true;
  private canBeOpened = true;
  /** The last thing that was saved, if it was a delete. */
  private removal: { runs: Run[]; end: Look } | undefined;

  note({ before, after, steps, hasSaved, removes, hasLoaded, isSentBack }: Done): void {
    const runs = [
      ...this.runs,
      ...(this.isOnNewPage ? [{ start: before, steps: [], canBeOpened: this.canBeOpened }] : []),
    ]
      .slice(-MOST_PAGES)
      .map((run) => ({ ...run, steps: [...run.steps, ...steps] }));
    if (hasSaved) this.removal = removes ? { runs, end: after } : undefined;
    [this.runs, this.isOnNewPage] = [hasSaved ? [] : runs, hasSaved || hasLoaded];
    if (hasLoaded) this.canBeOpened = !isSentBack;
  }

  /** Empty if the recording did not end with a delete of something that it had made. */
  steps(recording: Recording): JsonObject[] {
    const { runs = [], end } = this.removal ?? {};
    const copies = runs
      .toReversed()
      // On a later page, a place may be any record's.
      .filter((run, index) => index === 0 || !run.steps.some(isByPlace))
      .map((run) => copyOf(run, end as Look, recording));
    if (copies.length === 0 || copies[0]?.length === 0) return [];
    const copy = copies.find((steps) => steps?.length);
    if (!copy)
      recording.warnings.push(
        'A run that fails will leave its record behind: the delete at the end is not tied to that record, so it is not repeated. Add clean-up under "finally".',
      );
    return copy ?? [];
  }
}

/** Empty if the run deleted nothing of the recording's own. Undefined if a copy might hit another record. */
function copyOf({ start, steps, canBeOpened }: Run, end: Look, { own, links }: Recording): JsonObject[] | undefined {
  const isLeft = (value: string): boolean =>
    end.blocks.some(({ kind, text }) => kind !== 'notice' && holdsWords(text, value));
  const value = own.all.find((one) => own.isUnique(one) && holdsWords(start.text, one) && !isLeft(one));
  if (value === undefined) return [];
  const targets = steps.map(targetOf);
  const isPlain = steps.every((step, index) => targets[index] || 'dialog' in step || 'press' in step);
  const address = escapeReferences(withoutPaging(start.url));
  const opening = links.apply('', { open: address });
  const isOwnPage = opening.open !== address || percentDecoded(routeOf(start.url)).split('/').includes(value);
  const text = escapeReferences(value);
  const isOwnRow = JSON.stringify(targets).includes(JSON.stringify(text).slice(1, -1)) && !steps.some(isByPlace);
  if (!canBeOpened || !isPlain || !(isOwnPage || isOwnRow)) return undefined;
  const isTitle = start.blocks.some((block) => block.isHeading && holdsWords(block.text, value));
  return [
    opening,
    { expect: isTitle ? { target: { role: 'heading', hasText: text } } : { text } },
    ...steps.map((step) => omit(step, 'was')),
  ];
}
