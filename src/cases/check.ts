// Checks the whole of a case before its first step runs, and turns it into a plan.
import { resolve } from 'node:path';
import { matcherProblems } from '../compare/matchers.ts';
import { UserError } from '../core/errors.ts';
import { statOf } from '../core/files.ts';
import { LIMITS, LimitError } from '../core/limits.ts';
import { asObject } from '../core/objects.ts';
import { didYouMean, quote } from '../core/text.ts';
import type { ToolInfo } from '../core/tool.ts';
import type { Problem, ValuePath } from '../core/validation.ts';
import { argumentProblems } from './arguments.ts';
import { checkAllowance } from './faults.ts';
import { Names } from './names.ts';
import { deviceOf, type Login, type Placed, type Plan, type PlannedStep } from './plan.ts';
import { mapTexts } from './references.ts';
import { readRows, readShared } from './shared-files.ts';
import { type CaseSource, type PlacedProblem, refusal, type Source } from './source.ts';
import { type FlowStep, readStep, surfacesFor } from './step.ts';
import type { CallStep } from './step-kind.ts';
import { type PlannedCall, type Rig, type Surface, type Target, withBaseUrl } from './surface.ts';

type Place = Pick<Placed, 'source' | 'path'>;

class Checker {
  readonly problems: PlacedProblem[] = [];
  readonly names: Names;
  private readonly tools = new Map<string, ToolInfo | undefined>();
  /** The files of the flows that are being spelt out. */
  private readonly openFlows: string[] = [];
  private stepsSeen = 0;
  /** The surface of the last step that could have meant no other. */
  private surface: Surface | undefined;

  constructor(
    private readonly rig: Rig,
    private readonly device: string | undefined,
  ) {
    this.names = new Names(rig);
  }

  note(
    { source, path: start }: Place,
    problems: readonly Problem[],
    placeOf = (path: ValuePath): ValuePath => path,
  ): void {
    for (const { path, message } of problems)
      this.problems.push({ source, path: [...start, ...placeOf(path)], message });
  }

  /** Notes what `read` throws as a problem at `place`. */
  async attempt<Value>(place: Place, read: () => Value | Promise<Value>): Promise<Value | undefined> {
    try {
      return await read();
    } catch (error) {
      this.rig.signal.throwIfAborted();
      if (!(error instanceof UserError)) throw error;
      if (!this.problems.some(({ message }) => message === error.message))
        this.problems.push({ ...place, message: error.message });
      return undefined;
    }
  }

  throwIfFaulty(): void {
    if (this.problems.length > 0) throw refusal(this.problems);
  }

  async section(
    name: string,
    written: readonly unknown[],
    where: Omit<Placed, 'path' | 'written'>,
  ): Promise<PlannedStep[]> {
    const { surfaces } = this.rig;
    const certain = written.map((one) => {
      const [only, second] = surfacesFor(one, surfaces);
      return second || Object.keys(asObject(one)).some((key) => only?.steps.get(key)?.hasNoScreen) ? undefined : only;
    });
    const first = certain.find(Boolean);
    const planned: PlannedStep[] = [];
    for (const [index, one] of written.entries()) {
      if (++this.stepsSeen > 2 * LIMITS.caseSteps.max)
        throw new LimitError(LIMITS.caseSteps, 'This case, with its flows,', 'Split the case.');
      const placed = { ...where, path: [name, index], written: one };
      this.surface = certain[index] ?? this.surface;
      const read = readStep(
        one,
        surfaces,
        this.surface ?? first ?? surfaces.find((any) => any.isOn(this.device, this.rig)),
      );
      if (!read.ok) this.note(placed, read.problems);
      else if (read.value.kind === 'sleep') planned.push({ ...read.value, ...placed });
      else if (read.value.kind === 'flow') planned.push(...(await this.flow(read.value, placed)));
      else planned.push(...(await this.call(read.value, placed)));
      // Also from a faulty step, so that one typo gives one message.
      const { save } = asObject(one);
      if (typeof save !== 'string') continue;
      if (this.names.held.has(save))
        this.note(placed, [{ path: ['save'], message: `\${${save}} is taken. Choose another name.` }]);
      this.names.saved.add(save);
    }
    return planned;
  }

  private async flow({ flow: name, title, given }: FlowStep, placed: Placed): Promise<PlannedStep[]> {
    const { names, openFlows } = this;
    const file = await this.attempt(placed, () => readShared('flow', name, placed.source, this.rig.project));
    if (!file) return [];
    if (openFlows.includes(file.path)) {
      this.note(placed, [{ path: ['flow'], message: `${quote(name)} runs itself. Take this step out.` }]);
      return [];
    }
    const { params = {}, steps } = file.content;
    const known = Object.keys(params);
    const hint = (key: string): string => didYouMean(key, known) || ` Its params: ${known.join(', ') || 'none'}.`;
    this.note(placed, [
      ...Object.keys(given)
        .filter((key) => !known.includes(key))
        .map((key) => ({ path: ['with', key], message: `the flow takes no ${quote(key)}.${hint(key)}` })),
      ...known
        .filter((key) => params[key] === null && !Object.hasOwn(given, key))
        .map((key) => ({ path: ['with'], message: `the flow needs ${quote(key)}, which is missing.` })),
      ...names.problemsIn({ with: given }),
    ]);
    const defaults = Object.fromEntries(Object.entries(params).filter(([key]) => !Object.hasOwn(given, key)));
    this.note({ source: file, path: ['params'] }, names.problemsIn(defaults));

    const outerParams = names.held.get('params');
    names.held.set('params', new Set(known));
    openFlows.push(file.path);
    const flow = { given: { ...defaults, ...given }, title, outer: placed.flow };
    const inner = await this.section('steps', steps, { source: file, flow });
    openFlows.pop();
    if (outerParams) names.held.set('params', outerParams);
    else names.held.delete('params');
    return inner.map((step) => ({ ...step, title: `${title} › ${step.title}` }));
  }

