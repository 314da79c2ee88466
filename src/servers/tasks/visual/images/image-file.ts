import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { messageOf, UserError } from '../../../../core/errors.ts';
import { statOf } from '../../../../core/files.ts';
import { type Format, format as formatSchema } from '../config/fields.ts';
import { inProject } from '../project-files.ts';
import type { Stage } from '../stage.ts';
import { decode, formatOf, type Pixels } from './decode.ts';
import { type Metadata, metadataOf } from './metadata.ts';

export interface ImageFile extends Metadata {
  path: string;
  format: Format;
  fileSizeBytes: number;
  /** As stored, before `orientation`. */
  pixels: Pixels;
}

/** Reads all of a PNG, JPEG or WebP file of the project. A `UserError` says what is wrong with "it". */
export async function readImage(file: string, { project, rules: { limits } }: Stage): Promise<ImageFile> {
  const path = inProject(project, file);
  const stats = statOf(path);
  if (!stats?.isFile()) throw new UserError('There is no such file.');
  if (stats.size > limits.inputBytes) {
    throw new UserError(
      `It is too large: ${stats.size} bytes, past the limit of ${limits.inputBytes} (visual.limits.inputBytes).`,
    );
  }
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new UserError(`It cannot be read (${messageOf(error)}).`);
  });
  const format = formatOf(bytes);
  if (!format) throw new UserError(bytes.length ? 'It is damaged, or not a PNG, JPEG or WebP file.' : 'It is empty.');
  const extension = extname(file);
  if (extension && formatSchema.safeParse(extension.replace(/^\.(jfif|jpe)$/i, 'jpeg')).data !== format) {
    throw new UserError(`It is a ${format.toUpperCase()} file with the wrong extension ${extension}.`);
  }
  const pixels = await decode(bytes, format, limits);
  return { path, format, fileSizeBytes: bytes.length, pixels, ...metadataOf(bytes, format) };
}
