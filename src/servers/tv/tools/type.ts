import * as z from 'zod';
import { asText } from '../../../core/fields.ts';
import { deviceTool } from './define.ts';

export const type = deviceTool({
  name: 'type',
  description:
    'Types into the focused field, or on the on-screen keyboard that shows, and checks each character on the screen.',
  input: {
    text: asText(z.string().min(1).max(500)),
    with: z.enum(['keyboard', 'remote']).optional().describe("remote: the remote's own keys, as for a PIN."),
  },
  effect: 'write',
  drives: true,
  run: async (args, { app, isSecret }) => (await import('../driving/type.ts')).type(await app(), args, isSecret),
});
