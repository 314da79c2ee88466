// The one place that names the qe__ tools. Each reaches other servers only through `context.call`.
import type { OpenSurfaces } from '../src/cases/surface.ts';
import type { InProcessServer } from '../src/core/in-process-server.ts';
import { proveCase, repairCase } from './mend-case.ts';
import { pageObjectFromUrl } from './page-object/tool.ts';
import { recordCase } from './record-case.ts';
import { replayCase } from './replay-case.ts';
import { reproFromJira } from './repro-from-jira/tool.ts';
import { status } from './status.ts';
import { triageFlaky } from './triage-flaky/tool.ts';
import { verifyApiVsDb } from './verify-api-vs-db/tool.ts';

export function qeServer(openSurfaces: OpenSurfaces): InProcessServer {
  return {
    tools: [
      status,
      verifyApiVsDb,
      recordCase(openSurfaces),
      replayCase(openSurfaces),
      proveCase(openSurfaces),
      repairCase(openSurfaces),
      triageFlaky,
      pageObjectFromUrl,
      reproFromJira(openSurfaces),
    ],
  };
}
