import { readFileSync, statSync } from 'node:fs';
import { codeOf, messageOf, UserError } from './errors.ts';
import { type Limit, LimitError } from './limits.ts';

export function encodingOf(bytes: Buffer): string {
  if ((bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] !== 0 && bytes[1] === 0)) return 'utf-16le';
  if ((bytes[0] === 0xfe && bytes[1] === 0xff) || (bytes[0] === 0 && bytes[1] !== 0)) return 'utf-16be';
  return 'utf-8';
}

/** Decodes UTF-8 or UTF-16, with or without a byte-order mark. A legacy code page cannot be told, so it is refused. */
export function decodeText(bytes: Buffer, name: string): string {
  const encoding = encodingOf(bytes);
  try {
    // Some tools add a second mark when they save again, and DOS tools end a file with Ctrl-Z.
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/^\uFEFF+/, '');
    return text.endsWith('\x1a') ? text.slice(0, -1) : text;
  } catch {
    const lenient = new TextDecoder(encoding).decode(bytes);
    const line = lenient.slice(0, lenient.indexOf('\uFFFD')).split('\n').length;
    throw new UserError(`${name}:${line}: this line is not valid ${encoding.toUpperCase()}. Save the file as UTF-8.`);
  }
}

/** `text` in the encoding of `original`, with its byte-order mark if it has one. */
export function encodeLike(original: Buffer, text: string): Buffer {
  const encoding = encodingOf(original);
  const hasMark = new TextDecoder(encoding, { ignoreBOM: true }).decode(original.subarray(0, 4)).startsWith('\uFEFF');
  const bytes = Buffer.from((hasMark ? '\uFEFF' : '') + text, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

/** Reads a text file that a person wrote. */
export function readTextFile(path: string, limit: Limit): string {
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) throw new UserError(`${path} is a folder. Name a file.`);
    if (!stats.isFile()) throw new UserError(`${path} is not a regular file. Save its content to one.`);
    if (stats.size > limit.max) throw new LimitError(limit, path, 'Check that this is the right file.');
    return decodeText(readFileSync(path), path);
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (codeOf(error) === 'ENOENT') throw new UserError(`${path} does not exist. Check the path.`);
    throw new UserError(`${path} cannot be read (${messageOf(error)}). Check its permissions.`);
  }
}
