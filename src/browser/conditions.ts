// What `expect` and `wait` can ask of a page. One look says whether it holds, and if not, what was there.
import { compareSubset } from '../compare/compare.ts';
import { isMatcher, satisfies } from '../compare/matchers.ts';
import { isNumber } from '../compare/numbers.ts';
import { messageOf, UserError } from '../core/errors.ts';
import { isObject, type JsonObject, ownValue } from '../core/objects.ts';
import { shorten } from '../core/text.ts';
import { holdsWords } from '../core/words.ts';
import { LOOK_AHEAD, type Redactor } from '../secrets/redactor.ts';
import { elementsOf, locatorOf, severalFound, type View, whyNotFound } from './find.ts';
import type { ElementFacts } from './in-page.ts';
import { describeTarget, type Target } from './target.ts';

const MOST_READ = 1000;
const TEXT_SHOWN = 300;

/** Each value may be a matcher. */
export interface Condition {
  target?: Target | undefined;
  text?: unknown;
  ignoreCase?: boolean | undefined;
  value?: unknown;
  count?: unknown;
  attribute?: JsonObject | undefined;
  visible?: boolean | undefined;
  checked?: boolean | undefined;
  enabled?: boolean | undefined;
  focused?: boolean | undefined;
  url?: unknown;
  title?: unknown;
  expression?: string | undefined;
}

/** Undefined if the condition holds. Words are made only for the last look, since they cost further questions. */
export type Shortfall = (() => string | Promise<string>) | undefined;

export interface Looking extends View {
  readonly redactor: Redactor;
  /** An address as a case writes it. */
  resolve(address: string): URL;
}

/** Whether a page that has not yet drawn, or not yet heard from its server, would meet it too. */
export function isNegative(condition: Condition): boolean {
  const denies = (value: unknown): boolean =>
    value === '' ||
    (Array.isArray(value) ? value.length === 0 || value.some(denies) : false) ||
    (isObject(value) &&
      Object.entries(value).some(
        ([name, inner]) => /^\$(not|less|absent)$/.test(name) || inner === null || denies(inner),
      ));
  const { visible, count, text, value, attribute, url, title } = condition;
  return (
    visible === false ||
    count === 0 ||
    value === 0 ||
    value === false ||
    [count, text, value, attribute, url, title].some(denies)
  );
}

/** `isSame` judges a plain expected value, also one under `$not`. */
function meets(actual: unknown, expected: unknown, isSame: (wanted: string) => boolean): boolean {
  const equals = (one: unknown, wanted: unknown): boolean =>
    typeof one === 'string' && isNumber(wanted)
      ? one === String(wanted)
      : compareSubset(one, wanted, { exact: true }).match;
  const agrees = (one: unknown, wanted: unknown): boolean => {
    if (isMatcher(wanted)) return satisfies(one, wanted, { agrees, equals });
    return one === actual && (typeof wanted === 'string' || isNumber(wanted))
      ? isSame(String(wanted))
      : equals(one, wanted);
  };
  return agrees(actual, expected);
}

function holdsText(
  { text, drawnText }: Pick<ElementFacts, 'text' | 'drawnText'>,
  expected: unknown,
  ignoreCase?: boolean,
): boolean {
  const isSame = (wanted: string): boolean =>
    wanted.trim() === '' ? text === '' : [text, drawnText ?? ''].some((one) => holdsWords(one, wanted, ignoreCase));
  return meets(text, expected, isSame);
}

const isExactly = (actual: unknown, expected: unknown, ...others: unknown[]): boolean =>
  meets(actual, expected, (wanted) => [actual, ...others].some((one) => one !== undefined && String(one) === wanted));

/** A list's choices go by their values or their labels. What must not be there must be neither. */
function hasValue({ value, valueLabel }: ElementFacts, expected: unknown): boolean {
  const isMet = isExactly(value, expected, valueLabel);
  if (!Array.isArray(valueLabel)) return isMet;
  const isMetByLabels = isExactly(valueLabel, expected);
  return isMatcher(expected) && '$not' in expected ? isMet && isMetByLabels : isMet || isMetByLabels;
}

