// The TV, as cases see it.
import { answerOf } from '../../../cases/answers.ts';
import type { Gateway, PlannedCall, Surface, Target } from '../../../cases/surface.ts';
import { asObject, objectsIn, omit, ownValue } from '../../../core/objects.ts';
import type { ToolInfo } from '../../../core/tool.ts';
import type { Problem } from '../../../core/validation.ts';
import { TOOLS } from '../tools/index.ts';
import { addressOf, callDevice, tvPrefix } from './device.ts';
import { TvLease } from './lease.ts';
import { tvShortfall } from './shortfall.ts';
import { TV_STEPS } from './steps.ts';

const TV_IS_OFF = 'To run TV steps, add "tv" with its devices under "servers" in the config.';
/** Arguments in tv-debug-mcp's files that mean nothing here, by tool. */
const FOREIGN_ARGUMENTS: Record<string, string> = {
  state: 'format',
  snapshot: 'format',
  sequence: 'report',
  record: 'heartbeatMs',
};

const hasServer = (rig: Gateway): boolean => rig.servers().some(({ use }) => use === 'tv');

/** Its name within the tv server, of this gateway or another. */
const tvToolOf = ({ use, name }: ToolInfo): string | undefined =>
  use === 'tv' ? name : /(?:^|__)tv__(\w+)$/.exec(name)?.[1];

async function check(
  all: readonly PlannedCall[],
  device: string | undefined,
  rig: Gateway,
): Promise<Target | undefined> {
  const wanted = addressOf(device, rig);
  const takesDevice = ({ on, info }: PlannedCall): boolean =>
    on === 'tv' || 'device' in asObject(info.inputSchema.properties);
  const steps = all.filter(
    (step) => step.tool.startsWith(wanted.prefix) && (step.args.device ?? wanted.id) === wanted.id && takesDevice(step),
  );
  if (steps.length === 0) return undefined;
  const calls = steps.map(({ tool, args }) => ({ call: tool.slice(wanted.prefix.length), arguments: args }));
  const answer = answerOf(await callDevice(rig, wanted, 'check', { steps: calls }));
  const id = String(answer.device);
  return {
    device: wanted.site + id,
    look: id,
    steps: new Set(steps),
    problems: (answer.problems as Problem[]).flatMap(({ path: [index, ...path], message }) => {
      const step = steps[Number(index)];
      return step ? [{ step, path, message }] : [];
    }),
    acquire: ({ meta, redactor, tap }) => new TvLease(rig, { ...wanted, id }, meta, redactor).take(tap),
  };
}

export const tvSurface: Surface = {
  name: 'tv',
  steps: TV_STEPS,
  tools: TOOLS.map((tool) =>
    tool(() => Promise.reject(new Error('A surface only reads the definitions of its tools.'))),
  ),
  startRecorder: async (...given) => (await import('./recorder.ts')).startRecorder(...given),
  isOn: (device, rig) => device !== undefined || hasServer(rig),
  check,

  address(step, device, rig) {
    if (step.on !== undefined && step.on !== 'tv') return undefined;
    const { prefix, id } = addressOf(device, rig);
    const start = step.on ? '' : [prefix, tvPrefix(rig)].find((one) => step.tool.startsWith(one));
    if (start === undefined) return undefined;
    const bare = step.tool.slice(start.length);
    const args = omit(step.args, ownValue(FOREIGN_ARGUMENTS, bare) ?? '');
    return { ...step, args, tool: (args.device ?? id) === id ? prefix + bare : step.tool };
  },

  whyUnknown: (tool, rig) => (tool.startsWith(tvPrefix(rig)) && !hasServer(rig) ? TV_IS_OFF : undefined),

  dialectOf(info) {
    const tool = tvToolOf(info);
    if (tool === undefined) return undefined;
    return { blamesApp: true, shortfall: ({ args }, answer, show) => tvShortfall(tool, args, answer, show) };
  },

  /** `all` stands for this gateway's devices, and `lab/all` for those of the one mounted as `lab`. */
  async expand(device, rig) {
    const { prefix, id, site } = addressOf(device, rig);
    const listed = id === 'all' ? objectsIn(answerOf(await rig.call(`${prefix}devices`, {})).devices) : [{ id }];
    return listed.map((one) => `${site}${one.id ?? ''}`);
  },
};
