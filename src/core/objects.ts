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
