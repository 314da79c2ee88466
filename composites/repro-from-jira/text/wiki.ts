// Jira's wiki markup. What is not surely markup stays as it was written.
import { type Line, line, rowOf, typedLine } from './lines.ts';

/** `{{code}}` is a word in monospace, and `\{code}` is text: neither opens a block. */
const OPENS = String.raw`(?<!\{|(?<!\\)\\)`;
const VERBATIM = new RegExp(String.raw`${OPENS}\{(code|noformat)(?::([^}\n]{0,300}))?\}([\s\S]*?)(?:\{\1\}|$)`, 'g');
const BOX = new RegExp(String.raw`${OPENS}\{(?:panel|quote|expand|info|note|tip|warning)(?::([^}\n]{0,300}))?\}`, 'g');
const MONOSPACE = String.raw`\{\{((?:(?!\{\{[^}]).){1,2000}?)\}\}(?!\})`;
const LITERAL = String.raw`${MONOSPACE}|\\([*_{}[\]|!#+^~?-])|((?:https?:\/\/|\b[A-Z]:\\(?=\w))[^\s\]|]+)`;
const LINK = String.raw`\[([^[\]\n]{1,2000})\]`;
const PICTURE = String.raw`!([^\s!|][^!|\n]{0,300}\.\w{2,4}(?:\|[^!\n]{0,300})?)!`;
// It ends where another of its kind could start, so that a line of unclosed marks is read once.
const EMPHASIS = String.raw`(?<![\p{L}\d*_+])(\*\*|[*_+])(?!\6|\s)((?:(?![^\p{L}\d]\6[\p{L}\d]).){0,500}?\S)\6(?![\p{L}\d])`;
/** Colours, and the braced marks that Jira's editor writes inside a word. */
const STYLE = String.raw`\{color(?::[#\w]{1,30})?\}|\{[*_+]\}`;
const INLINE = new RegExp([LITERAL, LINK, PICTURE, EMPHASIS, STYLE].join('|'), 'gu');
const CELL_PART =
  /\[[^[\]\n]{0,2000}\]|\{\{(?:(?!\{\{).){0,2000}?\}\}|![^!|\n]{1,300}\.\w{2,4}\|[^!|]{0,300}!|\\\||(\|\|?)/g;
/** A row goes on until a line ends in a bar, but not past a blank line or the start of another row. */
const ROW_GOES_ON = /^(?!$|\||h[1-6]\.)/;

function linkText(inside: string): string {
  if (inside.startsWith('~')) return `@${inside.slice(1)}`;
  if (inside.startsWith('^')) return `[attachment: ${inside.slice(1)}]`;
  const [text = '', target, ...tips] = inside.split('|');
  if (target === undefined) return /^https?:/.test(text) ? text : `[${inside}]`;
  if (!/^(https?:|mailto:|\/|#|\^)/.test(target)) return `[${inside}]`;
  const link = target === text || target === `mailto:${text}` ? text : `${text} (${target})`;
  return [link, ...tips.filter((tip) => !/^smart-\w+$/.test(tip))].join(' ');
}

function pictureText(inside: string): string {
  const [file] = inside.split('|');
  const alt = /[|,] ?(?:alt|title)=(?:"([^"]*)"|([^,]*))/.exec(inside)?.slice(1).join('');
  return `[attachment: ${file}${alt && alt !== file ? `, ${alt}` : ''}]`;
}

function inline(text: string): string {
  const plain = (
    _all: string,
    ...[code, escaped, url, link, picture, , emphasised]: (string | undefined)[]
  ): string => {
    // The editor pads monospace with empty braces.
    if (code !== undefined) return `\`${code.replace(/^\{\}(.+)\{\}$/, '$1')}\``;
    if (link !== undefined) return linkText(link);
    if (picture !== undefined) return pictureText(picture);
    return escaped ?? url ?? inline(emphasised ?? '');
  };
  return text.replace(INLINE, plain).trim();
}

function cellsIn(row: string): string[] {
  const bars = [...row.matchAll(CELL_PART)].filter(([, bar]) => bar);
  const cells = bars.map(({ 0: bar, index }, at) => row.slice(index + bar.length, bars[at + 1]?.index));
  return cells.at(-1) ? cells : cells.slice(0, -1);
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
    // An option with no name is a title.
    const titleOf = (_box: string, options = ''): string => `\n${options.includes('=') ? titleIn(options) : options}\n`;
    const lines = text
      .replace(BOX, titleOf)
      .replace(/^\r?\n|\r?\n$/g, '')
      .split(/\r\n?|\n/)
      .map((written) => written.trim());
    for (let at = 0; at < lines.length; ) {
      const end = lines[at]?.startsWith('|') ? endOfRow(lines, at) : at + 1;
      this.line(lines.slice(at, end).join('\n'));
      at = end;
    }
  }

  private line(text: string): void {
    const [heading, level] = /^h([1-6])\.\s*/.exec(text) ?? [];
    const [marker, bullets = ''] = /^([#*]{1,8}|-)\s+/.exec(text) ?? [];
    // Pasted Markdown: no list starts at its second level.
    const isHashHeading = /^##+$/.test(bullets) && this.numbers.length === 0;
    if (!text || heading || text.startsWith('|') || text === '----') this.numbers = [];
    if (heading) this.heading(text.slice(heading.length), Number(level));
    else if (isHashHeading) this.heading(text.slice(bullets.length), bullets.length);
    else if (marker) this.item(text.slice(marker.length), bullets);
    else if (text.startsWith('|')) this.lines.push(rowOf(cellsIn(text).map(cellLines), 0));
    else if (text && text !== '----') this.text(text.replace(/^bq\.\s*/, ''));
  }

  /** A cell can hold a list, but no table. */
  cell(text: string): void {
    for (const written of text.split('\n').map((part) => part.trim())) {
      if (/^[#*]{1,8}\s/.test(written)) this.line(written);
      else this.text(written);
    }
  }

  private heading(text: string, level: number): void {
    this.lines.push({ ...line('heading', inline(text)), level });
  }

  private item(text: string, bullets: string): void {
    const depth = bullets.length;
    this.numbers = Array.from(bullets, (_, index) => (this.numbers[index] ?? 0) + Number(index === depth - 1));
    const [first = '', ...rest] = broken(text);
    const number = bullets.endsWith('#') ? this.numbers.at(-1) : undefined;
    this.lines.push({ ...line('item', inline(first), depth), number });
    for (const more of rest) this.text(more);
  }

  private text(text: string): void {
    const depth = this.numbers.length;
    for (const part of broken(text).map(inline).filter(Boolean)) {
      this.lines.push(depth > 0 ? line('more', part, depth) : typedLine(part));
    }
  }
}

function cellLines(text: string): Line[] {
  const reader = new WikiReader();
  reader.cell(text);
  return reader.lines;
}

function endOfRow(lines: string[], start: number): number {
  for (let at = start; at === start || ROW_GOES_ON.test(lines[at] ?? ''); at++) {
    if (lines[at]?.endsWith('|')) return at + 1;
    if (lines[at + 1] === '|') return at + 2;
  }
  return start + 1;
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
