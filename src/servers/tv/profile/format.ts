// Brings each engine's CPU profile into the format that today's DevTools opens.
import { UserError } from '../../../core/errors.ts';
import { asObject, type JsonObject, objectsIn } from '../../../core/objects.ts';

/** Lines and columns count from 0, and are -1 where unknown. */
export interface CallFrame {
  functionName: string;
  scriptId: string;
  url: string;
  lineNumber: number;
  columnNumber: number;
}

export interface ProfileNode {
  id: number;
  callFrame: CallFrame;
  hitCount?: number | undefined;
  children?: number[];
}

/** Times are in microseconds. The first node is the root. */
export interface CpuProfile {
  nodes: ProfileNode[];
  startTime: number;
  endTime: number;
  samples: number[];
  timeDeltas: number[];
}

export interface Converted {
  profile: CpuProfile;
  /** Microseconds, by node id. */
  selfTimes: Map<number, number>;
  /** Null for an engine that times each call instead of sampling. */
  sampling: { count: number; intervalUs: number } | null;
  /** False if the engine gave only totals, so that the order of the samples means nothing. */
  hasTimeline: boolean;
}

const numbersOf = (list: unknown): number[] => (Array.isArray(list) ? list.map(Number) : []);

function frameOf({ functionName, scriptId, url, lineNumber, columnNumber }: JsonObject, first: 0 | 1): CallFrame {
  const place = (value: unknown): number => (typeof value === 'number' ? Math.max(-1, value - first) : -1);
  return {
    functionName: String(functionName ?? ''),
    scriptId: String(scriptId ?? 0),
    url: String(url ?? ''),
    lineNumber: place(lineNumber),
    columnNumber: place(columnNumber),
  };
}

/** The old format: a tree with 1-based lines. WebKit's has no ids, and a `selfTime` in ms instead of hits. */
function flatten(head: JsonObject): { nodes: ProfileNode[]; timed: Map<number, number> } {
  const queue = [head];
  const timed = new Map<number, number>();
  const idAt = (index: number): number => Number(queue[index]?.id ?? index + 1);
  const nodes: ProfileNode[] = [];
  for (const [index, old] of queue.entries()) {
    const children = objectsIn(old.children).map((child) => idAt(queue.push(child) - 1));
    const hitCount = typeof old.hitCount === 'number' ? old.hitCount : undefined;
    const callFrame = frameOf(index === 0 ? { functionName: '(root)' } : old, 1);
    nodes.push({ id: idAt(index), callFrame, hitCount, children });
    if (hitCount === undefined && Number(old.selfTime) > 0) timed.set(idAt(index), 1000 * Number(old.selfTime));
  }
  return { nodes, timed };
}

/** With only totals, each node becomes one long sample. */
function fromTotals(nodes: ProfileNode[], startTime: number, selfTimes: Map<number, number>): CpuProfile {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const profile: CpuProfile = { nodes, startTime, endTime: startTime, samples: [], timeDeltas: [] };
  let delta = 0;
  const add = (id: number, us: number): void => {
    profile.samples.push(id);
    profile.timeDeltas.push(delta);
    delta = Math.round(us);
    profile.endTime += delta;
  };
  const stack = nodes.slice(0, 1);
  for (let node = stack.pop(); node; node = stack.pop()) {
    if (selfTimes.get(node.id)) add(node.id, selfTimes.get(node.id) ?? 0);
    for (const id of node.children ?? []) if (byId.has(id)) stack.push(byId.get(id) as ProfileNode);
    byId.delete(node.id);
  }
  // A sample lasts until the next one.
  if (profile.samples.length > 0) add(profile.samples.at(-1) as number, 0);
  return profile;
}

/** As in DevTools, a sample lasts until the next, and the last one for the mean interval. */
function fromSamples(profile: CpuProfile): Converted {
  const { samples, timeDeltas, startTime, endTime } = profile;
  let time = startTime;
  // V8 can report samples slightly out of order.
  const timeline = samples.map((id, index) => {
    time += timeDeltas[index] ?? 0;
    return { id, time };
  });
  timeline.sort((one, other) => one.time - other.time);
  const spread = (timeline.at(-1)?.time ?? 0) - (timeline[0]?.time ?? 0);
  const intervalUs = samples.length > 1 ? spread / (samples.length - 1) : endTime - startTime;
  const selfTimes = new Map<number, number>();
  for (const [index, { id, time: at }] of timeline.entries())
    selfTimes.set(id, (selfTimes.get(id) ?? 0) + (timeline[index + 1]?.time ?? at + intervalUs) - at);
  return { profile, selfTimes, sampling: { count: samples.length, intervalUs }, hasTimeline: true };
}

export function convertProfile(given: JsonObject): Converted {
  const isOld = given.head !== undefined;
  const { nodes, timed } = isOld
    ? flatten(asObject(given.head))
    : {
        nodes: objectsIn(given.nodes).map(
          (node) => ({ ...node, id: Number(node.id), callFrame: frameOf(asObject(node.callFrame), 0) }) as ProfileNode,
        ),
        timed: new Map<number, number>(),
      };
  if (nodes.length === 0)
    throw new UserError('The engine gave no profile. Start again, and let the app run before the stop.');
  const [startTime = 0, endTime = 0] = [given.startTime, given.endTime].map((time) =>
    Math.round(Number(time ?? 0) * (isOld ? 1e6 : 1)),
  );
  if (timed.size > 0)
    return { profile: fromTotals(nodes, startTime, timed), selfTimes: timed, sampling: null, hasTimeline: false };

  const samples = numbersOf(given.samples);
  const stamps = numbersOf(given.timestamps);
  let timeDeltas = numbersOf(given.timeDeltas ?? given.timestampDeltas);
  if (stamps.length > 0)
    timeDeltas = stamps.map((stamp, index) => Math.round(stamp - (stamps[index - 1] ?? startTime)));
  const count = samples.length || nodes.reduce((sum, { hitCount = 0 }) => sum + hitCount, 0);
  const intervalUs = (endTime - startTime) / (count || 1);
  if (timeDeltas.length < samples.length) timeDeltas = samples.map((_id, index) => (index === 0 ? 0 : intervalUs));
  if (samples.length > 0 || count === 0)
    return fromSamples({ nodes, startTime, endTime, samples, timeDeltas: timeDeltas.slice(0, samples.length) });
  const selfTimes = new Map(nodes.map(({ id, hitCount = 0 }) => [id, hitCount * intervalUs]));
  return {
    profile: fromTotals(nodes, startTime, selfTimes),
    selfTimes,
    sampling: { count, intervalUs },
    hasTimeline: false,
  };
}
