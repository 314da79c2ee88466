// Reads a JSON file of any size through one small buffer. It blocks, so it belongs in a worker.
import { readSync } from 'node:fs';

const BUFFER_BYTES = 1 << 16;
const RECORDS_AT_ONCE = 512;

/** An enum, since the bundler writes its values into the loops below. A constant would be looked up for each byte. */
enum Byte {
  Quote = 34,
  Comma = 44,
  Minus = 45,
  Zero = 48,
  Backslash = 92,
  OpenList = 91,
  CloseList = 93,
  OpenObject = 123,
  CloseObject = 125,
}

/** The message completes "The file …". */
export class FormatError extends Error {}

export class Scanner {
  private readonly buffer = Buffer.allocUnsafe(BUFFER_BYTES);
  /** Of the buffer's first byte in the file. */
  private base = 0;
  private at = 0;
  private end = 0;

  constructor(
    private readonly file: number,
    private readonly onRead: (bytes: number) => void,
  ) {}

  get position(): number {
    return this.base + this.at;
  }

  seek(position: number): void {
    [this.base, this.at, this.end] = [position, 0, 0];
  }

  bytesAt(start: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(this.file, bytes, 0, length, start));
  }

  /** Steps over `character` if it is the next thing after white space. */
  takes(character: string): boolean {
    const isNext = this.peek() === character.charCodeAt(0);
    if (isNext) this.at++;
    return isNext;
  }

  expect(character: string): void {
    if (!this.takes(character)) throw this.damaged();
  }

  isAtEnd(): boolean {
    do {
      while (this.at < this.end) if ((this.buffer[this.at++] as number) > 32) return false;
    } while (this.tryRefill());
    return true;
  }

  /** Undefined if the value is longer than `mostBytes`, or no JSON. */
  smallValue(mostBytes: number): unknown {
    const start = this.position;
    this.skipValue();
    try {
      return this.position - start > mostBytes
        ? undefined
        : JSON.parse(String(this.bytesAt(start, this.position - start)));
    } catch {
      return undefined;
    }
  }

  skipValue(): void {
    let depth = 0;
    if (this.peek() === Byte.Quote) this.skipString();
    else {
      for (;;) {
        if (this.at === this.end) this.refill();
        const byte = this.buffer[this.at];
        const closes = byte === Byte.CloseList || byte === Byte.CloseObject;
        if (depth === 0 && (closes || byte === Byte.Comma)) return;
        if (byte === Byte.Quote) this.skipString();
        else this.at++;
        if (byte === Byte.OpenList || byte === Byte.OpenObject) depth++;
        else if (closes) depth--;
      }
    }
  }

  /** Reads a list of strings without decoding them. `start` and `end` lie inside the quotes. Returns their number. */
  strings(onString: (index: number, start: number, end: number) => void): number {
    let count = 0;
    this.expect('[');
    if (this.takes(']')) return 0;
    do {
      if (this.peek() !== Byte.Quote) throw this.damaged();
      const start = this.position + 1;
      this.skipString();
      onString(count++, start, this.position - 1);
    } while (this.takes(','));
    this.expect(']');
    return count;
  }

  /** Reads a list of whole numbers, handing them on in whole records of `width`. Returns the number of records. */
  records(width: number, onBatch: (values: Float64Array, length: number) => void): number {
    const { buffer } = this;
    const values = new Float64Array(width * RECORDS_AT_ONCE);
    let [total, length, value, digits, sign] = [0, 0, 0, 0, 1];
    /** Two numbers with only a space between must not be read as one. */
    let digitsBeforeSpace = 0;
    this.expect('[');
    if (this.takes(']')) return 0;
    for (; ; this.refill()) {
      for (let at = this.at, end = this.end; at < end; at++) {
        const byte = buffer[at] as number;
        if (byte >= Byte.Zero && byte <= Byte.Zero + 9) {
          value = value * 10 + (byte - Byte.Zero);
          digits++;
        } else if ((byte === Byte.Comma || byte === Byte.CloseList) && digits > 0) {
          if (digitsBeforeSpace > 0 && digitsBeforeSpace !== digits) throw this.damagedAt(at);
          values[length++] = sign * value;
          value = digits = digitsBeforeSpace = 0;
          sign = 1;
          if (length < values.length && byte === Byte.Comma) continue;
          total += length;
          onBatch(values, length - (length % width));
          length = 0;
          if (byte === Byte.Comma) continue;
          this.at = at + 1;
          return total / width;
        } else if (byte === Byte.Minus && digits === 0 && sign > 0) sign = -1;
        else if ((byte === 10 || byte === 32 || byte === 13 || byte === 9) && (digits > 0 || sign > 0))
          digitsBeforeSpace ||= digits;
        else throw this.damagedAt(at);
      }
    }
  }

  damaged(): FormatError {
    return new FormatError(`is damaged at byte ${this.position}`);
  }

  private damagedAt(at: number): FormatError {
    this.at = at;
    return this.damaged();
  }

  private peek(): number {
    for (; ; this.at++) {
      if (this.at === this.end) this.refill();
      const byte = this.buffer[this.at] as number;
      if (byte > 32) return byte;
    }
  }

  private skipString(): void {
    const { buffer } = this;
    let isEscaped = false;
    for (this.at++; ; this.refill()) {
      for (let at = this.at, end = this.end; at < end; at++) {
        const byte = buffer[at];
        if (isEscaped) isEscaped = false;
        else if (byte === Byte.Backslash) isEscaped = true;
        else if (byte === Byte.Quote) {
          this.at = at + 1;
          return;
        }
      }
    }
  }

  private tryRefill(): boolean {
    this.seek(this.base + this.end);
    this.end = readSync(this.file, this.buffer, 0, BUFFER_BYTES, this.base);
    this.onRead(this.end);
    return this.end > 0;
  }

  private refill(): void {
    if (!this.tryRefill()) throw new FormatError(`is cut off after ${this.base} bytes`);
  }
}
