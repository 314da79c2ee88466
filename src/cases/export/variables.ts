// A case's references, as the variables of a test.
import { randomUUID } from 'node:crypto';
import { isObject, type JsonObject, mapValues } from '../../core/objects.ts';
import { everyStep, type FlowCall, type Plan } from '../plan.ts';
import { type Reference, replaceReferences } from '../references.ts';
import { Code, call, escapedFor, isIdentifier, js } from './code.ts';

/** What a spec imports or is given, apart from `test`. */
export const HELPERS = ['data', 'env', 'exact', 'expect', 'field', 'file', 'must', 'named', 'softly', 'text', 'words'];
export const FIXTURES = ['page', 'app', 'qualien', 'unique'];
const RESERVED = `arguments await break case catch class const continue debugger default delete do else enum eval export
  extends false finally for function if implements import in instanceof interface let new null package private protected
  public return static super switch this throw true try typeof undefined var void while with yield NaN Infinity
  test failure console vars row rows index login device require exports module`.split(/\s+/);

/** The helper that a reference goes through: as any value, as an expected one, or as part of a text. */
type Use = 'must' | 'data' | 'text';

const member = (step: string): string =>
  isIdentifier(step) ? `.${step}` : /^(0|[1-9]\d{0,8})$/.test(step) ? `[${step}]` : `[${js(step)}]`;

export class Variables {
  /** The environment variables that the code so far reads. */
  readonly ofEnvironment = new Set<string>();
  private readonly taken = new Set([...RESERVED, ...HELPERS, ...FIXTURES]);
  private readonly ofSaved = new Map<string, string>();
  private readonly ofFlows = new Map<FlowCall, string>();

  constructor(private readonly plan: Plan) {
    for (const step of everyStep(plan))
      if (step.kind === 'call' && step.save && !this.ofSaved.has(step.save))
        this.ofSaved.set(step.save, this.newName(step.save));
  }

  /** The variable of each name that a step saves. */
  get saved(): ReadonlyMap<string, string> {
    return this.ofSaved;
  }

  newName(wanted: string): string {
    const base = wanted
      .replace(/[^\w]+(\w?)/g, (_all, letter: string) => letter.toUpperCase())
      .replace(/^(?![a-z_])/i, '_');
    let name = base;
    for (let count = 2; this.taken.has(name); count++) name = `${base}${count}`;
    this.taken.add(name);
    return name;
  }

  paramsOf(flow: FlowCall): string {
    const name = this.ofFlows.get(flow) ?? this.newName('params');
    this.ofFlows.set(flow, name);
    return name;
  }

  /** `value`, with `Code` for each text that holds a reference. */
  fill<Value>(value: Value, flow?: FlowCall): Value {
    const mark = randomUUID();
    const found: Reference[] = [];
    const marked = replaceReferences(
      value,
      (name) => this.ofSaved.has(name) || isObject(this.given(name, flow)),
      (reference) => `${mark}${found.push(reference) - 1}${mark}`,
    );
    const coded = (one: unknown, isMatch: boolean): unknown => {
      if (Array.isArray(one)) return one.map((item) => coded(item, isMatch));
      if (isObject(one))
        return mapValues(one, (item, name) => coded(item, isMatch || (one === marked && name === 'match')));
      if (typeof one !== 'string' || !one.includes(mark)) return one;
      const parts = one.split(mark);
      const codeAt = (index: string | undefined, use: Use): string =>
        this.codeOf(found[Number(index)] as Reference, flow, use);
      if (parts.length === 3 && !parts[0] && !parts[2]) return new Code(codeAt(parts[1], isMatch ? 'data' : 'must'));
      return new Code(
        `\`${parts.map((part, at) => (at % 2 ? `\${${codeAt(part, 'text')}}` : escapedFor('`', part))).join('')}\``,
      );
    };
    return coded(marked, false) as Value;
  }

  /** As written, as far as that is known before the test runs. */
  private given(name: string, flow: FlowCall | undefined): JsonObject | undefined {
    const { source, rows, login } = this.plan;
    return { params: flow?.given, vars: source.case.vars, row: rows?.[0], login: login && {} }[name];
  }

  private codeOf({ steps: [root = '', ...path], fallback }: Reference, flow: FlowCall | undefined, use: Use): string {
    if (root === 'env') {
      this.ofEnvironment.add(String(path[0]));
      return call('env', path[0], fallback).text;
    }
    const saved = root === 'params' && flow ? this.paramsOf(flow) : this.ofSaved.get(root);
    if (!saved && root === 'unique') return 'unique';
    if (!saved && root === 'baseUrl') return 'app.baseURL';
    const code = (saved ?? root) + path.map(member).join('');
    const written = path.length === 1 && !this.ofSaved.has(root) ? this.given(root, flow)?.[path[0] ?? ''] : undefined;
    // What may be missing must fail the test, and what may be an object is written as JSON.
    const isPlain = typeof written === 'string' && !/^\$\{(?!(vars|params|env)\.|unique)[^{}]*\}$/.test(written);
    if (isPlain || (written !== undefined && use === 'must')) return code;
    return `${use}(${code})`;
  }
}
