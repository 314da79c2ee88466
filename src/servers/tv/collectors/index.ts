import { NetworkLog } from '../network/log.ts';
import type { Collector } from './collector.ts';
import { ConsoleLog } from './console-log.ts';
import { GivenSecrets } from './given-secrets.ts';

/** The collectors of one device. */
export function newCollectors() {
  const secrets = new GivenSecrets();
  return {
    console: new ConsoleLog(),
    network: new NetworkLog(() => secrets.typed.entries.map(({ text }) => text)),
    secrets,
  } satisfies Record<string, Collector>;
}
