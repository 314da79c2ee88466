// A test that forgets `await` would pass whatever its call or comparison finds. A worker runs one test at a time.
const running = new Set<Promise<unknown>>();

export function watched<Value>(work: Promise<Value>): Promise<Value> {
  running.add(work);
  return work.finally(() => running.delete(work));
}

/** Whether the test that has ended left some work running. */
export function takeUnawaited(): boolean {
  const isAny = running.size > 0;
  running.clear();
  return isAny;
}
