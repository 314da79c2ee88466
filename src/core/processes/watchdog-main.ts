// Runs in a process of its own. Its stdin closes however the gateway ends, SIGKILL included; it then cleans up.
import { rmSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { endTrees } from './tree.ts';
import type { Charge } from './watchdog.ts';

const charges = new Map<string, Charge>();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});

for await (const line of createInterface({ input: process.stdin })) {
  try {
    const [mark, charge] = JSON.parse(line) as [string, Charge?];
    if (charge) charges.set(mark, charge);
    else charges.delete(mark);
  } catch {
    // The gateway died in mid-line.
  }
}

await endTrees([...charges.values()].flatMap(({ pid, mark }) => (pid === undefined ? [] : { pid, mark })));
for (const { scratchFolder } of charges.values()) {
  if (scratchFolder) rmSync(scratchFolder, { recursive: true, force: true, maxRetries: 3 });
}
