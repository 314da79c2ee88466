import * as z from 'zod';
import { deviceTool, ignored } from './define.ts';

export const sequence = deviceTool({
  name: 'sequence',
  description:
    'Runs steps as one case while nothing else drives the TV, after checking all of them. Returns ok and each ' +
    "step's verdict, time and result. Steps: {launch:{relaunch:true}} {press:KEY,repeat} {longpress:KEY,durationMs} " +
    '{goto:{…}} {menu:item} {wait:{condition},timeoutMs,stableMs} {expect:{condition}} {eval:js} {sleep:ms} ' +
    '{state:true} {snapshot:true} {videoState:true,expectAdvancing} {call:tool,arguments,match}.',
  input: {
    steps: z.array(z.unknown()),
    stopOnFail: z.boolean().default(true),
    report: ignored(z.enum(['compact', 'full'])),
    mode: z
      .enum(['run', 'check', 'reserve', 'renew', 'release'])
      .optional()
      .describe('For the case runner. Leave out.'),
  },
  effect: 'execute',
  effectOf: ({ mode = 'run' }) => (mode === 'run' ? 'execute' : 'read'),
  run: async (args, call) => (await import('../sequence.ts')).sequence(args, call),
});