/** The part of a long text that is most like what was looked for. */
function excerpt(text: string, expected: unknown, redactor: Redactor): string {
  const wanted = isMatcher(expected) ? (expected.$not ?? expected.$contains) : expected;
  const words = typeof wanted === 'string' ? [wanted, ...wanted.split(/\s+/).filter((word) => word.length > 3)] : [];
  const findIn = (all: string): number =>
    words.map((word) => all.toLowerCase().indexOf(word.toLowerCase())).find((at) => at >= 0) ?? 0;
  const near = findIn(text);
  // Secrets are hidden before the text is cut.
  const clean = redactor.text(text.slice(Math.max(0, near - LOOK_AHEAD), near + LOOK_AHEAD));
  const start = clean.length > TEXT_SHOWN ? Math.max(0, findIn(clean) - TEXT_SHOWN / 3) : 0;
  return JSON.stringify((start > 0 ? '…' : '') + shorten(clean.slice(start), TEXT_SHOWN));
}

function elementShortfall(facts: ElementFacts, condition: Condition, { redactor }: Looking): string | undefined {
  const { show } = redactor;
  const { text, value, attribute = {} } = condition;
  if (text !== undefined && !(facts.isShown && holdsText(facts, text, condition.ignoreCase)))
    return `to have the text ${show(text)}; ${facts.isShown ? `found ${excerpt(facts.text, text, redactor)}` : 'it does not show'}`;
  if (value !== undefined && !hasValue(facts, value)) {
    const found = facts.attributes.type === 'password' ? 'another' : show(facts.value);
    return `to have the value ${show(value)}; ${facts.value === undefined ? `a <${facts.tag}> has no value` : `found ${found}`}`;
  }
  for (const state of ['checked', 'enabled', 'focused'] as const) {
    if (condition[state] === undefined || condition[state] === facts[state]) continue;
    const found = facts[state] === undefined ? `a <${facts.tag}> cannot be` : `it is${facts[state] ? '' : ' not'}`;
    return `${condition[state] ? 'to be' : 'not to be'} ${state}; ${found}`;
  }
  for (const [name, wanted] of Object.entries(attribute)) {
    const found = ownValue(facts.attributes, name) ?? ownValue(facts.attributes, name.toLowerCase());
    if (wanted === null ? found === undefined : isExactly(found, typeof wanted === 'boolean' ? String(wanted) : wanted))
      continue;
    return `to have ${wanted === null ? `no ${name}` : `${name} ${show(wanted)}`}; found ${found === undefined ? 'none' : show(found)}`;
  }
  return undefined;
}

async function lookAtTarget(view: Looking, target: Target, condition: Condition): Promise<Shortfall> {
  const { visible, count: wantedCount, text, value, checked, attribute, enabled, focused } = condition;
  const { show } = view.redactor;
  const named = describeTarget(target);
  let { count, facts } = await elementsOf(locatorOf(view, target), MOST_READ);
  const isThere = count > 0;
  const shown = facts.filter(({ isShown }) => isShown);
  const showing = count - (facts.length - shown.length);
  if (visible === false)
    return showing === 0
      ? undefined
      : () => `Expected ${named} to be gone; ${showing > 1 ? `${showing} still show` : 'it still shows'}.`;
  if (wantedCount !== undefined && !isExactly(showing, wantedCount))
    return () => `Expected ${show(wantedCount)} of ${named}; found ${showing}.`;
  if (Array.isArray(text)) {
    const holds =
      showing === text.length && shown.every((one, index) => isExactly(one.text, text[index], one.drawnText));
    return holds
      ? undefined
      : () => `Expected ${named} to have the texts ${show(text)}; found ${show(shown.map((one) => one.text))}.`;
  }
  const isOfState = [value, checked, attribute, enabled, focused].some((one) => one !== undefined);
  const mustShow = visible === true || text !== undefined || (!isOfState && wantedCount === undefined);
  if (showing > 0 || mustShow) [count, facts] = [showing, shown];
  // The state of a field that CSS hides and redraws can still be told.
  else if (count === 0 && isOfState) ({ count, facts } = await elementsOf(locatorOf(view, target, true), MOST_READ));
  if (count === 0 && (mustShow || wantedCount === undefined)) {
    const wish = text === undefined ? `to show` : `to have the text ${show(text)}`;
    return async () =>
      `Expected ${named} ${wish}. ${(await whyNotFound(view, target)) ?? (isThere ? 'It is transparent.' : 'It came only after that.')}`;
  }
  if (!isOfState && text === undefined) return undefined;
  // With a count, each of them must be so.
  if (count > 1 && wantedCount === undefined) return () => severalFound(target, count, facts);
  const [fault] = facts.flatMap((one) => elementShortfall(one, condition, view) ?? []);
  return fault === undefined ? undefined : () => `Expected ${named} ${fault}.`;
}

