// The one place that names our own servers and composites.
import { recordCase } from '../../composites/record-case.ts';
import { replayCase } from '../../composites/replay-case.ts';
import { status } from '../../composites/status.ts';
import { verifyApiVsDb } from '../../composites/verify-api-vs-db/tool.ts';
import type { GatewayParts } from '../gateway/gateway.ts';

export const PARTS: GatewayParts = {
  servers: {
    postgres: async () => (await import('../servers/db/server.ts')).postgresServer,
    mysql: async () => (await import('../servers/db/server.ts')).mysqlServer,
    tv: async () => (await import('../servers/tv/server.ts')).tvServer,
    tasks: async () => (await import('../servers/tasks/server.ts')).tasksServer,
  },
  composites: [status, verifyApiVsDb, recordCase, replayCase],
};
