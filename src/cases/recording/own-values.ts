// The values that the tester gave the app. A name that the app keeps is made new for each run: otherwise a replay would
// find it taken, or pass on the record of an earlier run.
import { asObject, isObject, type JsonObject, mapValues } from '../../core/objects.ts';
import { escapePattern, wordsOf } from '../../core/text.ts';
import { holdsSecret } from '../../secrets/names.ts';
import { escapeReferences } from '../references.ts';

const UNIQUE = '${unique}';
/** With its separator. */
export const UNIQUE_LENGTH = 14;
const NAMES = /(^| )(name|title|subject|slug|label)$/;
/** What names something that exists already, or has a form that the app may check. */
const FIXED =
  /(^| )(user|login|host|card|owner|branch|country|state|city|town|street|address|zip|postcode|code|coupon|search|filter|url|phone|date|confirm)( |$)/;
const ACCOUNTS = /(^| )(user ?name|login|e ?mail( address)?)$/;
/** Fields of a step that hold no data. */
const STRUCTURE = /^(call|role|method|save|was|tool|placeholder|files|file|pageError)$/;

export const isAccountField = (label: string): boolean => ACCOUNTS.test(wordsOf(label).join(' '));

export const isFixedField = (label: string): boolean => FIXED.test(wordsOf(label).join(' '));

export const isNameField = (label: string): boolean => NAMES.test(wordsOf(label).join(' ')) && !isFixedField(label);

export const formEncoded = (text: string): string => String(new URLSearchParams({ v: text })).slice('v='.length);

function withUnique(value: string): string {
  const [, start = value, end = ''] = /^(.+?)(@\S+|\.[a-z][a-z\d]{1,3})$/.exec(value) ?? [];
  const separator = value.includes(' ') ? ' ' : /^\w+$/.test(start) ? (start.includes('_') ? '_' : '') : '-';
  return escapeReferences(start) + separator + UNIQUE + escapeReferences(end);
}

export class OwnValues {
  readonly vars: Record<string, string> = {};
  private readonly given = new Set<string>();
  /** What an API was told, in words that any page may hold by chance. */
  private readonly settings = new Set<string>();
  /** The variable of each unique value, and the step that gave it to the app. */
  private readonly unique = new Map<string, { name: string; step: JsonObject }>();

  get all(): string[] {
    return [...this.given];
  }

  add(value: string): void {
    if (value.trim() !== '') this.given.add(value.trim());
  }

  has(value: unknown): boolean {
    return this.given.has(String(value)) || this.settings.has(String(value));
  }

  /** Whether `text` holds one that is too long to be there by chance. */
  isIn(text: string): boolean {
    return this.all.some(
      (value) => value.length > 3 && (text.includes(value) || text.includes(encodeURIComponent(value))),
    );
  }

  /** The fields of a request that `step` sends to an API. `created` is what it makes, if anything. */
  addSent(body: unknown, step: JsonObject, created: string | undefined): void {
    for (const [field, value] of Object.entries(asObject(body))) {
      if (holdsSecret(field, value) || String(value).includes('${')) continue;
      if (isObject(value)) this.addSent(value, step, undefined);
      else if (typeof value === 'string' && (isNameField(field) || /[\s@]/.test(value))) this.add(value);
      else if (typeof value === 'string' || typeof value === 'number') this.settings.add(String(value));
      if (created !== undefined && typeof value === 'string' && isNameField(field))
        this.makeUnique(value, `${created.replace(/s$/, '')} ${field}`, step);
    }
  }

  isUnique(value: string): boolean {
    return this.unique.has(value);
  }

  makeUnique(value: string, label: string, step: JsonObject): void {
    if (this.unique.has(value) || !/\p{L}/u.test(value) || value.includes('\n')) return;
    const stem =
      wordsOf(label)
        .filter((word) => /^(?!(an?|the|your|to|be)$)[a-z]+$/.test(word))
        .slice(-2)
        .join('_') || 'name';
    let name = stem;
    for (let count = 2; name in this.vars; count++) name = `${stem}${count}`;
    this.vars[name] = withUnique(value);
    this.unique.set(value, { name, step });
  }

  /** The steps, with each unique value's variable in its place from the step on that gave it. */
  withVariables(steps: readonly JsonObject[]): JsonObject[] {
    const written = new Map<string, string>();
    let pattern: RegExp | undefined;
    const visit = (value: unknown, field: string): unknown => {
      if (STRUCTURE.test(field) || !pattern) return value;
      if (Array.isArray(value)) return value.map((item) => visit(item, field));
      if (isObject(value)) return mapValues(value, visit);
      return typeof value === 'string' ? value.replace(pattern, (found) => written.get(found) ?? found) : value;
    };
    return steps.map((step) => {
      for (const [value, { name }] of [...this.unique].filter(([, one]) => one.step === step)) {
        // As an address or a form's body holds it, and as a database that ignores case does.
        for (const spell of [encodeURIComponent, formEncoded, (text: string): string => text.toLowerCase()])
          if (spell(value) !== value && !/ /.test(spell(value)))
            written.set(
              spell(value),
              withUnique(value)
                .split(UNIQUE)
                .map((part) => spell(part))
                .join(UNIQUE),
            );
        written.set(escapeReferences(value), `\${vars.${name}}`);
        const forms = [...written.keys()].sort((one, other) => other.length - one.length).map(escapePattern);
        pattern = new RegExp(`\\$\\{[^{}]*\\}|(?<![\\w-])(${forms.join('|')})(?![\\w-])`, 'g');
      }
      return visit(step, '') as JsonObject;
    });
  }
}
