import type { GivenFile } from '../../config/plan.ts';
import { NO_FILE, stampOf } from '../../core/files.ts';

/** Each file's stamp when the server last read it. A file that the server itself writes has none. */
export type Stamps = Record<string, string | null>;

/** Tells when a local file that a server is given, such as an OpenAPI spec, has changed since it was read. */
export class GivenFiles {
  stamps: Stamps = {};

  constructor(private readonly files: readonly GivenFile[]) {}

  /** Call just before the server starts. */
  take(): void {
    for (const { path } of this.files) if (this.stamps[path] !== null) this.stamps[path] = stampOf(path);
  }

  /** A running server is not restarted for its code, nor for a data file that it started without and may have made. */
  haveChanged({ isRunning }: { isRunning: boolean }): boolean {
    const mayRestart = ({ path, kind }: GivenFile): boolean =>
      kind === 'spec' || (kind === 'data' && this.stamps[path] !== NO_FILE);
    return this.files.some((file) => (!isRunning || mayRestart(file)) && this.differs(file));
  }

  /** Call when the server has been at work. A data file that changed meanwhile is its own output. True if one did. */
  learnOutputs(): boolean {
    const outputs = this.files.filter((file) => file.kind === 'data' && this.differs(file));
    for (const { path } of outputs) this.stamps[path] = null;
    return outputs.length > 0;
  }

  private differs({ path }: GivenFile): boolean {
    return this.stamps[path] !== null && this.stamps[path] !== stampOf(path);
  }
}
