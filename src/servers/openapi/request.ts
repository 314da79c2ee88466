// Puts a call's arguments where its operation wants them. Values are not checked: a test sends wrong ones on purpose.
import { lookup } from 'mrmime';
import { UserError } from '../../core/errors.ts';
import { stringifyJson } from '../../core/json.ts';
import { asObject, isObject, type JsonObject } from '../../core/objects.ts';
import { quote } from '../../core/text.ts';
import { FORM, MULTIPART, type Operation, type Parameter } from './operations.ts';
import { FILE } from './schemas.ts';

type Pair = [name: string, value: string];
type Given = [parameter: Parameter, value: unknown];

export interface ApiRequest {
  /** With its query. */
  target: string;
  headers: Record<string, string>;
  body: Uint8Array | undefined;
}

const DELIMITERS: Record<string, string> = { spaceDelimited: ' ', tabDelimited: '\t', pipeDelimited: '|' };
const textOf = (value: unknown): string => (typeof value === 'string' ? value : stringifyJson(value));

function pairsOf([{ name, style = '', explode }, value]: Given): Pair[] {
  const deep = (path: string, part: unknown): Pair[] =>
    isObject(part) || Array.isArray(part)
      ? Object.entries(part).flatMap(([key, inner]) => deep(`${path}[${key}]`, inner))
      : [[path, textOf(part)]];
  if (value === null) return [];
  if (style === 'json') return [[name, stringifyJson(value)]];
  if (style === 'deepObject') return deep(name, value);
  if (explode && isObject(value)) return Object.entries(value).map(([key, inner]) => [key, textOf(inner)]);
  const items = (isObject(value) ? Object.entries(value).flat() : [value].flat()).map(textOf);
  return explode ? items.map((item) => [name, item]) : [[name, items.join(DELIMITERS[style] ?? ',')]];
}

const encoded = (pairs: Pair[]): string =>
  pairs.map((pair) => pair.map((text) => encodeURIComponent(text).replaceAll('%2C', ',')).join('=')).join('&');

/** The items of a value in a path or a header, which the style then joins. */
function itemsOf([{ explode }, value]: Given, write: (text: string) => string): string[] {
  const written = (part: unknown): string => write(textOf(part));
  if (!isObject(value)) return [value].flat().map(written);
  return Object.entries(value).map((pair) => pair.map(written).join(explode ? '=' : ','));
}

function segmentOf(given: Given): string {
  const [{ name, style, explode }, value] = given;
  if (style === 'json') return encodeURIComponent(stringifyJson(value));
  const items = itemsOf(given, encodeURIComponent);
  const text = items.join(',');
  // Any of these would name another resource.
  if (value === null || /^\.{0,2}$/.test(text))
    throw new UserError(`${quote(name)} is a part of the path, and cannot be ${stringifyJson(value)}.`);
  if (style === 'label') return `.${explode ? items.join('.') : text}`;
  if (style !== 'matrix') return text;
  return (explode ? items : [text])
    .map((item) => (explode && isObject(value) ? `;${item}` : `;${name}=${item}`))
    .join('');
}

const headerOf = (given: Given): Pair[] =>
  given[0].explode && isObject(given[1])
    ? [[given[0].name, itemsOf(given, String).join(',')]]
    : pairsOf([{ ...given[0], explode: false }, given[1]]);

/** A list of objects can be written only with brackets. */
const isNested = (value: unknown): boolean => [value].flat().some(isObject);

function fileOf(value: unknown, type?: string): File {
  const { name = 'file', text = '', base64 } = isObject(value) ? value : ({ text: value } as JsonObject);
  const content = base64 === undefined ? textOf(text) : Buffer.from(String(base64), 'base64');
  return new File([content], String(name), { type: type ?? lookup(String(name)) ?? 'application/octet-stream' });
}

