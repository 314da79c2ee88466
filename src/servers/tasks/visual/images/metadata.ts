// The density and the orientation that a file states. Neither is ever assumed.
import type { Format } from '../config/fields.ts';
import { chunksOf } from './png-chunks.ts';

export interface Metadata {
  /** Across and down. */
  dpi?: number[] | undefined;
  /** As in Exif: 1 is upright, and from 5 on the sides are swapped. */
  orientation?: number | undefined;
}

const TAGS = { orientation: 0x112, xResolution: 0x11a, yResolution: 0x11b, unit: 0x128 };
const CM_AN_INCH = 2.54;

function exifOf(block: Buffer): Metadata {
  const tiff = block.subarray(block.toString('latin1', 0, 4) === 'Exif' ? 6 : 0);
  const view = new DataView(tiff.buffer, tiff.byteOffset, tiff.length);
  const isLittle = tiff[0] === 0x49;
  const short = (at: number): number => view.getUint16(at, isLittle);
  const long = (at: number): number => view.getUint32(at, isLittle);
  try {
    const entries = Array.from({ length: short(long(4)) }, (_, index) => long(4) + 2 + index * 12);
    const [orientation, x, y, unit] = Object.values(TAGS).map((tag) => entries.find((at) => short(at) === tag));
    const perUnit = (at: number): number => long(long(at + 8)) / long(long(at + 8) + 4);
    const scale = [0, 0, 1, CM_AN_INCH][unit ? short(unit + 8) : 2];
    const dpi = x && scale ? [x, y ?? x].map((at) => perUnit(at) * scale) : undefined;
    return { dpi: dpi?.every(Number.isFinite) ? dpi : undefined, orientation: orientation && short(orientation + 8) };
  } catch {
    // Viewers show a picture whose Exif is damaged.
    return {};
  }
}

function ofPng(png: Buffer): Metadata {
  let found: Metadata = {};
  for (const { type, data } of chunksOf(png)) {
    if (type === 'eXIf') found = { ...exifOf(data), ...found };
    if (type === 'pHYs' && data[8] === 1) found.dpi = [0, 4].map((at) => (data.readUInt32BE(at) * CM_AN_INCH) / 100);
  }
  return found;
}

function ofJpeg(jpeg: Buffer): Metadata {
  let [exif, jfif]: [Metadata, Metadata] = [{}, {}];
  for (let at = 2; at + 4 <= jpeg.length && jpeg[at] === 0xff && jpeg[at + 1] !== 0xda; ) {
    const data = jpeg.subarray(at + 4, at + 2 + jpeg.readUInt16BE(at + 2));
    const name = data.toString('latin1', 0, 5);
    const scale = name === 'JFIF\0' && data.length >= 12 && [0, 1, CM_AN_INCH][data.readUInt8(7)];
    if (scale) jfif = { dpi: [8, 10].map((offset) => data.readUInt16BE(offset) * scale) };
    if (name === 'Exif\0') exif = exifOf(data);
    at += 4 + data.length;
  }
  return { ...exif, ...jfif };
}

function ofWebp(webp: Buffer): Metadata {
  for (let at = 12; at + 8 <= webp.length; ) {
    const size = webp.readUInt32LE(at + 4);
    if (webp.toString('latin1', at, at + 4) === 'EXIF') return exifOf(webp.subarray(at + 8, at + 8 + size));
    at += 8 + size + (size % 2);
  }
  return {};
}

/** For a file that has been decoded. */
export const metadataOf = (bytes: Buffer, format: Format): Metadata =>
  ({ png: ofPng, jpeg: ofJpeg, webp: ofWebp })[format](bytes);
