import { unlink } from 'node:fs';
import { join } from 'node:path';
import type { Launch } from '../../config/plan.ts';
import { messageOf } from '../../core/errors.ts';
import { readJsonIfSound, writeFileAtomic } from '../../core/files.ts';
import { homeFolder, PRODUCT } from '../../core/installation.ts';
import { stringifyJson } from '../../core/json.ts';
import { log } from '../../core/log.ts';
import { asObject, isObject } from '../../core/objects.ts';
import { digest } from '../../core/text.ts';
import type { Stamps } from './given-files.ts';
import type { Listing } from './listing.ts';

const CACHE_VERSION = 1;

export interface Cached {
  listing: Listing;
  stamps: Stamps;
}

function isList(list: unknown): boolean {
  const { entries, warnings } = asObject(list);
  return (
    Array.isArray(warnings) &&
    Array.isArray(entries) &&
    entries.every((entry) => typeof asObject(entry).name === 'string')
  );
}

/** A server's lists on disk. The file's name is a hash of its definition, so none of its secrets is stored. */
export class ListCache {
  private readonly path: string;
  private written: string | undefined;

  constructor(launch: Launch) {
    // The bundler names this file by a hash of all the code that it can load, which defines our own servers' tools.
    const code = launch.kind === 'in-process' ? import.meta.url : '';
    this.path = join(homeFolder(), 'cache', `${digest(PRODUCT.version + code + JSON.stringify(launch), 32)}.json`);
  }

  /** Undefined if there is none, or it is damaged or of another version. */
  read(): Cached | undefined {
    const { version, listing, stamps } = asObject(readJsonIfSound(this.path));
    const { lists, capabilities, offered } = asObject(listing);
    const isSound =
      isObject(stamps) &&
      isObject(capabilities) &&
      Array.isArray(offered) &&
      isObject(lists) &&
      'tools' in lists &&
      Object.values(lists).every(isList);
    return version === CACHE_VERSION && isSound ? ({ listing, stamps } as Cached) : undefined;
  }

  remove(): void {
    this.written = undefined;
    unlink(this.path, () => {});
  }

  write(cached: Cached): void {
    const text = stringifyJson({ version: CACHE_VERSION, ...cached });
    if (text === this.written) return;
    this.written = text;
    try {
      writeFileAtomic(this.path, text);
    } catch (error) {
      log.warn(`The tool list cannot be cached, so the next start will be slower: ${messageOf(error)}`);
    }
  }
}
