// Turns the elements of JUnit XML into tests. The totals in a header are often wrong, so they give no test its outcome.
import { SaxesParser } from 'saxes';
import { UserError } from '../../core/errors.ts';
import { LIMITS, LimitError } from '../../core/limits.ts';
import { type Failure, failureOf, LONGEST_DETAILS, type TestResult, type TestStatus } from './result.ts';

type Attributes = Record<string, string | undefined>;

/** What the parser has found so far. */
export interface JUnitContent {
  tests: TestResult[];
  /** Failures of a suite itself, such as of its set-up. */
  suiteFailures: Failure[];
  hosts: Set<string | undefined>;
  /** How many tests each suite's header counts, by the `suites` of its tests. */
  counts: Map<string[], number>;
  /** Node's runner writes the failure of such a test, and does not count it. */
  todos: TestResult[];
  /** Whether the header of any suite counts a failure or an error. */
  countsFailures: boolean;
}

const FAILURE = /^(failure|error)$/;
const RETRIED_FAILURE = /^(flaky|rerun)(Failure|Error)$/;
/** GoogleTest, CTest and others give the outcome in an attribute. */
const SKIPPED_STATUS = /^(skip|skipped|notrun|disabled|ignored|pending|suppressed|untested|undefined|incomplete)$/i;
const FAILED_STATUS = /^(fail|failed|failure|error|errored|broken|timedout)$/i;
/** XML forbids control characters, yet runners write them with a test's coloured output. */
export const HARMLESS_FAULT = /disallowed character|malformed character entity|XML declaration must be at the start/;
/** Test Lab, Flank and others say only this of the attempts that failed. */
const MARKED_FLAKY = failureOf('The report marks it as flaky.', '');
const [ZERO, POINT] = [48, 46];
const MOST_EXACT_DIGITS = 15;

/** For digits around one point, which is nearly every time. `Number` is several times slower. */
function plainDecimal(text: string): number {
  if (text.length > MOST_EXACT_DIGITS) return Number(text);
  let digits = 0;
  let scale = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code >= ZERO && code <= ZERO + 9) {
      digits = digits * 10 + code - ZERO;
      scale *= 10;
    } else if (code === POINT && scale === 0 && index > 0) scale = 1;
    else return Number(text);
  }
  return digits / (scale || 1);
}

function milliseconds(seconds: string | undefined): number | undefined {
  if (!seconds) return undefined;
  let value = plainDecimal(seconds);
  // Surefire groups thousands, and some locales write a decimal comma.
  if (Number.isNaN(value)) {
    const hasDecimalComma = seconds.lastIndexOf(',') > seconds.lastIndexOf('.');
    value = Number(hasDecimalComma ? seconds.replaceAll('.', '').replace(',', '.') : seconds.replaceAll(',', ''));
  }
  return value >= 0 && value < Infinity ? Math.round(value * 1e6) / 1000 : undefined;
}

/** What the suites around a test give it. All tests of one suite share it. */
type SuiteContext = Pick<TestResult, 'suites' | 'host' | 'file'>;

/** The innermost suite or test that is open. */
interface Place {
  depth: number;
  around: SuiteContext;
  test: TestResult | undefined;
  outer: Place | undefined;
}

function entering(around: SuiteContext, { name = '', hostname, file }: Attributes): SuiteContext {
  // Cypress names the spec only on an empty first suite, which stands beside the others.
  if (name === 'Root Suite' && file) around.file = file;
  return { suites: [...around.suites, name], host: hostname || around.host, file: file || around.file };
}

function statusIn(status = '', result = ''): TestStatus {
  if (FAILED_STATUS.test(status) || FAILED_STATUS.test(result)) return 'failed';
  return SKIPPED_STATUS.test(status) || SKIPPED_STATUS.test(result) ? 'skipped' : 'passed';
}

