// Jira's wiki markup. What is not surely markup stays as it was written.
import { type Line, line, rowOf, typedLine } from './lines.ts';

const VERBATIM = /\{(code|noformat)(?::([^}\n]{0,300}))?\}([\s\S]*?)(?:\{\1\}|$)/g;
const BOX = /\{(?:panel|quote|expand|info|note|tip|warning)(?::([^}\n]{0,300}))?\}/g;
const LITERAL = String.raw`\{\{(.{1,2000}?)\}\}|\\([^\w\s\\])|(https?:\/\/[^\s\]|]+)`;
const LINK = String.raw`\[([^[\]\n]{1,2000})\]`;
const PICTURE = String.raw`!([^\s!|][^!|\n]{0,300}\.\w{2,4})(?:\|[^!\n]{0,300})?!`;
const EMPHASIS = String.raw`(?<![\p{L}\d*_])([*_])(?=[^\s*_]|[*_]\p{L})(.{0,2000}?\S)\6(?![\p{L}\d])`;
const INLINE = new RegExp([LITERAL, LINK, PICTURE, EMPHASIS, String.raw`\{color(?::[#\w]{1,30})?\}`].join('|'), 'gu');
const CELL = /\|\|?((?:\[[^[\]\n]{0,2000}\]|\{\{.{0,2000}?\}\}|![^!|\s]{1,300}\|[^!|]{0,100}!|\\\||[^|])*)/g;

function linkText(inside: string): string {
  if (inside.startsWith('~')) return `@${inside.slice(1)}`;
  if (inside.startsWith('^')) return `[attachment: ${inside.slice(1)}]`;
  const [text = '', target] = inside.split('|');
  if (target === undefined) return /^https?:/.test(text) ? text : `[${inside}]`;
  if (!/^(https?:|mailto:|\/|#|\^)/.test(target)) return `[${inside}]`;
  return target === text || target === `mailto:${text}` ? text : `${text} (${target})`;
}

function inline(text: string): string {
  const plain = (
    _all: string,
    ...[code, escaped, url, link, picture, , emphasised]: (string | undefined)[]
  ): string => {
    if (code !== undefined) return `\`${code}\``;
    if (link !== undefined) return linkText(link);
    if (picture !== undefined) return `[attachment: ${picture}]`;
    return escaped ?? url ?? inline(emphasised ?? '');
  };
  return text.replace(INLINE, plain).trim();
}

function titleIn(options: string | undefined): string {
  if (options === undefined) return '';
  return /(?:^|\|)title=([^|]*)/.exec(options)?.[1] ?? '';
}

class WikiReader {
  readonly lines: Line[] = [];
  /** The last number at each depth of the list that is being read. */
  private numbers: number[] = [];

  code(text: string, title: string): void {
    if (title) this.lines.push(line('text', title));
    this.lines.push(line('code', text.replace(/^\r?\n|\r?\n$/g, ''), this.numbers.length));
  }

  prose(text: string): void {
    // An expand's option is its bare title.
    const titleOf = (box: string, options?: string): string =>
      `\n${titleIn(options) || (box.startsWith('{expand') && options) || ''}\n`;
    for (const written of text
      .replace(BOX, titleOf)
      .replace(/^\r?\n|\r?\n$/g, '')
      .split(/\r?\n/))
      this.line(written.trim());
  }

  private line(text: string): void {
    const [heading] = /^h[1-6]\.\s*/.exec(text) ?? [];
    const [marker, bullets = ''] = /^([#*]{1,8}|-)\s+/.exec(text) ?? [];
    if (!text || heading || text.startsWith('|') || text === '----') this.numbers = [];
    if (heading) this.lines.push(line('heading', inline(text.slice(heading.length))));
    else if (marker) this.item(text.slice(marker.length), bullets);
    else if (text.startsWith('|')) this.row(text);
    else if (text && text !== '----') this.text(text.replace(/^bq\.\s*/, ''));
  }

  private item(text: string, bullets: string): void {
    const depth = bullets.length;
    this.numbers = Array.from(bullets, (_, index) => (this.numbers[index] ?? 0) + Number(index === depth - 1));
    const [first = '', ...rest] = broken(text);
    const number = bullets.endsWith('#') ? this.numbers.at(-1) : undefined;
    this.lines.push({ ...line('item', inline(first), depth), number });
    for (const more of rest) this.text(more);
  }

  private row(text: string): void {
    const cells = [...text.replace(/\|\|?$/, '').matchAll(CELL)].map(([, cell = '']) =>
      broken(cell).map(inline).map(typedLine),
    );
    this.lines.push(rowOf(cells, 0));
  }

  private text(text: string): void {
    const depth = this.numbers.length;
    for (const part of broken(text).map(inline).filter(Boolean)) {
      this.lines.push(depth > 0 ? line('more', part, depth) : typedLine(part));
    }
  }
}

/** Two backslashes break a line, except in a path such as \\server. */
function broken(text: string): string[] {
  return text.split(/\\\\(?=\s|$)/);
}

export function wikiLines(text: string): Line[] {
  const reader = new WikiReader();
  let end = 0;
  for (const { 0: whole, 2: options, 3: code = '', index } of text.matchAll(VERBATIM)) {
    if (text.slice(end, index).trim()) reader.prose(text.slice(end, index));
    reader.code(code, titleIn(options));
    end = index + whole.length;
  }
  reader.prose(text.slice(end));
  return reader.lines;
}
