// Finds the parts of a bug report under their usual labels.
import { isAttachment, type Line, line, render, typedLine } from './lines.ts';
import { READS_AS_STEP, SAYS_NONE } from './steps.ts';

export type Section = 'steps' | 'expected' | 'actual' | 'environment' | 'preconditions';
/** `unlabelled` is what stands before the first label or heading. */
export type Sections = Partial<Record<Section | 'unlabelled', Line[]>>;

const RESULT = '( (results?|behaviou?rs?|outcomes?|output))?';
const LABELS: [Section | 'other', RegExp][] = [
  [
    'steps',
    /^((steps?|how|way) to (reproduce|replicate|recreate|repro)( .{0,20})?|to reproduce|(repro(duction)?|replication|test) steps|repro(duction|duce)?|steps|str)$/,
  ],
  ['expected', new RegExp(`^(expected${RESULT}|expectation|what (should happen|i expected|did you expect))$`)],
  [
    'actual',
    new RegExp(
      `^((actual|observed)${RESULT}|current (result|behaviou?r)|result|what (actually )?happen(s|ed)( instead)?)$`,
    ),
  ],
  ['environment', /^((test )?environment|env)( details)?$/],
  ['preconditions', /^(pre-?conditions?|pre-?requisites?|set-?up)$/],
  [
    'other',
    /^(notes?|additional (info(rmation)?|context|notes)|workaround|impact|logs?|attachments?|screenshots?|frequency|summary|description|acceptance criteria|severity)$/,
  ],
];
const LONGEST_LABEL = 50;
const LABEL_IN_LINE = /(?<=[.;]) (?=(?:Expected|Actual)(?: [Rr]esults?| [Bb]ehaviou?r)?: )/;

export function sectionNamed(label: string): Section | 'other' | undefined {
  if (label.length > LONGEST_LABEL) return undefined;
  const words = label
    .toLowerCase()
    .replace(/\(.*\)|^:\w+:/g, '')
    .replace(/\s+/g, ' ')
    .replace(/^\P{L}+|\P{L}+$/gu, '');
  return LABELS.find(([, pattern]) => pattern.test(words))?.[0];
}

/** The section that a line opens, and what follows the label on that line. */
function opened({ kind, text, cells }: Line): [Section | 'other', Line[]] | undefined {
  if (kind === 'code' || isAttachment(text)) return undefined;
  if (kind === 'row') {
    const [first = [], second = []] = cells ?? [];
    const section = cells?.length === 2 && !sectionNamed(render(second)) ? sectionNamed(render(first)) : undefined;
    return section && [section, second];
  }
  const [head = '', label = ''] = /^(.{1,50}?)(?:[:：](?!\/)|\s[-–—]\s)\s*/.exec(text) ?? [];
  const [section, rest] = [sectionNamed(label), text.slice(head.length)];
  if (section && rest) return [section, [typedLine(rest)]];
  // "Expected 200" is a sentence.
  const isBare = kind === 'item' ? text.endsWith(':') : kind === 'heading' || !/\d\W*$/.test(text.slice(-10));
  const whole = isBare ? sectionNamed(text) : undefined;
  return whole && [whole, []];
}

type Column = Section | 'data' | undefined;

/** A table whose header row names the sections: Steps | Expected | Actual. */
function columnsOf({ cells = [] }: Line): Column[] | undefined {
  const headers = cells.map(render);
  const columns = headers.map((header): Column => {
    if (/^(test |input )?(data|inputs?|values?)$/i.test(header)) return 'data';
    const section = /^((test )?steps?|actions?)$/i.test(header) ? 'steps' : sectionNamed(header);
    return section === 'other' ? undefined : section;
  });
  const isHeader =
    columns.filter(Boolean).length > 1 ||
    (columns.includes('steps') && headers.some((header) => /^(#|no\.?)$/i.test(header)));
  return isHeader ? columns : undefined;
}

/** "Click Save. Expected: …" on one line is two. */
function cutAtLabels(one: Line): Line[] {
  if (one.kind === 'code' || one.kind === 'row') return [one];
  const [first = '', ...rest] = one.text.split(LABEL_IN_LINE);
  return [{ ...one, text: first }, ...rest.map((text) => line(one.depth > 0 ? 'more' : 'text', text, one.depth))];
}

class SectionReader {
  readonly sections: Sections = {};
  /** The level of the heading that opened the current section. */
  private level = Infinity;
  private columns: Column[] | undefined;
  /** The last numbers of an outermost list: among the steps, and since the last label. */
  private stepNumber: number | undefined;
  private ownNumber: number | undefined;

  constructor(private current: keyof Sections | 'other') {}

  read(one: Line, next: Line | undefined): void {
    if (this.columns && one.cells) this.addRow(one.cells, this.columns);
    else {
      this.columns = columnsOf(one);
      if (!this.columns) this.readProse(one, next);
    }
  }

  private readProse(one: Line, next: Line | undefined): void {
    const before = one.depth === 1 && one.number !== undefined ? one.number - 1 : Number.NaN;
    // Step 3 can follow a note on step 2, or what was expected of it.
    if (before === this.stepNumber && before !== this.ownNumber) this.current = 'steps';
    const [section, rest = []] = opened(one) ?? (this.endsSection(one, next) ? ['other' as const] : []);
    // A label inside a list, such as "Expected:" under one step, does not end the list.
    const isAside = one.depth > 0 && this.current === 'steps' && rest.length > 0;
    if (!section || (isAside && (section === 'other' || section === 'preconditions'))) this.add(this.current, [one]);
    else if (isAside) this.add(section, rest);
    else {
      [this.current, this.level, this.ownNumber] = [section, one.level ?? Infinity, undefined];
      this.add(section, rest);
    }
  }

  /** A heading of a lower level only divides its section. After a plain label, so does one that more steps follow. */
  private endsSection({ kind, level = 0 }: Line, next: Line | undefined): boolean {
    if (kind !== 'heading' || level > this.level) return false;
    const goesOn = !this.sections.steps?.length || (next?.kind === 'item' && READS_AS_STEP.test(next.text));
    return !(this.current === 'steps' && this.level === Infinity && goesOn);
  }

  private add(section: keyof Sections | 'other', lines: Line[]): void {
    for (const one of lines) {
      if (one.depth === 1 && one.number !== undefined)
        this[section === 'steps' ? 'stepNumber' : 'ownNumber'] = one.number;
      if (section === 'other' || !(one.text || one.kind === 'item')) continue;
      this.sections[section] ??= [];
      this.sections[section].push({ ...one, stepLinesBefore: this.sections.steps?.length });
    }
  }

  private addRow(cells: Line[][], columns: Column[]): void {
    const data = render(cells[columns.indexOf('data')] ?? []);
    for (const [index, cell] of cells.entries()) {
      const section = columns[index];
      if (!section || section === 'data') continue;
      const isOneStep = section === 'steps' && cell.length > 0 && !cell.some(({ kind }) => kind === 'item');
      this.add(section, isOneStep ? [line('item', render(cell), 1)] : cell);
      if (section === 'steps' && /[\p{L}\d]/u.test(data) && !SAYS_NONE.test(data))
        this.add(section, [line('more', `Data: ${data}`, 1)]);
    }
  }
}

export function sectionsOf(lines: readonly Line[], start: Section | 'unlabelled' = 'unlabelled'): Sections {
  const reader = new SectionReader(start);
  const parts = lines.flatMap(cutAtLabels);
  for (const [index, one] of parts.entries()) reader.read(one, parts[index + 1]);
  return reader.sections;
}
