// A TV maker's command-line tool, which may be missing, may fall silent, and may never end.
import { tmpdir } from 'node:os';
import { stripVTControlCharacters } from 'node:util';
import { UserError } from '../../../core/errors.ts';
import { MB } from '../../../core/limits.ts';
import { Child } from '../../../core/processes/child.ts';
import { shorten } from '../../../core/text.ts';
import { settlesWithin, unlessAborted } from '../../../core/waiting.ts';
import type { Environment } from './platform.ts';

export interface Said {
  /** Both streams, without colours and carriage returns. */
  text: string;
  /** It ended with code 0, or printed what was awaited. */
  isOk: boolean;
  timedOut: boolean;
  /** For a message: the command and its last words. */
  summary: string;
}

interface RunOptions {
  timeoutMs: number;
  signal?: AbortSignal | undefined;
  /** Stops waiting once this is printed. */
  until?: RegExp;
}

export class VendorCli {
  constructor(
    private readonly env: Environment,
    /** How to get the tools. */
    private readonly cure: string,
    private readonly sparesDescendants = false,
  ) {}

  async run(command: string, args: string[], options: RunOptions): Promise<Said> {
    const { child, said } = await this.start(command, args, options);
    await child.stop();
    return said;
  }

  /** Like `run`, but the caller ends the program. */
  async start(
    command: string,
    args: string[],
    { timeoutMs, signal, until }: RunOptions,
  ): Promise<{ child: Child; said: Said }> {
    signal?.throwIfAborted();
    const child = new Child({ command, args, env: this.env, cwd: tmpdir(), sparesDescendants: this.sparesDescendants });
    let output = '';
    const text = (): string => stripVTControlCharacters(output).replaceAll('\r', '');
    const printed = new Promise<true>((resolve) => {
      for (const stream of [child.stdout, child.stderr]) {
        stream.on('data', (chunk: Buffer) => {
          output = (output + chunk).slice(-MB);
          // The rest of the line, such as the last digits of a port, may be on its way.
          if (until?.test(text())) setTimeout(resolve, output.endsWith('\n') ? 0 : 250, true);
        });
      }
    });
    const outcome = Promise.race([printed, child.exited]);
    try {
      const timedOut = !(await unlessAborted(settlesWithin(outcome, timeoutMs), signal));
      const exit = timedOut ? { code: null, text: `gave no answer within ${timeoutMs} ms` } : await outcome;
      if (exit !== true && exit.text.startsWith('could not start'))
        throw new UserError(`${command} ${exit.text.replace(/\. Install it.*/, '')}. ${this.cure}`);
      const words = shorten(text().trim().split('\n').slice(-6).join(' | '), 600);
      const ending = exit === true || exit.code === 0 ? 'said' : `${exit.text}${words && ', and said'}`;
      const summary = `"${[command, ...args].join(' ')}" ${ending}${words ? `: ${words}` : ending === 'said' ? ' nothing' : ''}`;
      return { child, said: { text: text(), isOk: exit === true || exit.code === 0, timedOut, summary } };
    } catch (error) {
      await child.stop();
      throw error;
    }
  }
}