/** The query and the fragment count only if the expected address has one. */
function isAt(view: Looking, actual: URL, written: string): boolean {
  const wanted = view.resolve(written);
  const placeOf = ({ origin, pathname }: URL): string => origin + pathname.replace(/\/$/, '');
  const queryOf = ({ searchParams }: URL): string => String([...searchParams].map(String).sort());
  return (
    placeOf(wanted) === placeOf(actual) &&
    (!wanted.search || queryOf(wanted) === queryOf(actual)) &&
    (!wanted.hash || wanted.hash === actual.hash)
  );
}

async function lookAtExpression({ page, redactor }: Looking, expression: string, wanted: unknown): Promise<Shortfall> {
  const start = `Expected ${shorten(expression, 200)} to be ${wanted === undefined ? 'truthy' : redactor.show(wanted)}`;
  try {
    if (wanted !== undefined) {
      const found: unknown = await page.evaluate(expression);
      return compareSubset(found, wanted, { exact: true }).match
        ? undefined
        : () => `${start}; found ${redactor.show(found)}.`;
    }
    const handle = await page.evaluateHandle(expression);
    const { kind, isTruthy, shown } = await handle.evaluate((value) => ({
      kind: typeof value,
      isTruthy: Boolean(value),
      shown: value ? '' : String(value),
    }));
    await handle.dispose();
    if (kind === 'function')
      throw new UserError('The expression gives a function, which is always truthy. Call it, or give its body.');
    return isTruthy ? undefined : () => `${start}; found ${shown || '""'}.`;
  } catch (error) {
    if (error instanceof UserError || page.isClosed()) throw error;
    const said = redactor.text(messageOf(error).split('\n', 1)[0] ?? '').replace(/^[\w.]+: /, '');
    // An app that is still starting makes a sound expression throw. One that does not parse never will hold.
    if (/^SyntaxError(?!.*JSON)/.test(said)) throw new UserError(`The expression does not parse: ${said}`);
    return () => `${start}; it threw ${said}`;
  }
}

export async function look(view: Looking, condition: Condition): Promise<Shortfall> {
  const { page, redactor } = view;
  const { target, text, url, title, expression } = condition;
  const address = page.url();
  if (url !== undefined && !meets(address, url, (wanted) => isAt(view, new URL(address), wanted)))
    return () => `Expected the address ${redactor.show(url)}; found ${redactor.show(address)}.`;
  if (title !== undefined) {
    const found = await page.title();
    if (!holdsText({ text: found }, title))
      return () => `Expected the title ${redactor.show(title)}; found ${redactor.show(found)}.`;
  }
  const ofExpression =
    expression === undefined
      ? undefined
      : await lookAtExpression(view, expression, target ? undefined : condition.value);
  if (ofExpression || target) return ofExpression ?? (target && lookAtTarget(view, target, condition));
  if (text === undefined) return undefined;
  const [body = { text: '' }] = (await elementsOf(page.locator('body'), 1)).facts;
  const [missing] = [text].flat().filter((one) => !holdsText(body, one, condition.ignoreCase));
  return missing === undefined
    ? undefined
    : () =>
        `Expected the page to have the text ${redactor.show(missing)}; found ${excerpt(body.text, missing, redactor)}.`;
}
