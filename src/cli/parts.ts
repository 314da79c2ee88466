// The one place that names our own servers.
import { OWN_KEY } from '../config/layer.ts';
import type { GatewayParts } from '../gateway/gateway.ts';
import { openSurfaces } from './surfaces.ts';

export const PARTS: GatewayParts = {
  servers: {
    postgres: async () => (await import('../servers/db/server.ts')).postgresServer,
    mysql: async () => (await import('../servers/db/server.ts')).mysqlServer,
    async tv() {
      const { tvServer } = await import('../servers/tv/server.ts');
      return (settings) => tvServer(settings, openSurfaces);
    },
    jira: async () => (await import('../servers/jira/server.ts')).jiraServer,
    docker: async () => (await import('../servers/docker/server.ts')).dockerServer,
    openapi: async () => (await import('../servers/openapi/server.ts')).openApiServer,
    web: async () => (await import('../servers/web/server.ts')).webServer,
    tasks: async () => (await import('../servers/tasks/server.ts')).tasksServer,
    async [OWN_KEY]() {
      const { qeServer } = await import('../../composites/server.ts');
      return () => qeServer(openSurfaces);
    },
  },
  needs: {
    verify_api_vs_db: ({ isDatabase }) => isDatabase,
    repro_from_jira: ({ use }) => use === 'jira',
  },
};
