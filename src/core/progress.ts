// Progress of work whose total is not known. One count serves a whole call, since it must only go up.
import type { ToolContext } from './tool.ts';

type Call = Pick<ToolContext, 'progress'>;

const HEARTBEAT_MS = 10_000;
const NOTICE_EVERY_MS = 250;
const counts = new WeakMap<Call, number>();

export function tellProgress(call: Call, message?: string): void {
  const progress = (counts.get(call) ?? 0) + 1;
  counts.set(call, progress);
  call.progress(message === undefined ? { progress } : { progress, message });
}

/** For work with deadlines of its own, during which the call's deadline must not pass. */
export async function keptAlive<Value>(call: Call, work: () => Promise<Value>): Promise<Value> {
  const heartbeat = setInterval(() => tellProgress(call), HEARTBEAT_MS);
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
  }
}

/** For a loop with many quick turns: the returned function says whether a notice is due. */
export function noticeTimer(): () => boolean {
  let dueAt = 0;
  return () => {
    if (performance.now() < dueAt) return false;
    dueAt = performance.now() + NOTICE_EVERY_MS;
    return true;
  };
}
