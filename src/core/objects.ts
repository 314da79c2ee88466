export type JsonObject = Record<string, unknown>;

/** True for what JSON calls an object: not for an array, null, or an instance such as an `ExactNumber`. */
export function isObject(value: unknown): value is JsonObject {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** `value` if it is an object, else an empty one. */
export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

/** `source[key]` for a key from outside, which may be `constructor`. */
export function ownValue<Value>(source: Readonly<Record<string, Value>>, key: string): Value | undefined {
  return Object.hasOwn(source, key) ? source[key] : undefined;
}

export function mapValues<From, To>(
  source: Record<string, From>,
  change: (value: From, key: string) => To,
): Record<string, To> {
  // The copy makes `__proto__` an ordinary key before it is assigned.
  const changed: Record<string, unknown> = { ...source };
  for (const key of Object.keys(source)) changed[key] = change(source[key] as From, key);
  return changed as Record<string, To>;
}

export function omit(source: JsonObject, ...keys: string[]): JsonObject {
  return Object.fromEntries(Object.entries(source).filter(([key]) => !keys.includes(key)));
}

/** The items of `value` if it is a list, each as by `asObject`. */
export function objectsIn(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.map(asObject) : [];
}

/** `value` if it is text, and not empty. */
export function textIn(value: unknown): string | undefined {
  return typeof value === 'string' && value ? value : undefined;
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
