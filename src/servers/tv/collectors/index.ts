import { NetworkLog } from '../network/log.ts';
import type { Collector } from './collector.ts';
import { ConsoleLog } from './console-log.ts';

/** The collectors of one device. */
export function newCollectors() {
  return {
    console: new ConsoleLog(),
    network: new NetworkLog(),
  } satisfies Record<string, Collector>;
}
