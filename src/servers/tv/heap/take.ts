// Streams a snapshot from the engine to disk. The file gets its name only once it has been read back whole.
import { randomUUID } from 'node:crypto';
import { closeSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { replaceFile } from '../../../core/files.ts';
import { LIMITS, LimitError } from '../../../core/limits.ts';
import { cannotWrite } from '../../../core/output-files.ts';
import { removeIfWeDie } from '../../../core/processes/watchdog.ts';
import { TimeoutError, unlessAborted } from '../../../core/waiting.ts';
import type { Redactor } from '../../../secrets/redactor.ts';
import type { App } from '../driving/app.ts';
import { ProtocolError } from '../protocol/errors.ts';
import { analyze } from './analyze.ts';
import { Scrubber } from './scrubber.ts';

const NO_SNAPSHOTS =
  'This engine gives no heap snapshots. To see DOM nodes and listeners leak, compare profile metrics.';

export interface SnapshotRequest {
  path: string;
  topN: number;
  timeoutMs: number;
  /** That of the case that asks. */
  redactor?: Redactor | undefined;
}

function onDisk<Value>(path: string, work: () => Value): Value {
  try {
    return work();
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

/** Returns the number of bytes, which is 0 on an engine that has no snapshots. */
async function receive({ page, session, signal }: App, file: number, request: SnapshotRequest): Promise<number> {
  const { path, timeoutMs } = request;
  const { connection } = page;
  const failure = new AbortController();
  let bytes = 0;
  await connection.attempt('HeapProfiler.enable');
  await session.collectors.network.learnCookies(connection);
  const redactor = session.collectors.network.redactor();
  if (request.redactor) redactor.adopt(request.redactor);
  const scrubber = new Scrubber(redactor);
  const write = (chunk: string, isLast = false): void => {
    try {
      const data = Buffer.from(scrubber.take(chunk, isLast));
      bytes += data.length;
      if (bytes > LIMITS.heapSnapshot.max)
        throw new LimitError(LIMITS.heapSnapshot, 'The snapshot', 'Take it earlier, while the leak is smaller.');
      onDisk(path, () => writeFileSync(file, data));
    } catch (error) {
      failure.abort(error);
    }
  };
  const stopListening = connection.on('HeapProfiler.addHeapSnapshotChunk', ({ chunk }) => write(String(chunk)));
  try {
    const taken = connection.send('HeapProfiler.takeHeapSnapshot', { reportProgress: false }, { timeoutMs });
    await unlessAborted(taken, AbortSignal.any([signal, failure.signal]));
    write('', true);
    failure.signal.throwIfAborted();
    // Frees the engine's copy of the snapshot, which a TV has little room for.
    await connection.send('HeapProfiler.disable').catch(() => {});
    return bytes;
  } catch (error) {
    if (error instanceof ProtocolError && error.isUnknownMethod) return 0;
    // The engine would send the rest of this snapshot into the next one.
    if (!(error instanceof ProtocolError)) session.disconnect('a heap snapshot was interrupted');
    if (!(error instanceof TimeoutError)) throw error;
    throw new TimeoutError(
      `The snapshot did not end within ${timeoutMs} ms (${bytes} bytes arrived), and no file was kept. Raise timeoutMs.`,
    );
  } finally {
    stopListening();
  }
}

export async function takeSnapshot(app: App, request: SnapshotRequest): Promise<object> {
  const { path, topN } = request;
  const { session, signal } = app;
  // The refs of tv__snapshot hold elements, which would show as a leak.
  if (session.refs.generation > 0) {
    await app.page.app.releaseRefs();
    session.refs.noteRelease();
  }
  app.page.keepFrames([]);
  const draft = `${path}.${randomUUID()}.tmp`;
  const file = onDisk(path, () => {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    // It holds the app's data, so only its owner may read it.
    return openSync(draft, 'wx', 0o600);
  });
  const stopGuarding = removeIfWeDie(draft);
  try {
    const bytes = await receive(app, file, request).finally(() => closeSync(file));
    if (bytes === 0) return { ok: false, warning: NO_SNAPSHOTS };
    const job = { kind: 'summary', file: { path: draft, name: 'What the engine sent' }, topN } as const;
    const summary = await analyze(job, { signal, progress: () => {} });
    onDisk(path, () => replaceFile(draft, path));
    return { ok: true, path, bytes, summary };
  } finally {
    rmSync(draft, { force: true });
    stopGuarding();
  }
}