function startTest(attributes: Attributes, around: SuiteContext): TestResult {
  const { name = '', classname, file, line, time, status, result } = attributes;
  return {
    name,
    suites: around.suites,
    status: status || result ? statusIn(status, result) : 'passed',
    className: classname ?? attributes.class,
    host: around.host,
    file: file ?? around.file,
    line: line && /^\d+$/.test(line) ? Number(line) : undefined,
    durationMs: milliseconds(time),
    failures: [],
    retriedFailures: attributes.flaky === 'true' ? [MARKED_FLAKY] : undefined,
  };
}

function failureIn({ message, type, time }: Attributes, text: string): Failure {
  // The parser leaves an entity for a forbidden character as it is.
  const coloured = (written: string): string => written.replace(/&#(27|x0*1b);/gi, '\x1b');
  const { message: said, details } = failureOf(coloured(message ?? ''), coloured(text));
  return { message: said, details, type, durationMs: milliseconds(time) };
}

export function junitParser(path: string, found: JUnitContent): SaxesParser {
  // It never expands a file's own entities, so a report that uses them is unreadable.
  const parser = new SaxesParser();
  let place: Place = { depth: 0, around: { suites: [] }, test: undefined, outer: undefined };
  let failure: { depth: number; attributes: Attributes; text: string } | undefined;
  let [depth, isInOutput, isJUnit] = [0, false, false];

  const onText = (text: string): void => {
    if (failure && !isInOutput && failure.text.length < LONGEST_DETAILS) failure.text += text;
  };
  function openOther(name: string, attributes: Attributes): void {
    const { test } = place;
    const isChild = depth === place.depth + 1;
    if (failure) isInOutput = name.startsWith('system-');
    else if (name === 'testsuite' || name === 'testsuites') {
      isJUnit = true;
      found.countsFailures ||= Number(attributes.failures) > 0 || Number(attributes.errors) > 0;
      const around = name === 'testsuite' ? entering(place.around, attributes) : place.around;
      if (name === 'testsuite') found.hosts.add(around.host);
      found.counts.set(around.suites, Number(attributes.tests));
      place = { depth, around, test: undefined, outer: place };
    } else if (isChild && test?.status === 'passed' && name === 'skipped') {
      test.status = 'skipped';
      if (attributes.type === 'todo') found.todos.push(test);
    } else if (isChild && (FAILURE.test(name) || (test && RETRIED_FAILURE.test(name)))) {
      failure = { depth, attributes, text: '' };
      // Without a listener the parser gathers no text, which spares it the tests' output.
      parser.on('text', onText);
    }
  }
  function closeFailure(name: string, closed: Failure): void {
    const { test } = place;
    parser.off('text');
    if (!test) found.suiteFailures.push(closed);
    else if (FAILURE.test(name)) {
      test.failures.push(closed);
      test.status = 'failed';
    } else {
      if (!test.retriedFailures || test.retriedFailures[0] === MARKED_FLAKY) test.retriedFailures = [];
      test.retriedFailures.push(closed);
    }
  }

  parser.off('text');
  parser.on('cdata', onText);
  parser.on('error', (error) => {
    if (HARMLESS_FAULT.test(error.message)) return;
    throw new UserError(`${path}:${error.message} The XML is damaged or was cut short. Write the report again.`);
  });
  parser.on('opentag', ({ name, attributes }) => {
    if (++depth > LIMITS.nesting.max) throw new LimitError(LIMITS.nesting, path, 'Flatten its suites.');
    if (name !== 'testcase' || failure) return openOther(name, attributes);
    isJUnit = true;
    place = { depth, around: place.around, test: startTest(attributes, place.around), outer: place };
  });
  parser.on('closetag', ({ name }) => {
    if (depth === place.depth) {
      if (place.test) found.tests.push(place.test);
      place = place.outer as Place;
    } else if (depth === failure?.depth) {
      closeFailure(name, failureIn(failure.attributes, failure.text));
      failure = undefined;
    } else isInOutput = false;
    if (--depth === 0 && !isJUnit) {
      throw new UserError(`${path} is XML with the root <${name}> and no <testsuite>. Name a JUnit report.`);
    }
  });
  return parser;
}
