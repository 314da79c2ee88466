// What references stand for while a case runs.
import { randomInt } from 'node:crypto';
import { resolve } from 'node:path';
import { withoutMatchers } from '../compare/matchers.ts';
import type { JsonObject } from '../core/objects.ts';
import { escapePattern } from '../core/text.ts';
import type { Redactor } from '../secrets/redactor.ts';
import { everyStep, type FlowCall, type Placed, type Plan } from './plan.ts';
import { MissingValue, mapTexts, type Reference, replaceReferences, valueAt } from './references.ts';
import type { PlannedCall } from './surface.ts';

const SHORTEST_OWN = 3;

/** Small letters alone, which nearly any field takes. They sort by time. */
export function uniqueText(): string {
  const digits =
    Date.now().toString(26) +
    randomInt(26 ** 4)
      .toString(26)
      .padStart(4, '0');
  return [...digits].map((digit) => String.fromCharCode(97 + Number.parseInt(digit, 26))).join('');
}

function asText(value: unknown): string {
  const text = typeof value === 'object' ? '' : String(value);
  if (text.trim() === '') throw new MissingValue('A reference gave no text to look for, so nothing would be checked.');
  return text;
}

export class Values {
  readonly saved = new Map<string, unknown>();
  readonly unique = uniqueText();
  /** The reference that each text has been filled in for. */
  private readonly references = new Map<string, string>();
  private readonly given = new Map<string, unknown>([['unique', this.unique]]);
  private readonly params = new Map<FlowCall, JsonObject>();
  /** The names that some step saves. */
  private readonly names: ReadonlySet<string | undefined>;

  /** Throws if the row or a variable refers to something that has no value. */
  constructor(
    private readonly plan: Plan,
    { row, ...others }: { baseUrl: string | undefined; row: JsonObject | undefined; login: JsonObject | undefined },
    private readonly redactor: Redactor,
  ) {
    this.names = new Set(everyStep(plan).map((step) => (step.kind === 'call' ? step.save : undefined)));
    for (const [name, value] of plan.variables) redactor.hideVariable(name, value);
    for (const [name, value] of Object.entries(others)) if (value !== undefined) this.given.set(name, value);
    // A file of rows is data, and nothing in it is a reference.
    if (row) this.given.set('row', typeof plan.source.case.rows === 'string' ? row : this.fill(row));
    const { vars } = plan.source.case;
    const filled: JsonObject = {};
    if (vars) this.given.set('vars', filled);
    for (const [name, value] of Object.entries(vars ?? {})) filled[name] = this.fill(value);
    redactor.learnFrom([this.given.get('row'), filled]);
  }

  fill(value: unknown, flow?: FlowCall, change: (found: unknown) => unknown = (found) => found): unknown {
    const isDefined = (name: string): boolean =>
      this.names.has(name) || (name === 'params' ? flow !== undefined : typeof this.given.get(name) === 'object');
    return replaceReferences(value, isDefined, (reference) => {
      const found = this.find(reference, flow);
      // A flow's parameter means nothing outside it.
      if (typeof found === 'string' && found.length >= SHORTEST_OWN && reference.steps[0] !== 'params')
        this.references.set(found, reference.text);
      return change(found);
    });
  }

  /** The texts that references have stood for so far, the longest first. */
  get own(): string[] {
    return [...this.references.keys()].sort((one, other) => other.length - one.length);
  }

  /** `text`, with those references in their place again. */
  written(text: string): string {
    const held = this.own.filter((one) => text.includes(one));
    if (held.length === 0) return text;
    const pattern = new RegExp(
      held.map((one) => (one === this.unique ? one : `(?<!\\w)${escapePattern(one)}(?!\\w)`)).join('|'),
      'g',
    );
    return text.replace(pattern, (found) => this.references.get(found) ?? found);
  }

  /** The step as it is to be called and judged. */
  filledIn<Step extends PlannedCall & Placed>(step: Step, project: string): Step {
    const { flow, contains, expectError, picture, source } = step;
    // A flow's values are taken as it starts, before its own steps can save over what they refer to.
    this.paramsOf(flow);
    const args = this.fill(step.args, flow) as JsonObject;
    for (const name of step.files ?? [])
      if (name in args) args[name] = mapTexts(args[name], (path) => resolve(source.folder ?? project, path));
    return {
      ...step,
      args,
      match: this.fill(step.match, flow, withoutMatchers),
      contains: contains === undefined ? undefined : asText(this.fill(contains, flow)),
      expectError: typeof expectError === 'string' ? asText(this.fill(expectError, flow)) : expectError,
      picture: picture && { ...picture, name: asText(this.fill(picture.name, flow)) },
    };
  }

  private paramsOf(flow: FlowCall | undefined): JsonObject | undefined {
    if (!flow || this.params.has(flow)) return flow && this.params.get(flow);
    this.paramsOf(flow.outer);
    const params = this.fill(flow.given, flow.outer) as JsonObject;
    this.redactor.learnFrom(params);
    this.params.set(flow, params);
    return params;
  }

  private find(reference: Reference, flow: FlowCall | undefined): unknown {
    const [name = '', variable = ''] = reference.steps;
    if (name === 'env') return this.plan.variables.get(variable) ?? reference.fallback;
    if (name === 'params' && flow) return valueAt(this.paramsOf(flow), reference);
    if (this.saved.has(name)) return valueAt(this.saved.get(name), reference);
    if (this.given.has(name) && !this.names.has(name)) return valueAt(this.given.get(name), reference);
    throw new MissingValue(`${reference.text} has no value: the step that saves "${name}" did not pass.`);
  }
}
