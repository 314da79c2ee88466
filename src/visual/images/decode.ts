// Bytes to pixels. The header is held to the limits first, so a small file cannot claim a huge amount of memory.
import { imageSize } from 'image-size';
import { PNG } from 'pngjs';
import { messageOf, UserError } from '../../core/errors.ts';
import { MB } from '../../core/limits.ts';
import { soundPng } from './png-chunks.ts';

export type Format = 'png' | 'jpeg' | 'webp';

export interface Limits {
  decodedPixels: number;
}

export interface Size {
  width: number;
  height: number;
}

export interface Pixels extends Size {
  /** RGBA. */
  data: Buffer;
}

/** For a screenshot that we took ourselves. */
export const SCREEN_LIMITS: Limits = { decodedPixels: 64_000_000 };

/** jpeg-js keeps each channel's coefficients as well as its pixels. */
const JPEG_BYTES_A_PIXEL = 32;

export function formatOf(bytes: Buffer): Format | undefined {
  const start = bytes.toString('latin1', 0, 12);
  if (start.startsWith('\x89PNG')) return 'png';
  if (start.startsWith('\xff\xd8\xff')) return 'jpeg';
  return start.startsWith('RIFF') && start.endsWith('WEBP') ? 'webp' : undefined;
}

export function refuseIfTooLarge({ width, height }: Size, { decodedPixels }: Limits): void {
  if (width * height <= decodedPixels) return;
  throw new UserError(
    `It is too large: ${width}×${height} pixels, past the limit of ${decodedPixels} (visual.limits.decodedPixels).`,
  );
}

const damaged = (format: Format, error: unknown): UserError =>
  error instanceof UserError
    ? error
    : new UserError(`It is a damaged ${format.toUpperCase()} file: ${messageOf(error).replace(/\.$/, '')}.`);

export function checkedSize(bytes: Buffer, format: Format, limits: Limits): Size {
  let size: Size;
  try {
    size = imageSize(bytes);
  } catch {
    throw damaged(format, 'its header is cut short or wrong');
  }
  if (!(size.width > 0 && size.height > 0)) throw damaged(format, 'its header gives no size');
  refuseIfTooLarge(size, limits);
  return size;
}

export function decodePng(bytes: Buffer, limits: Limits): Pixels {
  try {
    if (formatOf(bytes) === 'png') checkedSize(bytes, 'png', limits);
    return PNG.sync.read(soundPng(bytes));
  } catch (error) {
    throw damaged('png', error);
  }
}

export function encodePng({ width, height, data }: Pixels): Buffer {
  return PNG.sync.write({ width, height, data } as PNG, { filterType: 2 });
}

async function decodeJpeg(bytes: Buffer, { decodedPixels }: Limits): Promise<Pixels> {
  // The first pair marks the start of the picture's data, and the second its end.
  if (bytes.lastIndexOf('ffd9', undefined, 'hex') < bytes.indexOf('ffda', 0, 'hex')) throw new Error('it is cut short');
  const { decode } = (await import('jpeg-js')).default;
  const maxMemoryUsageInMB = 64 + (decodedPixels * JPEG_BYTES_A_PIXEL) / MB;
  return decode(bytes, { maxResolutionInMP: decodedPixels / 1e6, maxMemoryUsageInMB });
}

async function decodeWebp(bytes: Buffer): Promise<Pixels> {
  if (bytes.readUInt32LE(4) + 8 > bytes.length) throw new Error('it is cut short');
  if (bytes.toString('latin1', 12, 16) === 'VP8X' && bytes.readUInt8(20) & 2) {
    throw new UserError('It is an animated WebP, and only still pictures can be checked.');
  }
  return (await import('./webp.ts')).webpPixels(bytes);
}

export async function decode(bytes: Buffer, format: Format, limits: Limits): Promise<Pixels> {
  if (format === 'png') return decodePng(bytes, limits);
  try {
    checkedSize(bytes, format, limits);
    return await (format === 'jpeg' ? decodeJpeg(bytes, limits) : decodeWebp(bytes));
  } catch (error) {
    throw damaged(format, error);
  }
}