  private async call(written: CallStep, placed: Placed): Promise<PlannedStep[]> {
    const { rig, names, device } = this;
    const step = rig.surfaces.flatMap((surface) => surface.address(written, device, rig) ?? [])[0] ?? written;
    const { args, match, contains, expectError, picture, placeOf } = step;
    this.note(placed, [...names.problemsIn(args), ...missingFiles(step, placed.source.folder ?? rig.project)], placeOf);
    this.note(placed, names.problemsIn({ match, contains, expectError, picture: picture?.name }));
    this.note(placed, matcherProblems(match, ['match']));

    const info = await this.lookUp(step.tool, step.on ? placed : { ...placed, path: [...placed.path, 'call'] });
    if (!info) return [];
    this.note(placed, argumentProblems(info, args), placeOf);
    const [dialect] = rig.surfaces.flatMap((surface) => surface.dialectOf(info) ?? []);
    return [{ ...step, ...placed, info, dialect }];
  }

  private async lookUp(tool: string, place: Place): Promise<ToolInfo | undefined> {
    const { rig, tools } = this;
    const explained = (error: unknown): never => {
      const [why] =
        error instanceof UserError ? rig.surfaces.flatMap((surface) => surface.whyUnknown(tool, rig) ?? []) : [];
      throw why ? new UserError(why) : error;
    };
    if (!tools.has(tool)) tools.set(tool, await this.attempt(place, () => rig.lookUp(tool).catch(explained)));
    return tools.get(tool);
  }
}

function missingFiles({ args, files = [] }: CallStep, folder: string): Problem[] {
  const problems: Problem[] = [];
  const look = (given: string, path: ValuePath): void => {
    const file = resolve(folder, given);
    if (given.includes('${') || statOf(file)?.isFile()) return;
    problems.push({ path, message: `there is no file ${file}. A path counts from the file that holds the step.` });
  };
  for (const name of files) mapTexts(args[name], look, [name]);
  return problems;
}

async function checkLogin(name: string, from: Source, rig: Rig): Promise<Login> {
  const { content, path, ...file } = readShared('login', name, from, rig.project);
  const { headers = {}, ...fields } = content;
  if (fields.steps.length === 0 && Object.keys(headers).length === 0)
    throw new UserError(`${file.file} has neither "steps" nor "headers", so it logs nobody in.`);
  const plan = await planOf(
    { ...file, case: fields, name, devices: [], preconditions: undefined },
    rig,
    undefined,
    headers,
  );
  if (deviceOf(plan) !== undefined)
    throw new UserError(`${file.file} drives a device, which cannot hand its state to another case. Make it a flow.`);
  return { name, path, plan, headers };
}

/** `headers` are a login's, and may refer to what its steps save. */
async function planOf(source: CaseSource, rig: Rig, device: string | undefined, headers = {}): Promise<Plan> {
  const checker = new Checker(rig, device);
  const { names } = checker;
  const { login: loginName, vars, allow = [] } = source.case;
  const at = (...path: ValuePath): Place => ({ source, path });

  const login = loginName ? await checker.attempt(at('login'), () => checkLogin(loginName, source, rig)) : undefined;
  const rows = await checker.attempt(at('rows'), () => readRows(source, rig.project));
  for (const [index, one] of allow.entries()) await checker.attempt(at('allow', index), () => checkAllowance(one));
  checker.throwIfFaulty();
  if (login)
    names.held.set('login', new Set(login.plan.steps.flatMap((step) => (step.kind === 'call' && step.save) || [])));
  if (Array.isArray(source.case.rows)) checker.note(at('rows'), names.problemsIn(rows));
  if (rows) names.holdRows(rows);
  if (vars) names.held.set('vars', new Set());
  for (const [name, value] of Object.entries(vars ?? {})) {
    checker.note(at('vars', name), names.problemsIn(value));
    names.held.get('vars')?.add(name);
  }

  const steps = await checker.section('steps', source.case.steps, { source, flow: undefined });
  const ifFailed = await checker.section('ifFailed', source.case.ifFailed ?? [], { source, flow: undefined });
  const last = await checker.section('finally', source.case.finally ?? [], { source, flow: undefined });
  checker.note(at('headers'), names.problemsIn(headers));
  checker.throwIfFaulty();

  const calls = [...steps, ...ifFailed, ...last].filter((step) => step.kind === 'call');
  const targets = new Map<string, Target>();
  for (const surface of rig.surfaces) {
    const target = await surface.check(calls, device, rig);
    if (target) targets.set(surface.name, target);
    for (const { step, ...problem } of target?.problems ?? [])
      checker.note(step as PlannedCall & Placed, [problem], step.placeOf);
  }
  checker.throwIfFaulty();
  return {
    source,
    steps,
    ifFailed,
    finally: last,
    targets,
    variables: names.variables,
    baseUrl: rig.qe.cases.baseUrl,
    rows,
    login,
  };
}

/** `device` replaces the case's own. Throws a `UserError` with a line for each fault. */
export async function checkCase(source: CaseSource, rig: Rig, device?: string): Promise<Plan> {
  const { problem, baseUrl = source.case.baseUrl } = rig.qe.cases;
  if (problem) throw new UserError(problem);
  return planOf(source, withBaseUrl(rig, baseUrl), device ?? source.case.device ?? source.devices[0]);
}
