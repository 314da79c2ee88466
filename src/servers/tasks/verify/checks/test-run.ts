// A check's tests, in a form that can be compared between two copies of a project.
import { isAbsolute, join, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { statOf } from '../../../../core/files.ts';
import { isInside } from '../../../../core/paths.ts';
import type { BrokenUnit, Failure, TestResult, TestStatus } from '../../../../reports/readers/result.ts';
import { redact } from '../../../../secrets/redact.ts';
import type { ProbeResults } from './probe-results.ts';

export interface RanTest {
  /** Not unique: two tests can have one name. */
  id: string;
  title: string;
  /** The title without its groups. */
  name?: string;
  /** The file, package or program that it belongs to, as `broken` would name it. */
  units: string[];
  status: TestStatus;
  file?: string | undefined;
  line?: number | undefined;
  failure?: Failure | undefined;
}

/** Paths count from the top of the tree. */
export interface TestRun {
  tests: RanTest[];
  broken: BrokenUnit[];
  unfinished: string[];
  plainFiles: string[];
  replacedAssertions: string[];
  /** Whether each file ran by itself, so that none can change how another ends. */
  isIsolated?: boolean;
}

export function toTestRun(parts: ProbeResults[], top: string, cwd: string): TestRun {
  const paths = new Map<string, string>();
  function fromTop(name: string): string {
    if (!paths.has(name)) {
      const path = isAbsolute(name)
        ? name
        : [cwd, top].map((folder) => join(folder, name)).find((one) => statOf(one)?.isFile());
      paths.set(name, path && isInside(top, path) ? relative(top, path).replaceAll(sep, '/') : name);
    }
    return paths.get(name) ?? name;
  }
  const folders = [`${pathToFileURL(cwd).href}/`, cwd + sep];
  const portable = (text: string): string => folders.reduce((rest, folder) => rest.replaceAll(folder, ''), text);
  const kept = ({ message, details }: Failure): Failure => ({
    message: redact(portable(message)),
    details: redact(portable(details)),
  });

  function toRanTest({ name, suites, className, status, line, failures, file: given }: TestResult): RanTest {
    const file = given && fromTop(given);
    const holders = className ? [className] : suites;
    const title = portable([...holders.filter((holder) => holder && holder !== name), name].join(' > '));
    const units = [file, suites[0], className].filter((unit) => unit !== undefined);
    const id = className ? title : `${file ?? ''}\0${title}`;
    return { id, title, name: portable(name), units, status, file, line, failure: failures[0] && kept(failures[0]) };
  }
  const broken = parts
    .flatMap((part) => part.broken)
    .map((entry) => ({ ...entry, unit: fromTop(entry.unit), failure: kept(entry.failure) }));
  return {
    tests: parts.flatMap((part) => part.tests).map(toRanTest),
    broken: [...new Map(broken.map((entry) => [entry.unit, entry])).values()],
    unfinished: [...new Set(parts.flatMap((part) => part.unfinished).map(fromTop))],
    isIsolated: parts.every((part) => part.isIsolated),
    plainFiles: parts.flatMap((part) => part.plainFiles ?? []).map(fromTop),
    replacedAssertions: [...new Set(parts.flatMap((part) => part.replacedAssertions ?? []))],
  };
}
