// Steps that the recorder takes by itself, to see what the app has kept. They go as the case's will: through the guards
// and the audit log, with the page's cookies.
import { randomUUID } from 'node:crypto';
import { textOf } from '../../../cases/answers.ts';
import { idsIn } from '../../../cases/recording/lasting.ts';
import type { Recording } from '../../../cases/recording/surface-recorder.ts';
import { escapeReferences } from '../../../cases/references.ts';
import type { JsonObject } from '../../../core/objects.ts';
import { percentDecoded } from '../../../core/text.ts';
import type { ToolResult } from '../../../core/tool.ts';
import type { Session } from '../session.ts';
import { SESSION, SESSIONS } from '../sessions.ts';
import { partsOf } from './questions.ts';

const STEP_MS = 10_000;

export const webKeyOf = ({ context }: Recording): string | undefined =>
  context.servers().find(({ use, state }) => use === 'web' && state !== 'disabled')?.key;

export class OwnSteps {
  /** The parts of the addresses from before the first save, which a replay will find too. */
  private readonly old = new Set<string>();

  constructor(
    readonly recording: Recording,
    readonly session: Session,
  ) {}

  noteOld(urls: readonly string[]): void {
    for (const part of urls.flatMap(partsOf)) this.old.add(part);
  }

  /** Undefined if an id or a name in it has no reference, so that it would ask about the record of the recording's day. */
  written(url: string): string | undefined {
    const { own, links } = this.recording;
    const linked = String(links.apply('', { url: escapeReferences(url) }).url);
    const isPassing = (part: string): boolean =>
      !this.old.has(part) &&
      !own.has(percentDecoded(part)) &&
      !part.includes('${') &&
      (/^\d+$/.test(part) || idsIn(part).length > 0 || own.isIn(percentDecoded(part.replaceAll('+', ' '))));
    return partsOf(linked).some(isPassing) ? undefined : linked;
  }

  /** Undefined, with a warning, if it failed or was refused. */
  async take(tool: string, args: JsonObject, readOnly: boolean): Promise<ToolResult | undefined> {
    const { context, warnings } = this.recording;
    const id = randomUUID();
    SESSIONS.set(id, this.session);
    const options = { readOnly, meta: { [SESSION]: id }, signal: AbortSignal.timeout(STEP_MS) };
    const result = await context
      .call(`${webKeyOf(this.recording)}__${tool}`, args, options)
      .finally(() => SESSIONS.delete(id));
    if (result.isError !== true) return result;
    warnings.push(
      `The recorder could not look for itself, so see that the case checks what it saves. ${textOf(result)}`,
    );
    return undefined;
  }
}
