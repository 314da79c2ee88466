// JUnit XML from any producer, read as a stream. Only elements count: the totals in a header are often wrong.
import { closeSync, openSync, readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { SaxesParser } from 'saxes';
import { messageOf, UserError } from '../core/errors.ts';
import { statOf } from '../core/files.ts';
import { LIMITS, LimitError } from '../core/limits.ts';
import { encodingOf } from '../core/text-file.ts';
import { failureOf, LONGEST_DETAILS, type TestResult } from './result.ts';

type Attributes = Record<string, string | undefined>;

const CHUNK_BYTES = 256 * 1024;
const FAILURE = /^(failure|error)$/;
const RETRIED_FAILURE = /^(flaky|rerun)(Failure|Error)$/;
/** GoogleTest and CTest give the outcome in an attribute. */
const SKIPPED_STATUS = /^(skipped|notrun|disabled|ignored|pending|suppressed)$/i;
const FAILED_STATUS = /^(fail|failed|failure|error)$/i;
/** XML forbids control characters, yet runners write them with a test's coloured output. */
const HARMLESS_FAULT = /disallowed character|malformed character entity|XML declaration must be at the start/;

function milliseconds(seconds: string | undefined): number | undefined {
  if (!seconds) return undefined;
  let value = Number(seconds);
  // Surefire groups thousands, and some locales write a decimal comma.
  if (Number.isNaN(value))
    value = Number(seconds.includes('.') ? seconds.replaceAll(',', '') : seconds.replace(',', '.'));
  return Number.isFinite(value) ? Math.round(value * 1e6) / 1000 : undefined;
}

/** What the suites around a test give it. All tests of one suite share it. */
type Surroundings = Pick<TestResult, 'suites' | 'host' | 'file'>;

function entering({ suites, host, file }: Surroundings, suite: Attributes): Surroundings {
  return { suites: [...suites, suite.name ?? ''], host: suite.hostname || host, file: suite.file || file };
}

function startTest(attributes: Attributes, around: Surroundings): TestResult {
  const { name = '', classname, file, line, time, status = '', result = '' } = attributes;
  const isSkipped = (status && SKIPPED_STATUS.test(status)) || (result && SKIPPED_STATUS.test(result));
  return {
    name,
    suites: around.suites,
    status: status && FAILED_STATUS.test(status) ? 'failed' : isSkipped ? 'skipped' : 'passed',
    className: classname,
    host: around.host,
    file: file ?? around.file,
    line: line && /^\d+$/.test(line) ? Number(line) : undefined,
    durationMs: milliseconds(time),
    failures: [],
  };
}

function addFailure(test: TestResult, element: string, { message, type, time }: Attributes, text: string): void {
  // The parser leaves an entity for a forbidden character as it is.
  const coloured = (written: string): string => written.replace(/&#(27|x0*1b);/gi, '\x1b');
  const failure = { ...failureOf(coloured(message ?? ''), coloured(text)), type, durationMs: milliseconds(time) };
  if (FAILURE.test(element)) {
    test.failures.push(failure);
    test.status = 'failed';
  } else {
    test.retriedFailures ??= [];
    test.retriedFailures.push(failure);
  }
}

function junitParser(path: string, onTest: (test: TestResult) => void): SaxesParser {
  const parser = new SaxesParser();
  const open: string[] = [];
  const suites: Surroundings[] = [{ suites: [] }];
  const tests: TestResult[] = [];
  let failure: { depth: number; attributes: Attributes; text: string } | undefined;
  let isJUnit = false;

  parser.on('error', (error) => {
    if (HARMLESS_FAULT.test(error.message)) return;
    throw new UserError(`${path}:${error.message} The XML is damaged or was cut short. Write the report again.`);
  });
  parser.on('opentag', ({ name, attributes }) => {
    if (open.push(name) > LIMITS.nesting.max) throw new LimitError(LIMITS.nesting, path, 'Flatten its suites.');
    isJUnit ||= /^test(suites?|case)$/.test(name);
    const test = open.at(-2) === 'testcase' ? tests.at(-1) : undefined;
    const around = suites.at(-1) as Surroundings;
    if (name === 'testsuite') suites.push(entering(around, attributes));
    else if (name === 'testcase') tests.push(startTest(attributes, around));
    else if (test?.status === 'passed' && name === 'skipped') test.status = 'skipped';
    else if (test && (FAILURE.test(name) || RETRIED_FAILURE.test(name))) {
      failure = { depth: open.length, attributes, text: '' };
    }
  });
  const onText = (text: string): void => {
    if (failure && failure.text.length < LONGEST_DETAILS && !open.at(-1)?.startsWith('system-')) failure.text += text;
  };
  parser.on('text', onText);
  parser.on('cdata', onText);
  parser.on('closetag', ({ name }) => {
    const test = tests.at(-1);
    if (test && failure?.depth === open.length) {
      addFailure(test, name, failure.attributes, failure.text);
      failure = undefined;
    } else if (name === 'testsuite') suites.pop();
    else if (name === 'testcase') onTest(tests.pop() as TestResult);
    open.pop();
    if (open.length === 0 && !isJUnit) {
      throw new UserError(`${path} is XML with the root <${name}> and no <testsuite>. Name a JUnit report.`);
    }
  });
  return parser;
}

function decoderFor(start: Buffer): (chunk: Buffer) => string {
  const declared = /^<\?xml[^>]*encoding=["'](iso-8859-\d+|windows-125\d|shift_jis|gbk|gb18030|euc-kr)["']/i;
  const encoding = declared.exec(start.toString('latin1', 0, 200))?.[1] ?? encodingOf(start);
  if (encoding === 'utf-8') {
    // Unlike a streaming TextDecoder, it keeps ASCII at one byte a character, which is parsed faster.
    const decoder = new StringDecoder();
    return (chunk) => decoder.write(chunk).replace(/^\uFEFF+/, '');
  }
  const decoder = new TextDecoder(encoding);
  return (chunk) => decoder.decode(chunk, { stream: true });
}

/** Read without the thread pool: a trip through it costs more than parsing a usual report does. */
function* chunksOf(path: string, size: number): Generator<Buffer> {
  const file = openSync(path, 'r');
  const buffer = Buffer.allocUnsafe(Math.min(size, CHUNK_BYTES));
  try {
    for (let length = readSync(file, buffer); length > 0; length = readSync(file, buffer)) {
      yield buffer.subarray(0, length);
    }
  } finally {
    closeSync(file);
  }
}

/** Each `<testcase>` in the file's order. Throws a `UserError` if the file is not whole, possibly after some tests. */
export async function* readJUnit(path: string): AsyncGenerator<TestResult> {
  for await (const tests of readJUnitBatches(path)) yield* tests;
}

/** The same, many at a time, which spares a promise for each. */
export async function* readJUnitBatches(path: string): AsyncGenerator<TestResult[]> {
  const stats = statOf(path);
  if (!stats?.isFile()) throw new UserError(`${path} is not a file. Check the path.`);
  if (stats.size === 0) throw new UserError(`${path} is empty. Write the report again.`);
  if (stats.size > LIMITS.testReport.max) throw new LimitError(LIMITS.testReport, path, 'Split the report.');
  const ready: TestResult[] = [];
  const parser = junitParser(path, (test) => ready.push(test));
  let decode: ReturnType<typeof decoderFor> | undefined;
  try {
    for (const chunk of chunksOf(path, stats.size)) {
      decode ??= decoderFor(chunk);
      parser.write(decode(chunk));
      yield ready.splice(0);
      await nextTurn();
    }
    parser.close();
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`${path} cannot be read (${messageOf(error)}). Check its permissions and encoding.`);
  }
}
