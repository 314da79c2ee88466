// Reads a report of any format that we know. The content tells which, never the file's name.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { messageOf, UserError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { asObject } from '../core/objects.ts';
import { encodingOf, readTextFile } from '../core/text-file.ts';
import { isCtrf, readCtrf } from './ctrf.ts';
import { readJUnitBatches } from './junit.ts';
import { isOwnResults, readOwnResults } from './own-results.ts';
import { isPlaywrightJson, readPlaywrightJson } from './playwright-json.ts';
import type { Report, ReportEntry } from './report-entry.ts';

const PEEK_BYTES = 8192;
const FORMATS = 'Give JUnit XML, Playwright JSON, CTRF, or the results.json of `qualien-mcp run`.';
const XML_START = /\stimestamp\s*=\s*["'](\d{4}-[^"']+)/;
const JSON_START = /"(?:startedAt|startTime)"\s*:\s*"(\d{4}-[^"]+)"|"start"\s*:\s*(\d{12,13})\b/;
/** Playwright's root has `id` first, and its `hostname` holds the project. */
const PLAYWRIGHT_XML = /<testsuites id="[^"]*" name="[^"]*" tests="\d+" failures="\d+" skipped="/;
const PYTEST_XML = /<testsuites?\s[^>]*name=["']pytest( tests)?["']/;
/** gotestsum lists a package's failures first. */
const GOTESTSUM_XML = /name=["']go\.version["']/;

/** What the two ends of a file tell. */
export interface Glimpse {
  isXml: boolean;
  isOwnResults: boolean;
  startedAt: number | undefined;
}

function endsOf(path: string): [start: string, end: string] {
  const file = openSync(path, 'r');
  try {
    const read = (position: number): Buffer => {
      const bytes = Buffer.allocUnsafe(PEEK_BYTES);
      return bytes.subarray(0, readSync(file, bytes, 0, PEEK_BYTES, position));
    };
    const start = read(0);
    const decoder = new TextDecoder(encodingOf(start));
    const end = read(Math.max(0, fstatSync(file).size - PEEK_BYTES));
    return [decoder.decode(start).trimStart(), decoder.decode(end)];
  } finally {
    closeSync(file);
  }
}

/** Never throws: reading the file will say what is wrong with it. */
export function glimpse(path: string): Glimpse {
  try {
    const [start, end] = endsOf(path);
    const isXml = start.startsWith('<');
    const [, text, number] = (isXml ? XML_START.exec(start) : (JSON_START.exec(start) ?? JSON_START.exec(end))) ?? [];
    const time = number ? Number(number) : Date.parse(text ?? '');
    // Go writes the year 1 for a time that it does not have.
    return { isXml, isOwnResults: start.includes('"qualien-mcp-results"'), startedAt: time > 0 ? time : undefined };
  } catch {
    return { isXml: false, isOwnResults: false, startedAt: undefined };
  }
}

/** pytest-rerunfailures writes a failed attempt as an entry that looks passed, just before the next attempt. */
function markPytestReruns(entries: ReportEntry[]): void {
  const later = new Set<string>();
  for (const entry of entries.toReversed()) {
    const key = `${entry.className}\n${entry.name}`;
    if (later.has(key) && entry.status === 'passed') entry.wasRerun = true;
    later.add(key);
  }
}

async function readXml(path: string, signal: AbortSignal): Promise<Report> {
  const entries: ReportEntry[] = [];
  for await (const batch of readJUnitBatches(path)) {
    signal.throwIfAborted();
    for (const entry of batch) entries.push(entry);
  }
  const [start] = endsOf(path);
  if (PYTEST_XML.test(start)) markPytestReruns(entries);
  return { entries, hostIsProject: PLAYWRIGHT_XML.test(start), isInRunOrder: !GOTESTSUM_XML.test(start), faults: [] };
}

function readJson(path: string): Report {
  const text = readTextFile(path, LIMITS.jsonReport).trim();
  if (!text) throw new UserError(`${path} is empty. Write the report again.`);
  if (!/^[{[]/.test(text)) throw new UserError(`${path} starts as neither XML nor JSON does. ${FORMATS}`);
  try {
    const json = asObject(JSON.parse(text));
    if (isOwnResults(json)) return readOwnResults(json);
    if (isCtrf(json)) return readCtrf(json);
    if (isPlaywrightJson(json)) return readPlaywrightJson(json);
  } catch (error) {
    // The parser's message quotes the file, which may be no report at all.
    const reason = error instanceof SyntaxError ? 'its JSON is damaged or was cut short' : messageOf(error);
    throw new UserError(`${path} cannot be read: ${reason}. Write the report again.`);
  }
  throw new UserError(`${path} is JSON, but no test report that we know. ${FORMATS}`);
}

/** Throws a `UserError` for a file that is not a whole report. */
export async function readReport(path: string, { isXml }: Glimpse, signal: AbortSignal): Promise<Report> {
  return isXml ? readXml(path, signal) : readJson(path);
}
