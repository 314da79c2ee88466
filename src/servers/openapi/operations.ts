// The operations of Swagger 2.0 and of OpenAPI 3 in one form.
import { UserError } from '../../core/errors.ts';
import { asObject, type JsonObject, objectsIn, textIn } from '../../core/objects.ts';
import { digest } from '../../core/text.ts';
import { FILE, flattened, neededIn, plainSchema } from './schemas.ts';
import type { Spec } from './spec.ts';

const METHODS = /^(get|put|post|delete|options|head|patch)$/i;
/** Swagger's `collectionFormat` as OpenAPI's `style`. */
const STYLES: Record<string, string> = { ssv: 'spaceDelimited', tsv: 'tabDelimited', pipes: 'pipeDelimited' };
export const FORM = 'application/x-www-form-urlencoded';
export const MULTIPART = 'multipart/form-data';

export interface Parameter {
  /** As the API spells it. */
  name: string;
  /** A `field` is one of the body's, and `body` is all of it. */
  place: 'path' | 'query' | 'header' | 'cookie' | 'field' | 'body';
  isRequired: boolean;
  schema: JsonObject;
  /** How a list or an object is written: one of OpenAPI's styles, or `json`. */
  style?: string | undefined;
  explode?: boolean;
  /** The media type of a form's field, if the spec names one. */
  contentType?: string | undefined;
}

export interface Operation {
  name: string;
  method: string;
  path: string;
  description: string;
  /** By the name of the tool's argument. */
  parameters: Map<string, Parameter>;
  /** The body's media type, if it takes one. */
  bodyType: string | undefined;
  isBodyRequired: boolean;
  statuses: string[];
  /** Its own or its path's, which replace those of the spec. */
  servers: JsonObject[];
}

type Body = Pick<Operation, 'bodyType' | 'isBodyRequired'> & { parts: Parameter[] };

/** `getUserByID` gives `get-user-by-id`. Cases call tools by these names, so the rule must not change. */
function toolName(title: string): string {
  const words = title.replace(/[A-Z]+/g, '-$&').replace(/[A-Z][a-z]/g, '-$&');
  return (words.match(/[a-z0-9]+/gi) ?? ['tool', digest(title, 8)]).join('-').toLowerCase();
}

function parameterOf(spec: Spec, given: JsonObject): Parameter {
  const place = (given.in === 'formData' ? 'field' : given.in) as Parameter['place'];
  const [media] = Object.values(asObject(given.content));
  const schema = plainSchema(spec, given.schema ?? asObject(media).schema ?? given, place === 'field');
  const style = spec.isSwagger ? STYLES[String(given.collectionFormat)] : media ? 'json' : textIn(given.style);
  const isExploded = (style ?? (place === 'query' ? 'form' : 'simple')) === 'form';
  return {
    name: String(given.name),
    place,
    isRequired: place === 'path' || given.required === true,
    schema: schema !== FILE && textIn(given.description) ? { ...schema, description: given.description } : schema,
    style,
    explode: spec.isSwagger ? given.collectionFormat === 'multi' : Boolean(given.explode ?? isExploded),
  };
}

/** How a form's field is written, by its entry under `encoding`. */
function writingOf({ style, explode, contentType }: JsonObject): Pick<Parameter, 'style' | 'explode' | 'contentType'> {
  // Of a list or a pattern, we could only guess.
  const type = /^[^*,]+$/.exec(textIn(contentType) ?? '')?.[0];
  if (style === undefined && explode === undefined) return { explode: true, contentType: type };
  const named = textIn(style) ?? 'form';
  return { style: named, explode: Boolean(explode ?? named === 'form'), contentType: type };
}

/** The properties of an object are arguments of their own. Any other body is the argument `body`. */
function partsOf(spec: Spec, type: string, media: JsonObject, isRequired: boolean): Parameter[] {
  const { schema: written, encoding } = media;
  const takesFiles = !/json/.test(type);
  const schema = flattened(spec, written);
  const variants = objectsIn(schema.oneOf ?? schema.anyOf).map((variant) => flattened(spec, variant));
  const fields = new Map([...variants, schema].flatMap(({ properties }) => Object.entries(asObject(properties))));
  if (fields.size === 0 || variants.some(({ type }) => type !== undefined && type !== 'object'))
    return [{ name: 'body', place: 'body', isRequired, schema: plainSchema(spec, written, takesFiles) }];
  const needed = neededIn(spec, schema);
  return [...fields].map(([name, field]) => ({
    name,
    place: 'field',
    isRequired: needed.includes(name),
    schema: plainSchema(spec, field, takesFiles),
    ...writingOf(asObject(asObject(encoding)[name])),
  }));
}

