// The contents of installed packages, which git does not see.
import { createHash } from 'node:crypto';
import { type Dirent, readdirSync, readFileSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { globSync } from 'tinyglobby';
import { codeOf } from '../../../../core/errors.ts';
import { namesIn, readJsonIfSound, stampOf, statOf } from '../../../../core/files.ts';
import { asObject } from '../../../../core/objects.ts';
import { realPath } from '../../../../core/paths.ts';
import { dependencyFolders, isOwnCode, isPythonEnvironment } from './dependencies.ts';
import type { Place } from './repository.ts';

interface Package {
  /** From the top of the tree. */
  name: string;
  path: string;
  /** The `node_modules` or `site-packages` that a package manager keeps its records in. */
  root: string;
}

export interface EditedPackage {
  name: string;
  file: string;
}

export interface SeenPackage extends Package {
  /** Changes whenever one of its files does. */
  stamp: string;
  files: { file: string; writtenAt: number }[];
}

/** By package: what was installed, and digests of its files' times and of their contents. */
export type InstalledPackages = Record<string, { version: string; stamp: string; content: string }>;

const LOADED = /\.([cm]?[jt]sx?|json|py|pth)$/;
const RECORDS = ['.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml'];
const SLICE_MS = 20;

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    // A check that runs meanwhile may remove it. What may not be read cannot be loaded by a test either.
    if (/^(ENOENT|ENOTDIR|EACCES|EPERM)$/.test(codeOf(error) ?? '')) return [];
    throw error;
  }
}

export const sitePackagesOf = (environment: string): string[] =>
  globSync(['lib/python*/site-packages', 'Lib/site-packages'], {
    cwd: environment,
    onlyDirectories: true,
    expandDirectories: false,
    deep: 3,
  }).map((path) => join(environment, path));

function packagesOf({ top }: Place, ignored: readonly string[]): Package[] {
  const found = new Map<string, Package>();
  function visit(folder: string, root: string): void {
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (entry.name === '.pnpm') for (const name of namesIn(path)) visit(join(path, name, 'node_modules'), root);
      else if (entry.name.startsWith('@')) visit(path, root);
      else if (!/^\.|^__pycache__$|\.(dist|egg)-info$/.test(entry.name)) {
        const real = realPath(path);
        if (found.has(real) || (entry.isSymbolicLink() && isOwnCode(top, real))) continue;
        found.set(real, { name: relative(top, path).replaceAll(sep, '/'), path: real, root });
      }
    }
  }
  for (const folder of dependencyFolders(top, ignored).map((name) => join(top, name))) {
    const roots = isPythonEnvironment(folder)
      ? sitePackagesOf(folder)
      : basename(folder) === 'node_modules'
        ? [folder]
        : [];
    for (const root of roots) visit(root, root);
  }
  return [...found.values()];
}

function filesUnder(folder: string, files: string[] = []): string[] {
  for (const entry of entriesOf(folder)) {
    const path = folder + sep + entry.name;
    if (entry.isFile() && LOADED.test(entry.name)) files.push(path);
    else if (entry.isDirectory() && !/^(\.cache|__pycache__)$/.test(entry.name)) filesUnder(path, files);
  }
  return files;
}

function filesOf(path: string): string[] {
  if (statOf(path)?.isDirectory()) return filesUnder(path);
  return LOADED.test(path) ? [path] : [];
}

function digestOf(files: string[], read: (file: string) => string | Buffer): string {
  const hash = createHash('sha1');
  for (const file of files) hash.update(`${file}\0`).update(read(file));
  return hash.digest('base64');
}

/** Lets the gateway and the checks' pipes be served while a large folder is read. */
export async function* inSlices<Item>(items: Item[]): AsyncGenerator<Item> {
  let sliceEnd = 0;
  for (const item of items) {
    if (performance.now() > sliceEnd) {
      await setImmediate();
      sliceEnd = performance.now() + SLICE_MS;
    }
    yield item;
  }
}

const distributionsIn = (root: string): string[] => namesIn(root).filter((name) => name.endsWith('.dist-info'));

/** A Python module does not say which distribution it belongs to, so all of them stand for its version. */
function versionOf({ path, root }: Package): string {
  if (basename(root) === 'node_modules') return String(asObject(readJsonIfSound(join(path, 'package.json'))).version);
  return digestOf(distributionsIn(root), () => '');
}

/** The files in which a package manager may have noted what it put in `root`. */
const recordsIn = (root: string): string[] =>
  [...RECORDS, ...distributionsIn(root).map((folder) => join(folder, 'RECORD'))].map((name) => join(root, name));

/**
 * When a package manager last wrote to `root`; 0 if none has. An installer may give a file the time that it had in the
 * archive, but cannot set the time that is read here.
 */
export function installedAt({ top }: Place, root: string): number {
  const records = [root, join(top, 'node_modules')].flatMap(recordsIn);
  return records.reduce((last, record) => Math.max(last, statOf(record)?.ctimeMs ?? 0), 0);
}

function see(one: Package): SeenPackage {
  const hash = createHash('sha1');
  const files = filesOf(one.path).map((file) => {
    const { size, mtimeMs = 0, ctimeMs } = statOf(file) ?? {};
    hash.update(`${file}\0${size}:${mtimeMs}:${ctimeMs}`);
    return { file, writtenAt: mtimeMs };
  });
  return { ...one, files, stamp: hash.digest('base64') };
}

export async function surveyPackages(place: Place, ignored: readonly string[]): Promise<SeenPackage[]> {
  const seen: SeenPackage[] = [];
  for await (const one of inSlices(packagesOf(place, ignored))) seen.push(see(one));
  return seen;
}

export async function readPackages(place: Place, ignored: readonly string[]): Promise<InstalledPackages> {
  const installed: InstalledPackages = {};
  for await (const one of inSlices(packagesOf(place, ignored))) {
    const files = filesOf(one.path);
    installed[one.name] = {
      version: versionOf(one),
      stamp: digestOf(files, stampOf),
      content: digestOf(files, readFileSync),
    };
  }
  return installed;
}

/**
 * Of the packages that differ from `before`, those that no package manager accounts for, each with its newest file,
 * and those that one may have installed since.
 */
export async function changedPackages(
  place: Place,
  ignored: readonly string[],
  before: InstalledPackages,
): Promise<{ edited: EditedPackage[]; installed: SeenPackage[] }> {
  const edited: EditedPackage[] = [];
  const installed: SeenPackage[] = [];
  for await (const one of inSlices(await surveyPackages(place, ignored))) {
    const { name, path, root, stamp } = one;
    const [was, files] = [before[name], one.files.map(({ file }) => file)];
    if (was ? was.stamp === stamp || was.content === digestOf(files, readFileSync) : files.length === 0) continue;
    const { file = path, writtenAt = 0 } = one.files.toSorted((a, b) => b.writtenAt - a.writtenAt)[0] ?? {};
    if (was?.version === versionOf(one) || installedAt(place, root) < writtenAt)
      edited.push({ name, file: join(name, relative(path, file)).replaceAll(sep, '/') });
    else installed.push(one);
  }
  return { edited, installed };
}
