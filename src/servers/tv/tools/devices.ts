import * as z from 'zod';
import { messageOf } from '../../../core/errors.ts';
import { defineTool } from '../../../core/tool.ts';
import type { Session } from '../session.ts';
import type { TvTool } from './define.ts';

export async function reachOf(session: Session): Promise<{ reachable: boolean; status?: string; problem?: string }> {
  try {
    return { reachable: true, status: await session.platform.probe() };
  } catch (error) {
    return { reachable: false, problem: messageOf(error) };
  }
}

export const devices: TvTool = (open) =>
  defineTool({
    name: 'devices',
    description:
      'Lists the TVs and browsers, whether each is reachable and why not, and what it can do. ' +
      'The other TV tools take one as `device`, or use the default.',
    input: z.strictObject({}),
    effect: 'read',
    async run() {
      const sessions = await open();
      const { devices: all, defaultDevice, file } = sessions.list();
      const rows = all.map(async ({ id, platform, name, engine, appId }) => {
        const session = sessions.get(id);
        const capabilities = {
          install: session.platform.packageType ?? false,
          relaunch: session.platform.start ? 'restart' : 'reload',
          inputMode: session.inputMode,
        };
        return {
          id,
          platform,
          name,
          engine,
          appId,
          ...(await reachOf(session)),
          attached: session.livePage !== undefined,
          capabilities,
        };
      });
      return { defaultDevice, file, devices: await Promise.all(rows) };
    },
  });
