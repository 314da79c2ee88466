// The hashes by which rows are paired.
import { asObject, isObject, type JsonObject } from '../core/objects.ts';
import { bytesOf, documentIn } from './driver-forms.ts';
import { counterpart, type FieldRule, foldName } from './fields.ts';
import type { Hashing } from './pairing.ts';
import { parseTime, type Zone } from './times.ts';
import { hashOf } from './values.ts';

function deepHash(given: unknown, rule: FieldRule, zone: Zone): string | number {
  const value = documentIn(given) ?? null;
  if (Array.isArray(value)) return `[${value.map((item) => deepHash(item, rule, zone))}]`;
  if (!isObject(value) || bytesOf(value, undefined)) return hashOf(value, rule.kind, zone);
  const names = Object.keys(value).filter((name) => !rule.field(name).isIgnored && value[name] !== null);
  return `{${names.map((name) => `${foldName(name)}:${deepHash(value[name], rule.field(name), zone)}`).sort()}}`;
}

export class RowHashes {
  private comparedColumns: string[] | undefined;

  /** `rows` are the expected ones. */
  constructor(
    private readonly rows: readonly unknown[],
    private readonly rule: FieldRule,
    private readonly zone: Zone,
  ) {}

  /** `id`, if every row has one. */
  defaultKey(): string[] {
    return this.columnsWhere((name) => name.toLowerCase() === 'id');
  }

  /** Undefined for a row that lacks part of its key. */
  key(columns: readonly string[]): Hashing {
    const [only] = columns;
    if (only !== undefined && columns.length === 1) return this.singleKey(only);
    return this.over(columns, (values, rules) =>
      values.includes(undefined)
        ? undefined
        : values.map((value, at) => deepHash(value, rules[at] as FieldRule, this.zone)).join('\0'),
    );
  }

  whole(): Hashing {
    const hash = (row: unknown): unknown => deepHash(row, this.rule, this.zone);
    return this.compared().length === 0 ? { actual: hash, expected: hash } : this.ofAll(this.compared());
  }

  /** Leaves out the columns whose values can agree without sharing a hash. */
  plain(): Hashing {
    const isPlain = (value: unknown, rule: FieldRule): boolean =>
      value === null ||
      (!Array.isArray(value) && !isObject(value) && !bytesOf(value, rule.kind) && !/^\s*[[{]/.test(String(value)));
    const tolerant = this.tolerant();
    return this.ofAll(this.compared().filter((name) => !tolerant.includes(name) && this.holdsFor(name, isPlain)));
  }

  /** Orders rows by their values that have a tolerance, so that near ones meet. */
  rank(): Hashing | undefined {
    const columns = this.tolerant();
    const size = (value: unknown): number => {
      const time = typeof value === 'string' ? parseTime(value) : undefined;
      return time ? this.zone.wallClock(time) + Number(`0.${time.fraction}`) : Number(value) || 0;
    };
    if (columns.length === 0) return undefined;
    return this.over(columns, (values) => values.reduce<number>((sum, value) => sum + size(value), 0));
  }

  /** Makes no garbage for a row, since collecting it costs more the larger the tables are. */
  private singleKey(name: string): Hashing {
    const rule = this.rule.field(name);
    const hash = (value: unknown): unknown =>
      value === undefined || typeof value === 'number' ? value : deepHash(value, rule, this.zone);
    return {
      actual: (row) => (isObject(row) ? hash(counterpart(row, name, rule)) : undefined),
      expected: (row) => (isObject(row) ? hash(row[name]) : undefined),
    };
  }

  private compared(): string[] {
    this.comparedColumns ??= this.columnsWhere(() => true);
    return this.comparedColumns;
  }

  /** Among the fields that every row has, and that are not ignored. */
  private columnsWhere(isWanted: (name: string) => boolean): string[] {
    const isEverywhere = (name: string): boolean => this.rows.every((row) => isObject(row) && row[name] !== undefined);
    return Object.keys(asObject(this.rows[0])).filter(
      (name) => isWanted(name) && !this.rule.field(name).isIgnored && isEverywhere(name),
    );
  }

  private tolerant(): string[] {
    const isExact = (value: unknown, { tolerance, toleranceMs }: FieldRule): boolean =>
      toleranceMs === 0 && (tolerance === 0 || value === null || Number.isNaN(Number(value)));
    return this.compared().filter((name) => !this.holdsFor(name, isExact));
  }

  private holdsFor(name: string, test: (value: unknown, rule: FieldRule) => boolean): boolean {
    const rule = this.rule.field(name);
    return this.rows.every((row) => test((row as JsonObject)[name], rule));
  }

  private ofAll(columns: readonly string[]): Hashing {
    return this.over(columns, (values, rules) =>
      values.map((value, at) => deepHash(value, rules[at] as FieldRule, this.zone)).join('\0'),
    );
  }

  private over(columns: readonly string[], hash: (values: unknown[], rules: FieldRule[]) => unknown): Hashing {
    const rules = columns.map((name) => this.rule.field(name));
    const by = (read: (row: JsonObject, name: string, rule: FieldRule) => unknown) => (row: unknown) =>
      hash(
        columns.map((name, at) => (isObject(row) ? read(row, name, rules[at] as FieldRule) : undefined)),
        rules,
      );
    return { actual: by(counterpart), expected: by((row, name) => row[name]) };
  }
}
