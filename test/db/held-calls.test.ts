// What our own tools can ask of the call path. No shipped tool shows the answers, so this gateway has one more.
import { expect, test, vi } from 'vitest';
import * as z from 'zod';
import { shellCaller } from '../../src/cli/lifetime.ts';
import { PARTS } from '../../src/cli/parts.ts';
import { CONFIG_SCHEMAS } from '../../src/cli/server-options.ts';
import { loadConfig } from '../../src/config/load.ts';
import { callTool } from '../../src/gateway/call-path.ts';
import { Gateway } from '../../src/gateway/gateway.ts';
import { fixture, workspace } from '../support/workspace.ts';

const composite = (name, run) => ({ name, description: name, input: z.strictObject({}), effect: 'read', run });

test('a tool can ask whether a call only reads, and a hold reaches the calls that a held call makes', async () => {
  const space = workspace({
    api: fixture('scripted', { TOOLS: '["order", "get_order"]' }),
    postgres: { env: { DATABASE_URI: 'postgres://127.0.0.1:1/none' }, readOnly: false },
  });
  vi.stubEnv('QUALIEN_MCP_HOME', space.home);
  const composites = [
    composite('writer', (_args, context) => context.call('postgres__query', { sql: 'delete from t' })),
    composite('asker', async (_args, context) => ({
      read: await context.isReadOnly('postgres__query', { sql: 'select 1' }),
      write: await context.isReadOnly('postgres__query', { sql: 'delete from t' }),
      named: await context.isReadOnly('api__get_order', {}),
      doubtful: await context.isReadOnly('api__order', {}),
      unknown: await context.isReadOnly('nothing', {}),
      free: JSON.stringify(await context.call('qe__writer', {})),
      held: JSON.stringify(await context.call('qe__writer', {}, { readOnly: true })),
    })),
  ];
  const config = loadConfig({ cwd: space.project, file: undefined, checkTrust: false, schemas: CONFIG_SCHEMAS });
  const gateway = new Gateway(config, {
    ...PARTS,
    servers: { ...PARTS.servers, qe: async () => () => ({ tools: composites }) },
  });
  space.onDispose(() => gateway.close());
  gateway.open({});
  await gateway.whenListed();
  expect(
    (await callTool(gateway, 'qe__asker', {}, shellCaller(new AbortController().signal))).structuredContent,
  ).toEqual({
    read: true,
    write: false,
    named: true,
    doubtful: false,
    unknown: false,
    free: expect.stringContaining('ECONNREFUSED'),
    held: expect.stringContaining('calls made by qe__asker are read-only'),
  });
});
