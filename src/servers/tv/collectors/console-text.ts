// Turns the arguments of a console call into one line, as DevTools shows it.
import { asObject, type JsonObject, objectsIn } from '../../../core/objects.ts';

export function describeValue(remote: JsonObject): string {
  const { type, subtype, value, description, unserializableValue, className } = remote;
  const { properties, overflow } = asObject(remote.preview);
  if (Array.isArray(properties) && (subtype === 'array' || className === 'Object')) {
    const shown = objectsIn(properties).map((property) => {
      const text = property.type === 'string' ? JSON.stringify(property.value) : String(property.value);
      return subtype === 'array' ? text : `${property.name}: ${text}`;
    });
    const inside = [...shown, ...(overflow ? ['…'] : [])].join(', ');
    return subtype === 'array' ? `[${inside}]` : `{${inside}}`;
  }
  return String(unserializableValue ?? description ?? (type === 'undefined' ? undefined : (value ?? null)));
}

export function formatArguments(args: JsonObject[]): string {
  const [first = '', ...rest] = args.map(describeValue);
  const line = first.replace(/%[sdifoOc]/g, (slot) => {
    const value = rest.shift();
    return value === undefined ? slot : slot === '%c' ? '' : value;
  });
  return [line, ...rest].join(' ');
}
