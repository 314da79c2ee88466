import * as z from 'zod';
import { UserError } from '../../../core/errors.ts';
import { text } from '../../../core/fields.ts';
import type { ToolContext } from '../../../core/tool.ts';
import { outputPath } from '../output-path.ts';
import { checkArguments } from './actions.ts';
import { deviceTool, type TvTool } from './define.ts';

const SNAPSHOT = { extension: 'heapsnapshot', start: /^\s*\{\s*"snapshot"\s*:/ };

const input = {
  action: z.enum(['snapshot', 'diff', 'retainers']),
  path: text.optional(),
  before: text.optional(),
  after: text.optional(),
  className: text.optional().describe('A constructor, or "Detached".'),
  topN: z.int().min(1).max(200).default(20),
  timeoutMs: z.int().min(1).max(600_000).default(120_000),
};

type Arguments = z.output<z.ZodObject<typeof input>>;

const TAKES = {
  snapshot: { may: ['path'] },
  diff: { must: ['before', 'after'] },
  retainers: { must: ['path', 'className'] },
};

const onDevice = deviceTool({
  name: 'heap',
  description:
    'Finds leaks. snapshot: saves the heap to path, with a summary. diff: what grew from file before to file after. ' +
    'retainers: who holds the className objects in the file at path.',
  input,
  effect: 'read',
  isLong: true,
  paths: { path: 'write', before: 'read', after: 'read' },
  pathsOf: ({ action }) => ({ path: action === 'snapshot' ? 'write' : 'read' }),
  drives: true,
  async run({ path: given, topN, timeoutMs }, { session, app, context: { redactor } }) {
    const path = outputPath(given, session.device.id, SNAPSHOT);
    if ((await import('../profile/recording.ts')).isRecording(session))
      throw new UserError('A CPU profile is being recorded, and a snapshot would distort it. Stop the profile first.');
    return (await import('../heap/take.ts')).takeSnapshot(await app(), { path, topN, timeoutMs, redactor });
  },
});

async function onFiles(args: Arguments, context: ToolContext): Promise<object> {
  const { action, path = '', before = '', after = '', className = '', topN } = args;
  const { analyze, sourceAt } = await import('../heap/analyze.ts');
  return action === 'diff'
    ? analyze({ kind: 'diff', before: sourceAt(before), after: sourceAt(after), topN }, context)
    : analyze({ kind: 'retainers', file: sourceAt(path), className, topN }, context);
}

/** Only `snapshot` needs a device. */
export const heap: TvTool = (sessions) => {
  const tool = onDevice(sessions);
  return {
    ...tool,
    run(given, context) {
      const args = given as Arguments;
      checkArguments(args, TAKES);
      return args.action === 'snapshot' ? tool.run(args, context) : onFiles(args, context);
    },
  };
};
