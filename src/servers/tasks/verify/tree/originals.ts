// What a package manager knows of the files that it installed: npm's cache, pnpm's store, and a wheel's RECORD.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { namesIn, readJsonIfSound, statOf } from '../../../../core/files.ts';
import { asObject, type JsonObject } from '../../../../core/objects.ts';
import { expandTilde, foldersUpFrom } from '../../../../core/paths.ts';

/** Whether a file differs from the one that was installed. Nothing if that one is not known. */
export type Differs = (file: string) => boolean | undefined;

const BLOCK = 512;

/** A check that runs meanwhile may have removed it. */
const bytesOf = (path: string): Buffer => (statOf(path)?.isFile() ? readFileSync(path) : Buffer.alloc(0));
const textOf = (path: string): string => bytesOf(path).toString();
const slashed = (from: string, path: string): string => relative(from, path).replaceAll(sep, '/');

/** An installer takes the carriage return out of a program's first line. */
function formsOf(file: string): Buffer[] {
  const bytes = bytesOf(file);
  const isProgram = bytes.toString('latin1', 0, 2) === '#!';
  return isProgram ? [bytes, Buffer.from(bytes.toString('latin1').replace('\n', '\r\n'), 'latin1')] : [bytes];
}

/** The files of a package's archive, by their paths below its top folder. */
function filesInTar(tar: Buffer): Map<string, Buffer> {
  const files = new Map<string, Buffer>();
  let longName: string | undefined;
  for (let at = 0; at < tar.length && tar[at] !== 0; ) {
    const field = (start: number, length: number): string =>
      tar.toString('utf8', at + start, at + start + length).replace(/\0.*/s, '');
    const size = Math.max(0, Number.parseInt(field(124, 12), 8) || 0);
    const [type, body] = [field(156, 1), tar.subarray(at + BLOCK, at + BLOCK + size)];
    const name = longName ?? [field(345, 131), field(0, 100)].filter(Boolean).join('/');
    if (type === '0' || type === '') files.set(name.replace(/^[^/]*\/(\.\/)*/, ''), body);
    longName =
      type === 'x' ? /^\d+ path=(.*)/m.exec(String(body))?.[1] : type === 'L' ? String(body).slice(0, -1) : undefined;
    at += BLOCK + Math.ceil(size / BLOCK) * BLOCK;
  }
  return files;
}

function npmCache(project: string): string {
  const { npm_config_cache: lower, NPM_CONFIG_CACHE: upper, LOCALAPPDATA: windows } = process.env;
  const [set] = [project, homedir()].flatMap(
    (folder) => /^cache *= *"?([^"\r\n]+)/m.exec(textOf(join(folder, '.npmrc')))?.[1] ?? [],
  );
  const usual = windows && process.platform === 'win32' ? join(windows, 'npm-cache') : join(homedir(), '.npm');
  return resolve(project, expandTilde(lower ?? upper ?? set ?? usual));
}

async function fromArchive(project: string, entry: JsonObject, path: string): Promise<Differs | undefined> {
  const [, algorithm = '', digest = ''] = /^(sha\d+)-(\S+)/.exec(String(entry.integrity)) ?? [];
  const hex = Buffer.from(digest, 'base64').toString('hex');
  const cached = join(
    npmCache(project),
    '_cacache/content-v2',
    algorithm,
    hex.slice(0, 2),
    hex.slice(2, 4),
    hex.slice(4),
  );
  const local = /^file:(.*)/.exec(String(entry.resolved))?.[1];
  const archive = [cached, ...(local ? [resolve(project, local)] : [])]
    .filter((file) => digest && statOf(file)?.isFile())
    .map((file) => readFileSync(file))
    .find((bytes) => bytes[0] === 0x1f && createHash(algorithm).update(bytes).digest('hex') === hex);
  // Another package manager may have installed another version since.
  if (!archive || asObject(readJsonIfSound(join(path, 'package.json'))).version !== entry.version) return undefined;
  const files = filesInTar(await promisify(gunzip)(archive));
  return (file) => {
    const original = files.get(slashed(path, file));
    return original && !formsOf(file).some((bytes) => bytes.equals(original));
  };
}

/** The store names each file by its digest, so what is not there was not installed from it. */
function fromStore(store: string, path: string): Differs | undefined {
  const isStored = (file: string): boolean =>
    formsOf(file)
      .map((bytes) => createHash('sha512').update(bytes).digest('hex'))
      .some((hex) => ['', '-exec'].some((end) => statOf(join(store, 'files', hex.slice(0, 2), hex.slice(2) + end))));
  const manifest = join(path, 'package.json');
  return statOf(manifest) && isStored(manifest) ? (file) => !isStored(file) : undefined;
}

function fromWheels(root: string): Differs {
  const listed = new Map<string, { digests: string[]; installedAt: number }>();
  for (const folder of namesIn(root).filter((name) => name.endsWith('.dist-info'))) {
    const record = join(root, folder, 'RECORD');
    // Conda patches a package after its RECORD is made, so there only what was written later counts.
    const installedAt = /conda/.test(textOf(join(root, folder, 'INSTALLER')))
      ? (statOf(record)?.ctimeMs ?? 0) + 60_000
      : 0;
    for (const [, name = '', digest = ''] of textOf(record).matchAll(/^(.+),sha256=([\w-]{43})=?,/gm))
      listed.set(name, { digests: [digest, ...(listed.get(name)?.digests ?? [])], installedAt });
  }
  return (file) => {
    const entry = listed.get(slashed(root, file));
    if (!entry || (statOf(file)?.mtimeMs ?? 0) < entry.installedAt) return undefined;
    return !entry.digests.includes(createHash('sha256').update(bytesOf(file)).digest('base64url'));
  };
}

/** For the packages in `root`, a `node_modules` or `site-packages`. Gives nothing for one of which no record is left. */
export function originalsIn(root: string): (path: string) => Promise<Differs | undefined> {
  if (basename(root) !== 'node_modules') {
    const differs = fromWheels(root);
    return async () => differs;
  }
  for (const project of foldersUpFrom(dirname(root))) {
    const store = /^\s*"?storeDir"?: *['"]?([^'"\r\n]+)/m.exec(
      textOf(join(project, 'node_modules', '.modules.yaml')),
    )?.[1];
    if (store) return async (path) => fromStore(store, path);
    const { packages } = asObject(readJsonIfSound(join(project, 'node_modules', '.package-lock.json')));
    if (packages) return (path) => fromArchive(project, asObject(asObject(packages)[slashed(project, path)]), path);
  }
  return async () => undefined;
}
