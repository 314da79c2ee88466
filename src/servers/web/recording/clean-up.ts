// A delete that the tester did on the page stays among the steps, where it is checked. A run that fails before it would
// leave its record behind, so the case also gets a copy under `ifFailed`, where that can hit nothing but the run's own.
import type { Recording } from '../../../cases/recording/surface-recorder.ts';
import { escapeReferences } from '../../../cases/references.ts';
import { asObject, type JsonObject, omit } from '../../../core/objects.ts';
import { percentDecoded } from '../../../core/text.ts';
import { holdsWords } from '../../../core/words.ts';
import { routeOf, withoutPaging } from './addresses.ts';
import type { Look } from './watcher.ts';

const ON_ELEMENT = ['click', 'hover', 'fill', 'type', 'select', 'check', 'uncheck'];

/** What was done on one page since it was opened or last saved anything. */
interface Run {
  start: Look;
  steps: JsonObject[];
}

interface Done {
  before: Look;
  after: Look;
  /** Its steps, without checks. */
  steps: readonly JsonObject[];
  hasSaved: boolean;
  removes: boolean;
  hasLoaded: boolean;
}

const targetOf = (step: JsonObject): unknown => ON_ELEMENT.map((action) => step[action]).find(Boolean);

export class CleanUp {
  private run: Run | undefined;
  /** The last thing that was saved, if it was a delete. */
  private removal: (Run & { end: Look }) | undefined;

  note({ before, after, steps, hasSaved, removes, hasLoaded }: Done): void {
    const run = { start: this.run?.start ?? before, steps: [...(this.run?.steps ?? []), ...steps] };
    if (hasSaved) this.removal = removes ? { ...run, end: after } : undefined;
    this.run = hasSaved || hasLoaded ? undefined : run;
  }

  /** Empty if the recording did not end with a delete of something that it had made. */
  steps({ own, links, warnings }: Recording): JsonObject[] {
    if (!this.removal) return [];
    const { start, steps, end } = this.removal;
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
    const isOwnRow =
      JSON.stringify(targets).includes(JSON.stringify(text).slice(1, -1)) &&
      targets.every((target) => asObject(target).nth === undefined);
    if (!isPlain || !(isOwnPage || isOwnRow)) {
      warnings.push(
        'A run that fails will leave its record behind: the delete at the end is not tied to that record, so it is not repeated. Add clean-up under "finally".',
      );
      return [];
    }
    const isTitle = start.blocks.some((block) => block.isHeading && holdsWords(block.text, value));
    return [
      opening,
      { expect: isTitle ? { target: { role: 'heading', hasText: text } } : { text } },
      ...steps.map((step) => omit(step, 'was')),
    ];
  }
}
