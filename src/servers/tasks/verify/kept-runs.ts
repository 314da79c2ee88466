// The results of a commit's tests, kept so that the next verification against it need not run them again.
import { readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf } from '../../../core/errors.ts';
import { namesIn, readJsonIfSound, stampOf, statOf, writeFileAtomic } from '../../../core/files.ts';
import { builtFile, homeFolder } from '../../../core/installation.ts';
import { log } from '../../../core/log.ts';
import { asObject } from '../../../core/objects.ts';
import { isInside, realPath } from '../../../core/paths.ts';
import { findProgram } from '../../../core/processes/environment.ts';
import { digest } from '../../../core/text.ts';
import type { TestRun } from './checks/test-run.ts';
import { CACHE } from './tree/copy.ts';
import { dependencyFolders, holdsDependencies } from './tree/dependencies.ts';
import { type SeenPackage, sitePackagesOf } from './tree/installed-packages.ts';
import type { Place } from './tree/repository.ts';

const KEPT_VERSION = 2;
const MOST_KEPT = 200;
const KEPT_MS = 7 * 24 * 3_600_000;
/** These differ from one shell or session to the next, and no test depends on them. */
const PASSING_VARIABLE =
  /^(_|OLDPWD|PWD|SHLVL|INIT_CWD|COLUMNS|LINES|WINDOWID|(SSH|TMUX|TERM|ITERM|VSCODE|CLAUDE|CODEX|GEMINI|CURSOR)\w*)$/;
const TOOLCHAIN = ['node', 'python3', 'python', 'go', 'cargo', 'rustc', 'java'];

const folder = (): string => join(homeFolder(), 'cache', 'baselines');

/** The ignored files that tests may read, such as `.env`. Those that the checks wrote after `since` are no input. */
function stampsOfIgnored(top: string, ignored: readonly string[], since: number): string[] {
  const home = realPath(homeFolder());
  const shared = dependencyFolders(top, ignored);
  function stampsAt(path: string): string[] {
    const stats = statOf(path);
    if (!stats || CACHE.test(basename(path)) || isInside(home, path)) return [];
    if (!stats.isDirectory()) return stats.ctimeMs < since ? [`${path} ${stampOf(path)}`] : [];
    if (holdsDependencies(path) || statOf(join(path, '.git'))) return [];
    return readdirSync(path, { withFileTypes: true }).flatMap((entry) =>
      entry.isSymbolicLink() ? [] : stampsAt(join(path, entry.name)),
    );
  }
  return ignored
    .filter((entry) => !shared.some((one) => entry.startsWith(`${one}/`)))
    .flatMap((entry) => stampsAt(join(top, entry)));
}

function stampsOfToolchain(env: Record<string, string>, programs: string[]): string[] {
  const paths = [...TOOLCHAIN, ...programs].flatMap((name) => findProgram(name, env) ?? []);
  // Installing a package changes the time of its folder.
  const outside = paths
    .filter((path) => /python/.test(basename(path)))
    .flatMap((path) => sitePackagesOf(join(path, '..', '..')));
  return [
    ...[...paths, builtFile('probe.cjs')].map((path) => `${path} ${stampOf(path)}`),
    ...outside.map((path) => `${path} ${statOf(path)?.mtimeMs}`),
  ];
}

/** Call as the checks start. Call what it gives once they have ended. */
export function surroundingsOf(
  place: Place,
  env: Record<string, string>,
  ignored: readonly string[],
  programs: string[],
  survey: Promise<SeenPackage[]>,
): () => Promise<string> {
  const since = Date.now();
  // What cannot be read makes a key that matches nothing.
  const unreadable = (error: unknown): string => `${since} ${messageOf(error)}`;
  const describe = async (): Promise<string> => {
    const variables = Object.entries(env).filter(([name]) => !PASSING_VARIABLE.test(name));
    const stamps = [
      (await survey).map(({ stamp }) => stamp),
      stampsOfIgnored(place.top, ignored, since),
      stampsOfToolchain(env, programs),
    ];
    return digest(JSON.stringify([place.project, variables.sort(), stamps]), 32);
  };
  return () => describe().catch(unreadable);
}

const fileOf = (key: string[]): string => join(folder(), `${digest(JSON.stringify(key), 32)}.json`);
const ageOf = (path: string): number => Date.now() - (statOf(path)?.mtimeMs ?? 0);

export interface KeptRun {
  tests: TestRun | null;
  /** The test files that must run again all the same. */
  unsettled: string[];
}

export function keptRun(key: string[]): KeptRun | undefined {
  const kept = asObject(readJsonIfSound(fileOf(key)));
  return kept.version === KEPT_VERSION && ageOf(fileOf(key)) < KEPT_MS ? (kept as unknown as KeptRun) : undefined;
}

export function keepRun(key: string[], run: KeptRun): void {
  try {
    writeFileAtomic(fileOf(key), JSON.stringify({ version: KEPT_VERSION, ...run }));
    const files = namesIn(folder()).map((name) => ({ path: join(folder(), name), age: ageOf(join(folder(), name)) }));
    for (const { path } of files.sort((a, b) => a.age - b.age).slice(MOST_KEPT)) rmSync(path, { force: true });
  } catch (error) {
    log.warn(`The baseline's results could not be kept in ${folder()}: ${messageOf(error)}`);
  }
}