async function multipartOf(fields: Given[]): Promise<{ type: string; bytes: Uint8Array }> {
  const form = new FormData();
  for (const [parameter, value] of fields) {
    const { name, schema, style, contentType } = parameter;
    const type = contentType ?? (isNested(value) ? 'application/json' : '');
    if (schema === FILE || schema.items === FILE)
      for (const one of [value].flat()) form.append(name, fileOf(one, contentType));
    // With no file name, a part that has a type is still a field.
    else if (style === undefined && /json/.test(type)) form.append(name, new File([textOf(value)], '', { type }));
    else for (const pair of pairsOf([parameter, value])) form.append(...pair);
  }
  const response = new Response(form);
  return { type: response.headers.get('content-type') ?? '', bytes: new Uint8Array(await response.arrayBuffer()) };
}

const stray = (place: Parameter['place'], name: string): Parameter => ({
  name,
  place,
  isRequired: false,
  schema: {},
  explode: true,
});

async function bodyOf(operation: Operation, given: Given[]): Promise<{ type: string; bytes: Uint8Array } | undefined> {
  const whole = given.find(([{ place }]) => place === 'body');
  const listed = given.filter(([{ place }]) => place === 'field');
  if (!whole && listed.length === 0 && !operation.isBodyRequired) return undefined;
  const { bodyType: type = 'application/json' } = operation;
  if (whole?.[0].schema === FILE) return { type, bytes: new Uint8Array(await fileOf(whole[1]).arrayBuffer()) };
  if (whole && !isObject(whole[1])) {
    if (listed[0]) throw new UserError(`${quote(listed[0][0].name)} is no argument of this operation. Leave it out.`);
    return { type, bytes: Buffer.from(/json/.test(type) ? stringifyJson(whole[1]) : textOf(whole[1])) };
  }
  const inner = Object.entries(asObject(whole?.[1])).map(([name, value]): Given => [stray('field', name), value]);
  const fields = [...inner, ...listed];
  if (type.startsWith(MULTIPART)) return multipartOf(fields);
  if (type.startsWith(FORM)) {
    const styled = fields.map(([one, value]): Given => {
      const usual = /json/.test(one.contentType ?? '') ? 'json' : isNested(value) ? 'deepObject' : undefined;
      return [{ ...one, style: one.style ?? usual }, value];
    });
    return { type, bytes: Buffer.from(encoded(styled.flatMap(pairsOf))) };
  }
  if (!/json/.test(type))
    throw new UserError(`This operation takes ${type}, which cannot be made from fields. Send it with web__request.`);
  return {
    type,
    bytes: Buffer.from(stringifyJson(Object.fromEntries(fields.map(([{ name }, value]) => [name, value])))),
  };
}

export async function requestOf(operation: Operation, args: JsonObject): Promise<ApiRequest> {
  const { method, path, parameters } = operation;
  // Specs lag behind their APIs, so what one does not name is sent too.
  const takesBody = /^(POST|PUT|PATCH)$/.test(method) || (operation.bodyType && !/^(GET|HEAD)$/.test(method));
  const strayPlace = takesBody ? 'field' : 'query';
  const given = Object.entries(args).map(([name, value]): Given => {
    const known = parameters.get(name) ?? [...parameters.values()].find((one) => one.name === name);
    const isWholeBody = name === 'body' && operation.bodyType !== undefined && isObject(value);
    return [known ?? stray(isWholeBody ? 'body' : strayPlace, name), value];
  });
  const at = (place: Parameter['place']): Given[] => given.filter(([one]) => one.place === place);
  const filled = path.replace(/\{([^{}]+)\}/g, (_whole, name: string) => {
    const found = at('path').find(([one]) => one.name === name);
    if (!found)
      throw new UserError(`${quote(name)} is missing, so nothing was sent. It is a part of the path ${path}.`);
    return segmentOf(found);
  });
  const query = encoded(at('query').flatMap(pairsOf));
  const cookie = at('cookie')
    .flatMap(pairsOf)
    .map((pair) => encoded([pair]))
    .join('; ');
  const body = await bodyOf(operation, given);
  const headers = at('header').flatMap(headerOf);
  return {
    target: filled.replace(/#.*/, '') + (query && (filled.includes('?') ? '&' : '?') + query),
    headers: { ...Object.fromEntries(headers), ...(cookie && { cookie }), ...(body && { 'content-type': body.type }) },
    body: body?.bytes,
  };
}
