// The secrets that the app was given, which its screen may show in a form that no redactor would find.
import { isDeepStrictEqual } from 'node:util';
import type { Redactor } from '../../../secrets/redactor.ts';
import type { Page } from '../protocol/page.ts';
import { type Collector, Ring } from './collector.ts';

/** In a call's `_meta`: its arguments hold a secret of the case, which a device of another gateway cannot know. */
export const HAS_SECRET = 'qualien-mcp/secret';
/** In the `_meta` of a `screenshot` for such a device: the texts on its screen that hold a secret of the case. */
export const SECRET_TEXTS = 'qualien-mcp/secret-texts';
const KEPT = 50;

export const hasSecret = (args: object, redactor: Redactor): boolean => !isDeepStrictEqual(redactor.value(args), args);

export class GivenSecrets implements Collector {
  /** Since the launch. */
  hasAny = false;
  /** Each as far as it was typed. They outlive a launch, as an app can keep them. */
  readonly typed = new Ring<{ text: string }>(KEPT);

  /** The pictures that the app had made itself before it was given the first, by their keys. */
  earlierImages: ReadonlySet<string> | undefined;

  /** With a `page`, the secret is yet to be entered there, so that what it shows now does not hold it. */
  async note(page?: Page): Promise<void> {
    this.hasAny = true;
    if (this.earlierImages) return;
    this.earlierImages = new Set();
    if (page) this.earlierImages = new Set(await page.module('writing').madeImages());
  }

  async listen(): Promise<void> {}

  reset(): void {
    this.hasAny = false;
    this.earlierImages = undefined;
  }
}
