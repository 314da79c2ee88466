// The secrets that the app was given, which its screen may show in a form that no redactor would find.
import { isDeepStrictEqual } from 'node:util';
import type { Redactor } from '../../../secrets/redactor.ts';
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

  async listen(): Promise<void> {}

  reset(): void {
    this.hasAny = false;
  }
}