const bestType = (types: string[]): string | undefined =>
  types.find((type) => type === 'application/json') ??
  types.find((type) => /json/.test(type)) ??
  types.find((type) => type.startsWith(FORM) || type.startsWith(MULTIPART)) ??
  types[0];

function bodyOf(spec: Spec, operation: JsonObject, declared: JsonObject[]): Body {
  if (!spec.isSwagger) {
    const { content, required } = spec.resolved(operation.requestBody);
    const type = bestType(Object.keys(asObject(content)));
    const isBodyRequired = required === true;
    const parts = type ? partsOf(spec, type, asObject(asObject(content)[type]), isBodyRequired) : [];
    return { bodyType: type?.includes('*') ? 'application/json' : type, isBodyRequired, parts };
  }
  const consumed = [operation.consumes ?? spec.root.consumes ?? []].flat().map(String);
  const whole = declared.find((one) => one.in === 'body');
  if (whole) {
    const bodyType = bestType(consumed.filter((type) => !type.includes('*'))) ?? 'application/json';
    return { bodyType, isBodyRequired: true, parts: partsOf(spec, bodyType, whole, whole.required === true) };
  }
  const parts = declared.filter((one) => one.in === 'formData').map((one) => parameterOf(spec, one));
  const isMultipart =
    parts.some(({ schema }) => schema === FILE) || (consumed.includes(MULTIPART) && !consumed.includes(FORM));
  return { bodyType: parts.length === 0 ? undefined : isMultipart ? MULTIPART : FORM, isBodyRequired: false, parts };
}

/** Models' APIs take only some characters in an argument's name, which rules out `page[size]` and `$top`. */
function byArgument(all: Parameter[]): Map<string, Parameter> {
  const parameters = new Map<string, Parameter>();
  const spelt = new Set(all.map(({ name }) => name));
  for (const parameter of all) {
    const safe = parameter.name.replace(/^\$|\]$/g, '').replace(/[^\w.-]+/g, '_');
    let name = safe.slice(0, 56) || 'value';
    const isTaken = (): boolean => parameters.has(name) || (name !== parameter.name && spelt.has(name));
    while (isTaken()) name = `${parameter.place === 'field' ? 'body' : parameter.place}_${name}`;
    parameters.set(name, parameter);
  }
  return parameters;
}

function operationOf(spec: Spec, method: string, path: string, item: JsonObject, operation: JsonObject): Operation {
  const inPath = [...path.matchAll(/\{([^{}]+)\}/g)].map(([, name]) => ({ name, in: 'path' }));
  const written = [item, operation].flatMap(({ parameters }) => objectsIn(parameters).map((one) => spec.resolved(one)));
  // The operation's own replace those of its path. A spec can forget to declare a part of the path.
  const declared = [
    ...new Map([...inPath, ...written].map((one: JsonObject) => [`${one.in} ${one.name}`, one])).values(),
  ];
  const outside = declared.filter((one) =>
    one.in === 'path' ? inPath.some(({ name }) => name === one.name) : /^(query|header|cookie)$/.test(String(one.in)),
  );
  const { parts, ...body } = bodyOf(spec, operation, declared);
  const [summary, details] = [textIn(operation.summary), textIn(operation.description)];
  return {
    name: toolName(textIn(operation.operationId) ?? summary ?? `${method} ${path}`),
    method,
    path,
    description: [...new Set([summary, details, `${method} ${path}`])].filter(Boolean).join('\n'),
    parameters: byArgument([...outside.map((one) => parameterOf(spec, one)), ...parts]),
    ...body,
    statuses: Object.keys(asObject(operation.responses)),
    servers: objectsIn(operation.servers ?? item.servers),
  };
}

export function operationsOf(spec: Spec): { operations: Operation[]; warnings: string[] } {
  const operations = new Map<string, Operation>();
  const warnings: string[] = [];
  const orLeftOut = (title: string, read: () => void): void => {
    try {
      read();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      warnings.push(`${title} is left out, since ${error.message}.`);
    }
  };
  const add = (operation: Operation): void => {
    const { name, method, path } = operation;
    const free = operations.has(name) ? `${name}-${digest(`${method} ${path}`, 4)}` : name;
    operations.set(free, { ...operation, name: free });
  };
  for (const [path, written] of Object.entries(asObject(spec.root.paths))) {
    if (path.startsWith('x-')) continue;
    orLeftOut(path, () => {
      const item = spec.resolved(written);
      for (const key of Object.keys(item).filter((one) => METHODS.test(one))) {
        const method = key.toUpperCase();
        orLeftOut(`${method} ${path}`, () => add(operationOf(spec, method, path, item, spec.resolved(item[key]))));
      }
    });
  }
  return { operations: [...operations.values()], warnings };
}
