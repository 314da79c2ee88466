import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { expect } from 'vitest';

const require = createRequire(import.meta.url);
const ajv = addFormats(new Ajv({ strict: false, allErrors: true, unicodeRegExp: false }));
ajv.addMetaSchema(require('ajv/dist/refs/json-schema-draft-06.json')).addSchema(Object.values(require('har-schema')));

/** The entries of a file that the HAR 1.2 schema accepts. */
export function validEntries(path) {
  const har = JSON.parse(readFileSync(path, 'utf8'));
  ajv.validate('har.json', har);
  expect(ajv.errors).toBeNull();
  expect(har.log.version).toBe('1.2');
  return har.log.entries;
}
