const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 30_000;

/** One failure costs no pause. Each further one in a row doubles it. */
export class BackOff {
  private failures = 0;
  private failedAt = 0;

  noteFailure(): void {
    this.failures++;
    this.failedAt = Date.now();
  }

  noteSuccess(): void {
    this.failures = 0;
  }

  /** Whether a try that nobody has asked for is worth it. */
  get isLongPast(): boolean {
    return Date.now() - this.failedAt > LONGEST_PAUSE_MS;
  }

  /** The pause before a stream that has ended is opened again. One that had lasted counts as a success. */
  pauseAfterStream(openedAt: number): number {
    if (Date.now() - openedAt > 2 * LONGEST_PAUSE_MS) this.noteSuccess();
    this.noteFailure();
    return Math.max(FIRST_PAUSE_MS, this.remainingMs);
  }

  get remainingMs(): number {
    const pause = this.failures < 2 ? 0 : Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** (this.failures - 2));
    return Math.max(0, this.failedAt + pause - Date.now());
  }
}
