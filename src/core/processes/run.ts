import { MB } from '../limits.ts';
import { settlesWithin, unlessAborted } from '../waiting.ts';
import { Child, type Command, type Exit } from './child.ts';

const OUTPUT_KEPT = 64 * MB;

export interface RunOptions {
  timeoutMs: number;
  signal?: AbortSignal | undefined;
  input?: string | Buffer;
  /** Of the output. Default: UTF-8. */
  encoding?: BufferEncoding;
}

export interface Finished extends Exit {
  stdout: string;
  stderr: string;
  timedOut: boolean;
  /** Output past 64 MB a stream was dropped. */
  truncated: boolean;
}

/** Runs a program to its end or its deadline. Its descendants are gone when this settles. Rejects only on abort. */
export async function runToEnd(command: Command, options: RunOptions): Promise<Finished> {
  const { timeoutMs, signal, input, encoding } = options;
  signal?.throwIfAborted();
  const child = new Child(command);
  const outputs = [child.stdout, child.stderr].map((stream) => {
    const output = { chunks: [] as Buffer[], size: 0 };
    stream.on('data', (chunk: Buffer) => {
      output.size += chunk.length;
      if (output.size <= OUTPUT_KEPT) output.chunks.push(chunk);
    });
    return output;
  });
  child.stdin.end(input);
  const hasEnded = await unlessAborted(settlesWithin(child.exited, timeoutMs), signal).finally(() => child.stop());
  const exit = hasEnded ? await child.exited : { code: null, text: `did not end within ${timeoutMs} ms` };
  const [stdout = '', stderr = ''] = outputs.map(({ chunks }) => Buffer.concat(chunks).toString(encoding));
  return { ...exit, stdout, stderr, timedOut: !hasEnded, truncated: outputs.some(({ size }) => size > OUTPUT_KEPT) };
}
