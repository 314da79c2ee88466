// Finds the parts of a bug report under their usual labels.
import { type Line, line, render, typedLine } from './lines.ts';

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

export function sectionNamed(label: string): Section | 'other' | undefined {
  if (label.length > LONGEST_LABEL) return undefined;
  const words = label
    .toLowerCase()
    .replace(/\(.*\)/, '')
    .replace(/^\P{L}+|\P{L}+$/gu, '');
  return LABELS.find(([, pattern]) => pattern.test(words))?.[0];
}

/** The section that a line opens, and what follows the label on that line. */
function opened({ kind, text, cells }: Line): [Section | 'other', Line[]] | undefined {
  if (kind === 'code') return undefined;
  if (kind === 'row') {
    const [first = [], second = []] = cells ?? [];
    const section = cells?.length === 2 && !sectionNamed(render(second)) ? sectionNamed(render(first)) : undefined;
    return section && [section, second];
  }
  const whole = kind === 'item' && !text.endsWith(':') ? undefined : sectionNamed(text);
  if (whole) return [whole, []];
  const [head = '', label = ''] = /^(.{1,50}?)(?::(?!\/)|\s[-–—]\s)\s*/.exec(text) ?? [];
  const section = sectionNamed(label);
  if (section) return [section, [typedLine(text.slice(head.length))]];
  return kind === 'heading' ? ['other', []] : undefined;
}

/** A table whose header row names the sections: Steps | Expected | Actual. */
function columnsOf({ cells = [] }: Line): (Section | undefined)[] | undefined {
  const columns = cells.map((cell) => {
    const section = /^(steps?|actions?)$/i.test(render(cell)) ? 'steps' : sectionNamed(render(cell));
    return section === 'other' ? undefined : section;
  });
  const isHeader =
    columns.filter(Boolean).length > 1 ||
    (columns.includes('steps') && cells.some((cell) => /^(#|no\.?)$/i.test(render(cell))));
  return isHeader ? columns : undefined;
}

export function sectionsOf(lines: readonly Line[], start: Section | 'unlabelled' = 'unlabelled'): Sections {
  const sections: Sections = {};
  const add = (section: keyof Sections | 'other', more: Line[]): void => {
    if (section === 'other') return;
    const own = sections[section] ?? [];
    const afterStep = section === 'expected' ? stepsIn(sections.steps ?? []).length : undefined;
    for (const one of more) if (one.text || one.kind === 'item') own.push({ ...one, afterStep });
    sections[section] = own;
  };
  let current: keyof Sections | 'other' = start;
  let columns: ReturnType<typeof columnsOf>;
  for (const one of lines) {
    if (columns && one.cells) {
      addRow(one.cells, columns, add);
      continue;
    }
    columns = columnsOf(one);
    const goesOn = (section: keyof Sections): boolean =>
      one.number !== undefined && sections[section]?.findLast(({ number }) => number)?.number === one.number - 1;
    // Step 3 can follow what was expected of step 2.
    if ((current === 'expected' || current === 'actual') && goesOn('steps') && !goesOn(current)) current = 'steps';
    const [section, rest = []] = columns ? [] : (opened(one) ?? []);
    // A label inside a list, such as "Expected:" under one step, does not end the list.
    const isAside = one.depth > 0 && current === 'steps' && rest.length > 0;
    if (isAside && (section === 'other' || section === 'preconditions')) add(current, [one]);
    else if (section) add(section, rest);
    else if (!columns) add(current, [one]);
    if (section && !isAside) current = section;
  }
  return sections;
}

function addRow(
  cells: Line[][],
  columns: (Section | undefined)[],
  add: (section: Section, lines: Line[]) => void,
): void {
  for (const [index, cell] of cells.entries()) {
    const section = columns[index];
    const isOneStep = section === 'steps' && cell.length > 0 && !cell.some(({ kind }) => kind === 'item');
    if (section) add(section, isOneStep ? [line('item', render(cell), 1)] : cell);
  }
}

/** Each item of the outermost list with all that belongs to it, or each line where there is no list. */
export function stepsIn(lines: readonly Line[]): string[] {
  const isStep = ({ kind, depth }: Line): boolean => kind === 'item' && depth === 1;
  const last = lines.findLastIndex(({ depth }) => depth > 0);
  const steps: string[] = [];
  // What follows the list is no step, and neither is a line that introduces it.
  for (const [index, one] of (last < 0 ? lines : lines.slice(0, last + 1)).entries()) {
    if (one.kind === 'text' && one.text.endsWith(':') && lines[index + 1]?.kind === 'item') continue;
    const belongsToLast =
      !isStep(one) && (one.depth > 0 || one.kind === 'code' || one.text.startsWith('[attachment: '));
    if (belongsToLast && steps.length > 0)
      steps.push(`${steps.pop()}\n${render([{ ...one, depth: Math.max(0, one.depth - 1) }])}`);
    else steps.push(one.text);
  }
  return steps.map((step) => step.trim()).filter(Boolean);
}
