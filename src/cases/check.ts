// Checks the whole of a case before its first step runs, and turns it into a plan.
import { UserError } from '../core/errors.ts';
import { asObject } from '../core/objects.ts';
import { didYouMean, quote } from '../core/text.ts';
import type { ToolInfo } from '../core/tool.ts';
import type { Problem, ValuePath } from '../core/validation.ts';
import { argumentProblems } from './arguments.ts';
import { addressOf, callDevice, type DeviceAddress, tvPrefix } from './device.ts';
import { type Reference, replaceReferences } from './references.ts';
import { answerOf, type Rig } from './rig.ts';
import { type CaseSource, refusal } from './source.ts';
import { type CallStep, readStep, type SleepStep, type Step } from './step.ts';

export interface PlannedCall extends CallStep {
  /** As listed. */
  tool: string;
  info: ToolInfo;
  /** Its tool's name within the tv server, if it goes to the case's device. */
  deviceTool: string | undefined;
  /** The same for a call to any device. */
  tvTool: string | undefined;
}

export type PlannedStep = (SleepStep | PlannedCall) & { path: ValuePath };

export interface Plan {
  readonly source: CaseSource;
  readonly steps: readonly PlannedStep[];
  readonly finally: readonly PlannedStep[];
  /** Undefined if no step needs one. */
  readonly device: DeviceAddress | undefined;
  /** The environment variables that it names. */
  readonly variables: ReadonlyMap<string, string>;
}

const TV_IS_OFF = 'To run TV steps, add "tv" with its devices under "servers" in the config.';

class Checker {
  readonly problems: Problem[] = [];
  readonly variables = new Map<string, string>();
  private readonly saved = new Set<string>();
  private readonly tools = new Map<string, ToolInfo | undefined>();
  private readonly ownPrefix: string;

  constructor(
    private readonly rig: Rig,
    private readonly device: DeviceAddress,
  ) {
    this.ownPrefix = tvPrefix(rig);
  }

  async section(name: string, written: readonly unknown[]): Promise<PlannedStep[]> {
    const planned: PlannedStep[] = [];
    for (const [index, one] of written.entries()) {
      const path = [name, index];
      const read = readStep(one);
      if (!read.ok) this.note(path, read.problems);
      const step = read.ok ? await this.step(read.value, path) : undefined;
      if (step) planned.push({ ...step, path });
      // Also from a faulty step, so that one typo gives one message.
      const { save } = asObject(one);
      if (typeof save === 'string') this.saved.add(save);
    }
    return planned;
  }

  note(step: ValuePath, problems: Problem[], placeOf = (path: ValuePath): ValuePath => path): void {
    for (const { path, message } of problems) this.problems.push({ path: [...step, ...placeOf(path)], message });
  }

  private async step(step: Step, path: ValuePath): Promise<SleepStep | PlannedCall | undefined> {
    if (step.kind === 'sleep') return step;
    const { args, match, contains, expectError } = step;
    this.note(path, this.referenceProblems(args), step.placeOf);
    this.note(path, this.referenceProblems({ match, contains, expectError }));

    const prefix = [this.device.prefix, this.ownPrefix].find((start) => step.tool.startsWith(start));
    const isForDevice = step.isShort || (prefix !== undefined && (args.device ?? this.device.id) === this.device.id);
    const bare = step.isShort ? step.tool : step.tool.slice(prefix?.length);
    const tool = isForDevice ? this.device.prefix + bare : step.tool;
    const info = await this.lookUp(tool, [...path, ...(step.isShort ? [] : ['call'])]);
    if (!info) return undefined;
    this.note(path, argumentProblems(info, args), step.placeOf);
    const takesDevice = isForDevice && 'device' in asObject(info.inputSchema.properties);
    const tvTool = info.use === 'tv' ? info.name : /(?:^|__)tv__(\w+)$/.exec(info.name)?.[1];
    return { ...step, tool, info, tvTool, deviceTool: takesDevice ? bare : undefined };
  }

  private async lookUp(tool: string, path: ValuePath): Promise<ToolInfo | undefined> {
    if (this.tools.has(tool)) return this.tools.get(tool);
    const info = await this.rig.lookUp(tool).catch((error: unknown) => {
      this.rig.signal.throwIfAborted();
      if (!(error instanceof UserError)) throw error;
      const lacksTv = tool.startsWith(this.ownPrefix) && !this.rig.status().servers.some(({ use }) => use === 'tv');
      const message = lacksTv ? TV_IS_OFF : error.message;
      if (!this.problems.some((problem) => problem.message === message)) this.problems.push({ path, message });
      return undefined;
    });
    this.tools.set(tool, info);
    return info;
  }

  private referenceProblems(value: unknown): Problem[] {
    const problems: Problem[] = [];
    const look = (reference: Reference, path: ValuePath): string => {
      const message = this.faultOf(reference);
      if (message) problems.push({ path, message });
      return '';
    };
    replaceReferences(value, (name) => this.saved.has(name), look);
    return problems;
  }

  private faultOf({ text, steps: [root, name, ...rest] }: Reference): string | undefined {
    const literal = 'For the text itself, write $${.';
    if (root === undefined) return `${quote(text)} is not a reference such as \${film.id} or \${env.NAME}. ${literal}`;
    if (root !== 'env') {
      if (this.saved.has(root)) return undefined;
      return `no earlier step saves ${quote(root)}.${didYouMean(root, this.saved) || ` ${literal}`}`;
    }
    if (name === undefined || rest.length > 0) return `${quote(text)} must name one variable, as in \${env.NAME}.`;
    if (this.rig.allowedVariables?.includes(name) === false) {
      return `this case may not read ${name}. Only the user can allow it, by listing it under qe.env in the config.`;
    }
    const value = Object.hasOwn(process.env, name) ? process.env[name] : undefined;
    // A CI system gives an empty text for a secret that does not exist.
    if (!value) return `the environment variable ${name} is not set. Set it for the qualien-mcp process.`;
    this.variables.set(name, value);
    return undefined;
  }
}

/** The device's own server knows its keys, its element names and whether it exists. */
async function checkOnDevice(calls: (PlannedCall & PlannedStep)[], address: DeviceAddress, checker: Checker, rig: Rig) {
  const steps = calls.map(({ deviceTool, args }) => ({ call: deviceTool, arguments: args }));
  const answer = answerOf(await callDevice(rig, address, 'sequence', { steps, mode: 'check' }));
  for (const { path, message } of answer.problems as Problem[]) {
    const call = calls[Number(path[0])];
    if (call) checker.note(call.path, [{ path: path.slice(1), message }], call.placeOf);
  }
  return { ...address, id: String(answer.device) };
}

/** Throws a `UserError` with a line for each fault. */
export async function checkCase(source: CaseSource, rig: Rig, address?: DeviceAddress): Promise<Plan> {
  const wanted = address ?? addressOf(source.case.device ?? source.devices[0], rig);
  const checker = new Checker(rig, wanted);
  const steps = await checker.section('steps', source.case.steps);
  const last = await checker.section('finally', source.case.finally ?? []);
  if (checker.problems.length > 0) throw refusal(source, checker.problems);

  const calls = [...steps, ...last].flatMap((step) => (step.kind === 'call' && step.deviceTool ? [step] : []));
  const device = calls.length > 0 ? await checkOnDevice(calls, wanted, checker, rig) : undefined;
  if (checker.problems.length > 0) throw refusal(source, checker.problems);
  return { source, steps, finally: last, device, variables: checker.variables };
}
