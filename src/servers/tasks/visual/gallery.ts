import { join } from 'node:path';
import { writeFileAtomic } from '../../../core/files.ts';
import { SetupError } from './stage.ts';

/** A folder of pictures with a limit on its size. */
export class Gallery {
  private used = 0;

  constructor(
    private readonly folder: string,
    private readonly mostBytes: number,
  ) {}

  save(name: string, bytes: Buffer): string {
    this.used += bytes.length;
    if (this.used > this.mostBytes) {
      throw new SetupError(`The pictures take more than ${this.mostBytes} bytes. Raise visual.limits.artifactBytes.`);
    }
    const path = join(this.folder, name);
    writeFileAtomic(path, bytes);
    return path;
  }
}
