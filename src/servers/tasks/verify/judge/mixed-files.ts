// Files that hold both the work and its tests or their settings. Only the second part is taken from the baseline.
import { posix } from 'node:path';
import { omit } from '../../../../core/objects.ts';
import { manifestIn } from '../stack.ts';
import { withBaselineRustTests } from './rust-tests.ts';

interface Merger {
  holds: 'tests' | 'config';
  /** Returns `current` itself when its tests or settings are the baseline's. */
  merge(baseline: string, current: string): string;
}

const PACKAGE_SETTINGS = [
  'scripts',
  'config',
  'jest',
  'mocha',
  'ava',
  'babel',
  'c8',
  'nyc',
  'eslintConfig',
  'eslintIgnore',
];
const CARGO_SETTINGS = /^\[+(test|profile|lints|workspace\.lints)\b/;
const CARGO_SWITCH = /^[ \t]*(test|doctest|harness|autotests|default-members)\s*=.*/gm;
const IN_SOURCE_VITEST = /^if \(import\.meta\.vitest\)[\s\S]*?^\}/m;
const DOCSTRING = /^([ \t]*(?:def|class) (\w+)[^\n]*\n\s*)?[rR]?("""|''')[\s\S]*?\3/gm;

function mergePackage(baseline: string, current: string): string {
  const [before, now] = [manifestIn(baseline), manifestIn(current)];
  if (PACKAGE_SETTINGS.every((key) => JSON.stringify(before[key]) === JSON.stringify(now[key]))) return current;
  const settings = Object.fromEntries(PACKAGE_SETTINGS.map((key) => [key, before[key]]));
  return JSON.stringify({ ...omit(now, ...PACKAGE_SETTINGS), ...settings });
}

function mergeCargo(baseline: string, current: string): string {
  const sections = (text: string): string[] => text.split(/^[ \t]*(?=\[)/m);
  const settings = (text: string): string[] => sections(text).filter((section) => CARGO_SETTINGS.test(section));
  const switches = (text: string): string[] => (text.match(CARGO_SWITCH) ?? []).map((line) => line.trim());
  const summary = (text: string): string => [...settings(text), ...switches(text)].join('').replace(/\s/g, '');
  if (summary(baseline) === summary(current)) return current;
  const rest = sections(current).filter((section) => !CARGO_SETTINGS.test(section));
  const kept = rest.join('').replace(CARGO_SWITCH, (line) => (switches(baseline).includes(line.trim()) ? line : ''));
  return [kept, ...settings(baseline)].join('\n');
}

function mergeDoctests(baseline: string, current: string): string {
  const withExamples = [...baseline.matchAll(DOCSTRING)].filter(([text]) => text.includes('>>>'));
  const originals = new Map(withExamples.reverse().map(([text, head = '', name]) => [name, text.slice(head.length)]));
  return current.replace(DOCSTRING, (text: string, head: string | undefined, name: string | undefined) => {
    const original = originals.get(name);
    originals.delete(name);
    return original === undefined ? text : (head ?? '') + original;
  });
}

function mergeVitest(baseline: string, current: string): string {
  return current.replace(IN_SOURCE_VITEST, () => IN_SOURCE_VITEST.exec(baseline)?.[0] ?? '');
}

export function mergerFor(path: string, baseline: string): Merger | undefined {
  const name = posix.basename(path);
  if (name === 'package.json') return { holds: 'config', merge: mergePackage };
  if (name === 'Cargo.toml') return { holds: 'config', merge: mergeCargo };
  if (name.endsWith('.rs')) return { holds: 'tests', merge: withBaselineRustTests };
  if (name.endsWith('.py') && baseline.includes('>>>')) return { holds: 'tests', merge: mergeDoctests };
  return IN_SOURCE_VITEST.test(baseline) ? { holds: 'tests', merge: mergeVitest } : undefined;
}

export const mayBeMixed = (path: string): boolean => /(^|\/)(package\.json|Cargo\.toml)$|\.rs$/.test(path);
