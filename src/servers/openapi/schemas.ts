// A spec's schema as plain JSON Schema that stands alone. One unsound keyword makes a model's API refuse every tool.
import { ExactNumber } from '../../core/json.ts';
import { asObject, isObject, type JsonObject, mapValues, omit } from '../../core/objects.ts';
import type { Spec } from './spec.ts';

/** In some specs every type leads to every other, so an argument is spelt out only this far. */
const MOST_NODES = 300;
const DEEPEST = 8;

const isText = (value: unknown): value is string => typeof value === 'string';
const isNumber = (value: unknown): boolean => Number.isFinite(value) || value instanceof ExactNumber;
const isPlain = (value: unknown): boolean => value === null || typeof value !== 'object' || isNumber(value);
const TYPES = new Set<unknown>(['string', 'number', 'integer', 'boolean', 'object', 'array', 'null']);
const KEPT: Record<string, (value: unknown) => boolean> = {
  description: isText,
  format: isText,
  pattern: isText,
  default: isPlain,
  const: isPlain,
  enum: (value) => Array.isArray(value) && value.length > 0 && value.every(isPlain),
  minimum: isNumber,
  maximum: isNumber,
  exclusiveMinimum: isNumber,
  exclusiveMaximum: isNumber,
  multipleOf: (value) => typeof value === 'number' && value > 0,
  ...Object.fromEntries(['minLength', 'maxLength', 'minItems', 'maxItems'].map((name) => [name, Number.isSafeInteger])),
};

export const FILE: JsonObject = {
  type: 'object',
  description: 'A file: its name, and its content as text or as base64.',
  properties: { name: { type: 'string' }, text: { type: 'string' }, base64: { type: 'string' } },
};

const requiredIn = ({ required }: JsonObject): string[] => (Array.isArray(required) ? required.filter(isText) : []);

/** `node` with its `$ref` followed and its `allOf` merged. What cannot be followed allows anything. */
export function flattened(spec: Spec, given: unknown, seen = new Set<unknown>()): JsonObject {
  const node = asObject(given);
  if (seen.has(node)) return {};
  seen.add(node);
  const parts = [...(isText(node.$ref) ? [spec.at(node.$ref)] : []), ...(Array.isArray(node.allOf) ? node.allOf : [])];
  if (parts.length === 0) return node;
  const all = [...parts.map((part) => flattened(spec, part, seen)), omit(node, '$ref', 'allOf')];
  const properties = all.flatMap((part) => Object.entries(asObject(part.properties)));
  return {
    ...Object.assign({}, ...all),
    ...(properties.length > 0 && { properties: Object.fromEntries(properties) }),
    required: all.flatMap(requiredIn),
  };
}

/** `takesFiles` is false where bytes cannot be sent, as in JSON. */
export function plainSchema(spec: Spec, root: unknown, takesFiles: boolean): JsonObject {
  let nodes = 0;
  const convert = (given: unknown, outer: readonly unknown[]): JsonObject => {
    const node = flattened(spec, given);
    const isBytes =
      node.type === 'file' || node.format === 'binary' || node.contentMediaType === 'application/octet-stream';
    if (isBytes && takesFiles) return FILE;
    const plain: JsonObject = Object.fromEntries(
      Object.entries(KEPT).flatMap(([name, isSound]) =>
        node[name] !== undefined && isSound(node[name]) ? [[name, node[name]]] : [],
      ),
    );
    // Before 3.1, a flag says that the bound itself is excluded.
    if (node.exclusiveMinimum === true && 'minimum' in plain) plain.exclusiveMinimum = plain.minimum;
    if (node.exclusiveMaximum === true && 'maximum' in plain) plain.exclusiveMaximum = plain.maximum;
    const types = [node.type ?? (node.properties ? 'object' : [])].flat().filter((type) => TYPES.has(type));
    if (types.length > 0 && (node.nullable === true || node['x-nullable'] === true)) types.push('null');
    if (types.length > 0) plain.type = types.length === 1 ? types[0] : [...new Set(types)];
    // OpenAI's API refuses an array with no `items`.
    if (types.includes('array')) plain.items = {};

    const identity = asObject(given).$ref ?? given;
    if (outer.includes(identity) || outer.length >= DEEPEST || ++nodes > MOST_NODES) return plain;
    const inner = (child: unknown): JsonObject => convert(child, [...outer, identity]);
    if (isObject(node.items)) plain.items = inner(node.items);
    if (isObject(node.additionalProperties)) plain.additionalProperties = inner(node.additionalProperties);
    if (isObject(node.properties)) plain.properties = mapValues(node.properties, inner);
    const required = neededIn(spec, node);
    if (required.length > 0) plain.required = required;
    const variants = node.oneOf ?? node.anyOf;
    if (Array.isArray(variants) && variants.length > 0) plain.anyOf = variants.map(inner);
    return plain;
  };
  return convert(root, []);
}

/** A `readOnly` property is required of an answer only. */
export function neededIn(spec: Spec, schema: JsonObject): string[] {
  const properties = asObject(schema.properties);
  return [...new Set(requiredIn(schema))].filter(
    (name) => Object.hasOwn(properties, name) && flattened(spec, properties[name]).readOnly !== true,
  );
}
