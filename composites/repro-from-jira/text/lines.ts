// Jira's two kinds of rich text are both read into lines.
export interface Line {
  /** `more` goes on with the list item above it. */
  kind: 'heading' | 'text' | 'item' | 'more' | 'code' | 'row';
  text: string;
  /** How many lists are around it. */
  depth: number;
  /** An item's number, in a numbered list. */
  number?: number | undefined;
  /** A heading's level. */
  level?: number | undefined;
  cells?: Line[][];
  /** In a section: how many lines of steps came before it. */
  stepLinesBefore?: number | undefined;
}

export function line(kind: Line['kind'], text: string, depth = 0): Line {
  return { kind, text, depth };
}

export const isAttachment = (text: string): boolean => text.startsWith('[attachment: ');

/** People also type their lists by hand: "1. Open", "2) Click", "Step 3: Pay", "- Open". */
export function typedLine(text: string): Line {
  const [marker, number] = /^\s*(?:(?:step\s*)?(\d{1,3})(?:[.):]\s+|[.)](?=\p{L}))|[-•*]\s+)/iu.exec(text) ?? [];
  if (marker === undefined) return line('text', text.trim());
  return { ...line('item', text.slice(marker.length).trim(), 1), number: number ? Number(number) : undefined };
}

export function rowOf(cells: Line[][], depth: number): Line {
  return { ...line('row', cells.map((cell) => render(cell).replaceAll('\n', ' ')).join(' | '), depth), cells };
}

function renderLine({ kind, text, depth, number }: Line): string {
  const indent = '  '.repeat(Math.max(0, kind === 'item' ? depth - 1 : depth));
  if (kind === 'heading') return `# ${text}`;
  if (kind === 'item') return `${indent}${number === undefined ? '-' : `${number}.`} ${text}`;
  if (kind === 'code') return `\`\`\`\n${text}\n\`\`\``;
  return indent + (kind === 'row' ? `| ${text} |` : text);
}

export function render(lines: readonly Line[]): string {
  return lines.map(renderLine).join('\n');
}
