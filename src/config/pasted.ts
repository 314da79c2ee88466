// Reads server entries that were written for an assistant's own config.
import { withoutFence } from '../core/json-document.ts';
import { isObject, type JsonObject, mapValues, omit } from '../core/objects.ts';

/** They steer the assistant that the block came from, and restrict nothing. */
export const ASSISTANT_ONLY = [
  'autoApprove',
  'alwaysAllow',
  'description',
  'timeout',
  'trust',
  'transportType',
  'gallery',
];
const URL_NAMES = ['serverUrl', 'httpUrl'];
const HTTP_TYPE = /^streamable[-_]?http$/i;

/** Drops a Markdown fence around a pasted block, and adds its outer braces if they were left behind. Lines stay put. */
export function asWholeDocument(text: string): string {
  const bare = withoutFence(text);
  return /^\s*"(mcpServers|servers)"\s*:/.test(bare) ? `{${bare}\n}` : bare;
}

export function inOurTerms(entry: JsonObject, onIgnored: (field: string) => void): JsonObject {
  let fields = omit(entry, ...ASSISTANT_ONLY);
  for (const field of ASSISTANT_ONLY) if (field in entry) onIgnored(field);
  if (typeof fields.disabled === 'boolean' && !('enabled' in fields)) {
    fields = { ...omit(fields, 'disabled'), enabled: !fields.disabled };
  }
  const urlName = URL_NAMES.find((name) => name in fields);
  if (urlName && !('url' in fields)) fields = { ...omit(fields, urlName), url: fields[urlName] };
  if (typeof fields.type === 'string' && HTTP_TYPE.test(fields.type)) fields.type = 'http';
  if (Array.isArray(fields.disabledTools) && !('tools' in fields)) {
    const deny = fields.disabledTools;
    fields = { ...omit(fields, 'disabledTools'), ...(deny.length > 0 && { tools: { deny } }) };
  }
  return fields;
}

export function translatePasted(root: unknown, onIgnored: (key: string, field: string) => void): unknown {
  if (!isObject(root) || !isObject(root.mcpServers)) return root;
  const mcpServers = mapValues(root.mcpServers, (entry, key) =>
    isObject(entry) ? inOurTerms(entry, (field) => onIgnored(key, field)) : entry,
  );
  return { ...root, mcpServers };
}
