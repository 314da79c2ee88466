// Runs a user's expression. One that calls helpers which the app lacks gets them in scope; any other runs untouched.
import { randomUUID } from 'node:crypto';
import type { JsonObject } from '../../../core/objects.ts';
import { HELPERS, type HelperName } from '../page/api.ts';
import type { Page } from '../protocol/page.ts';
import type { App } from './app.ts';

const NAMES: readonly string[] = HELPERS;
const MENTION = new RegExp(`\\b(${NAMES.join('|')})\\b`);
const ITERATORS: readonly unknown[] = ['filter', 'some', 'every', 'map', 'forEach', 'find', 'findIndex'];

const isNode = (value: unknown): value is JsonObject => value instanceof Object && 'type' in value;

function takesCallback(callee: unknown): boolean {
  if (!isNode(callee) || !isNode(callee.property)) return false;
  const { name } = callee.property;
  return name === 'call' ? takesCallback(callee.object) : ITERATORS.includes(name);
}

/** Whether the name at `parent[field]` is called, or handed to something that calls it. */
function isCalled(parent: JsonObject, field: string): boolean {
  if (parent.type !== 'CallExpression') return false;
  return field === 'callee' || takesCallback(parent.callee);
}

/**
 * A name that is declared, assigned, tested or read as a value is the user's or the app's, even if the app has not
 * defined it yet: `visible && ready` must not pass because a helper is truthy.
 */
async function helpersIn(code: string): Promise<HelperName[]> {
  if (!MENTION.test(code)) return [];
  const { parse } = await import('acorn');
  const pending: JsonObject[] = [];
  try {
    pending.push({ ...parse(code, { ecmaVersion: 'latest' }) });
  } catch {
    // The engine says what is wrong with it.
    return [];
  }
  const isHelper = new Map<string, boolean>();
  for (let parent = pending.pop(); parent; parent = pending.pop()) {
    for (const [field, value] of Object.entries(parent)) {
      // A property is no helper: `window.visible()` is the app's function, also one that it will define later.
      if ((field === 'property' || field === 'key') && !parent.computed) continue;
      for (const node of [value].flat().filter(isNode)) {
        const name = String(node.name);
        if (node.type !== 'Identifier') pending.push(node);
        else if (NAMES.includes(name)) isHelper.set(name, isHelper.get(name) !== false && isCalled(parent, field));
      }
    }
  }
  return [...isHelper].flatMap(([name, is]) => (is ? [name as HelperName] : []));
}

/**
 * Asked in global code, since `window` does not show what the app declared with `let` or `const`. A name that is
 * declared and has no value yet is the app's too, which `typeof` would not tell.
 */
async function lackedBy(page: Page, names: HelperName[]): Promise<HelperName[]> {
  if (names.length === 0) return [];
  const tests = names.map(
    (name) =>
      `+function () { try { return !!${name} && ${name} === document.getElementById("${name}"); } catch (e) { return 1; } }()`,
  );
  const { value } = await page.evaluate(`[${tests.join()}].join("")`);
  return names.filter((_name, index) => String(value)[index] === '1');
}

type Options = Pick<NonNullable<Parameters<Page['evaluate']>[1]>, 'awaitPromise' | 'timeoutMs'>;

export class Expression {
  private helpers: Promise<HelperName[]> | undefined;

  constructor(private readonly code: string) {}

  async evaluate({ page, markup, signal }: App, options: Options): ReturnType<Page['evaluate']> {
    this.helpers ??= helpersIn(this.code);
    const lacked = await lackedBy(page, await this.helpers);
    if (lacked.length === 0) return page.evaluate(this.code, { ...options, signal });
    const ticket = `qualien-${randomUUID()}`;
    await page.app.lendHelpers(markup, lacked, ticket);
    // `with` keeps the code global: its `var`s last, its last statement gives the value, and no `eval` is needed.
    const scope = `function (e) { e.initEvent("${ticket}", false, false); window.dispatchEvent(e); return e.scope || {}; }`;
    try {
      return await page.evaluate(`with ((${scope})(document.createEvent("Event"))) {${this.code}\n}`, {
        ...options,
        signal,
      });
    } catch (error) {
      // Code that this engine cannot parse never took the helpers.
      page
        .module('app', { once: true })
        .endLoan(ticket)
        .catch(() => {});
      throw error;
    }
  }
}
