// JUnit XML from any producer, read as a stream. Only elements count: the totals in a header are often wrong.
import { createReadStream } from 'node:fs';
import { SaxesParser } from 'saxes';
import { messageOf, UserError } from '../core/errors.ts';
import { statOf } from '../core/files.ts';
import { LIMITS, LimitError } from '../core/limits.ts';
import { encodingOf } from '../core/text-file.ts';
import { failureOf, LONGEST_DETAILS, type TestResult } from './result.ts';

type Attributes = Record<string, string | undefined>;

const FAILURE = /^(failure|error)$/;
const RETRIED_FAILURE = /^(flaky|rerun)(Failure|Error)$/;
/** GoogleTest and CTest give the outcome in an attribute. */
const SKIPPED_STATUS = /^(skipped|notrun|disabled|ignored|pending|suppressed)$/i;
const FAILED_STATUS = /^(fail|failed|failure|error)$/i;
/** XML forbids control characters, yet runners write them with a test's coloured output. */
const HARMLESS_FAULT = /disallowed character|malformed character entity|XML declaration must be at the start/;

function milliseconds(seconds: string | undefined): number | undefined {
  // Surefire groups thousands, and some locales write a decimal comma.
  const plain = seconds?.includes('.') ? seconds.replaceAll(',', '') : seconds?.replace(',', '.');
  return plain && Number.isFinite(Number(plain)) ? Math.round(Number(plain) * 1e6) / 1000 : undefined;
}

function startTest(attributes: Attributes, suites: Attributes[]): TestResult {
  const { name = '', classname, file, line, time, status = '', result = '' } = attributes;
  const isSkipped = SKIPPED_STATUS.test(status) || SKIPPED_STATUS.test(result);
  return {
    name,
    suites: suites.map((suite) => suite.name ?? ''),
    status: FAILED_STATUS.test(status) ? 'failed' : isSkipped ? 'skipped' : 'passed',
    className: classname,
    host: suites.findLast((suite) => suite.hostname)?.hostname,
    file: file ?? suites.findLast((suite) => suite.file)?.file,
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
  const suites: Attributes[] = [];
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
    if (name === 'testsuite') suites.push(attributes);
    else if (name === 'testcase') tests.push(startTest(attributes, suites));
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

function decoderFor(start: Buffer): InstanceType<typeof TextDecoder> {
  const declared = /^<\?xml[^>]*encoding=["'](iso-8859-\d+|windows-125\d|shift_jis|gbk|gb18030|euc-kr)["']/i;
  return new TextDecoder(declared.exec(start.toString('latin1', 0, 200))?.[1] ?? encodingOf(start));
}

/** Each `<testcase>` in the file's order. Throws a `UserError` if the file is not whole, possibly after some tests. */
export async function* readJUnit(path: string): AsyncGenerator<TestResult> {
  const stats = statOf(path);
  if (!stats?.isFile()) throw new UserError(`${path} is not a file. Check the path.`);
  if (stats.size === 0) throw new UserError(`${path} is empty. Write the report again.`);
  if (stats.size > LIMITS.testReport.max) throw new LimitError(LIMITS.testReport, path, 'Split the report.');
  const ready: TestResult[] = [];
  const parser = junitParser(path, (test) => ready.push(test));
  let decoder: ReturnType<typeof decoderFor> | undefined;
  try {
    for await (const chunk of createReadStream(path)) {
      decoder ??= decoderFor(chunk);
      parser.write(decoder.decode(chunk, { stream: true }));
      yield* ready.splice(0);
    }
    parser.close();
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`${path} cannot be read (${messageOf(error)}). Check its permissions and encoding.`);
  }
}
