// The statements of one case or login. A step that no surface can write goes through the `qualien` fixture as it is.
import { relative, resolve } from 'node:path';
import { UserError } from '../../core/errors.ts';
import { asObject, omit } from '../../core/objects.ts';
import { isInside } from '../../core/paths.ts';
import { everyStep, type FlowCall, type Placed, type Plan, type PlannedStep } from '../plan.ts';
import { type PlacedProblem, refusal } from '../source.ts';
import type { PlannedCall } from '../surface.ts';
import { Code, call, comment, indented, js } from './code.ts';
import type { Exporter } from './exporter.ts';
import { Variables } from './variables.ts';

export interface Destination {
  readonly exporter: Exporter;
  readonly project: string;
  /** The output folder. */
  readonly out: string;
  note(text: string): void;
}

export const block = (open: string, lines: readonly string[], close: string): string[] => [
  open,
  ...indented(lines),
  close,
];

/** The flow that holds the step, among those that `outer` runs itself. */
function flowBelow({ flow }: Placed, outer: FlowCall | undefined): FlowCall | undefined {
  let below = flow;
  while (below !== outer && below?.outer !== outer) below = below?.outer;
  return below === outer ? undefined : below;
}

export class Body {
  readonly variables: Variables;
  /** Those of the fixtures that it needs. */
  readonly usesApp: boolean;
  readonly usesGateway: boolean;
  private readonly problems: PlacedProblem[] = [];
  /** Saved names that are declared at the top, since a block would hide them. */
  private readonly hoisted = new Set<string>();
  private isOnPage = false;

  constructor(
    private readonly plan: Plan,
    private readonly to: Destination,
  ) {
    this.variables = new Variables(plan);
    const calls = everyStep(plan).filter((step) => step.kind === 'call');
    this.usesApp = calls.some((step) => to.exporter.covers(step));
    this.usesGateway = calls.some((step) => !to.exporter.covers(step));
    const isFlat = plan.finally.length + plan.ifFailed.length === 0 && plan.source.case.stopOnFail !== false;
    const seen = new Set<string>();
    for (const { save, flow } of calls) {
      if (save && (!isFlat || flow || seen.has(save))) this.hoisted.add(save);
      if (save) seen.add(save);
    }
  }

  /** Throws a `UserError` with a line for each step that cannot be exported. */
  lines(): string[] {
    const { plan, variables } = this;
    const { vars, allow = [], stopOnFail = true } = plan.source.case;
    const steps = this.withCleanUp(this.section(plan.steps, undefined, !stopOnFail), !stopOnFail);
    const last = this.section(plan.finally, undefined, true);
    if (this.problems.length > 0) throw refusal(this.problems);
    const filled = Object.entries(variables.fill(vars ?? {}));
    // A variable may refer to those before it.
    const isChained = filled.some(([, value]) => /\bvars[.[]/.test(js(value)));
    const declared = isChained
      ? ['const vars: Answer = {};', ...filled.map(([name, value]) => `vars[${js(name)}] = ${js(value)};`)]
      : [`const vars = ${js(Object.fromEntries(filled))};`];
    const owners = [this.usesApp && 'app', this.usesGateway && 'qualien'].filter(Boolean);
    return [
      ...(vars ? declared : []),
      ...[...this.hoisted].map((name) => `let ${variables.saved.get(name)}: Answer;`),
      ...(allow.length > 0 ? owners.map((owner) => `${call(`${owner}.allow`, ...allow).text};`) : []),
      ...(last.length > 0 ? [...block('try {', steps, '} finally {'), ...indented(last), '}'] : steps),
    ];
  }

  /** A clean-up that fails is told of, and leaves the test's own error in place. */
  private withCleanUp(steps: string[], isSoft: boolean): string[] {
    const inner = this.section(this.plan.ifFailed, undefined, false);
    if (inner.length === 0) return steps;
    const cleanUp = block("await test.step('Clean up', async () => {", inner, '}).catch(console.warn);');
    return isSoft
      ? [...steps, ...block('if (test.info().errors.length > 0) {', cleanUp, '}')]
      : [...block('try {', steps, '} catch (failure) {'), ...indented([...cleanUp, 'throw failure;']), '}'];
  }

  /** With `isSoft`, a step that fails fails the test, and the next still runs. */
  private section(steps: readonly PlannedStep[], outer: FlowCall | undefined, isSoft: boolean): string[] {
    const lines: string[] = [];
    for (let at = 0; at < steps.length; ) {
      const first = steps[at++] as PlannedStep;
      const flow = flowBelow(first, outer);
      if (!flow) {
        const own = this.statements(first);
        const { name } = asObject(first.written);
        if (typeof name === 'string') lines.push(...comment(name));
        lines.push(...(isSoft ? block('await softly(async () => {', own, '});') : own));
        continue;
      }
      const inner = [first];
      while (steps[at] && flowBelow(steps[at] as PlannedStep, outer) === flow) inner.push(steps[at++] as PlannedStep);
      const given = js(this.variables.fill(flow.given, outer));
      const params = given === '{}' ? [] : [`const ${this.variables.paramsOf(flow)} = ${given};`];
      const body = [...params, ...this.section(inner, flow, isSoft)];
      const opening = `await test.step(${js(flow.title)}, async () => {`;
      const step = block(opening, body, '});');
      lines.push(...(isSoft && params.length > 0 ? block('await softly(async () => {', step, '});') : step));
    }
    return lines;
  }

  private statements(step: PlannedStep): string[] {
    if (step.kind === 'sleep') return [`await new Promise((resolve) => setTimeout(resolve, ${step.ms}));`];
    const isCovered = this.to.exporter.covers(step);
    // What the page is still saving comes before what another tool reads.
    const settling = this.isOnPage && !isCovered ? ['await app.settle();'] : [];
    this.isOnPage = isCovered;
    try {
      const { text } = isCovered ? this.native(step) : this.throughGateway(step);
      const name = step.save && this.variables.saved.get(step.save);
      const assignment = name ? `${this.hoisted.has(step.save ?? '') ? '' : 'const '}${name} = ` : '';
      return [...settling, `${assignment}await ${text};`];
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.problems.push({ source: step.source, path: step.path, message: `cannot be exported. ${error.message}` });
      return [];
    }
  }

  private native(step: PlannedCall & Placed): Code {
    const { plan, to, variables } = this;
    return to.exporter.toPlaywright(step, {
      plan,
      fill: (value) => variables.fill(value, step.flow),
      file: (written) => this.file(written, step),
      note: to.note,
    });
  }

  private throughGateway(step: PlannedCall & Placed): Code {
    const written = { ...omit(asObject(step.written), 'save', 'name'), on: step.on };
    const beside = step.picture && step.source.file && this.file(resolve(this.plan.source.file ?? ''), step);
    return call('qualien.step', this.variables.fill(written, step.flow), { baselinesOf: beside });
  }

  private file(written: string, { source, flow }: Placed): Code {
    const { out, project } = this.to;
    const folder = source.folder ?? project;
    const fromOut = (path: string): string => relative(out, path).replaceAll('\\', '/');
    const filled: unknown = this.variables.fill(written, flow);
    if (filled instanceof Code) return call('file', fromOut(folder), filled);
    const path = resolve(folder, String(filled));
    if (!isInside(project, path)) throw new UserError(`${path} is outside the project. Move it inside.`);
    return call('file', fromOut(path));
  }
}
