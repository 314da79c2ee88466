// A case kept in Markdown: the first `json` fence with `steps`, and a few labelled lines above it.
import { stringifyJson } from '../core/json.ts';
import type { Case } from './format.ts';

interface MarkdownCase {
  /** The file with all before the fence's content blanked, so that lines and columns stay true. */
  json: string;
  title: string | undefined;
  devices: string[];
  preconditions: string | undefined;
  /** A bare list has no field for it, so it is the task list below the fence. */
  checklist?: string[];
}

// No pattern here may cross a line from its start, or try one run of characters in several ways.
const FENCE = /^(`{3,}|~{3,})\s*(\S*)/;
const HAS_STEPS = /["'“]steps["'”]\s*:|(?:^|\{)[^\S\r\n\u2028\u2029]*steps\s*:/m;
/** What gives away a case whose fence is misspelt or untagged, which must not pass for a page of prose. */
const MEANT_AS_CASE = /^[^\S\r\n\u2028\u2029]*\*\*devices:?\*\*|\{\s*"(?:launch|press|goto|call|expect|wait)"\s*:/im;

function labelled(lines: string[], label: string): string | undefined {
  const pattern = new RegExp(`^\\s*(?:[-*]\\s)?\\*\\*${label}(?::\\*\\*|\\*\\*:)(.*)$`, 'i');
  return lines.flatMap((line) => pattern.exec(line)?.[1]?.trim() || [])[0];
}

function describe(prose: string[]): Omit<MarkdownCase, 'json'> {
  const listed = (labelled(prose, 'devices') ?? '').replace(/\([^()]*\)|\s[—–-]\s.*/g, '');
  return {
    title: prose.flatMap((line) => /^#\s+(\S.*)/.exec(line)?.[1]?.trim() ?? [])[0],
    devices: listed.split(/[,;]/).flatMap((name) => name.replaceAll('`', '').trim() || []),
    preconditions: labelled(prose, 'preconditions'),
  };
}

interface List {
  start: number;
  content: string;
  /** How many lines of prose stand above it. */
  above: number;
}

/** tv-debug-mcp's recorder writes the steps alone. With no devices above them, they may be a manual's example. */
function recordedCase({ start, content, above }: List, prose: string[]): MarkdownCase | undefined {
  const head = describe(prose.slice(0, above));
  if (head.devices.length === 0) return undefined;
  return {
    // On the fence's own line, so that every place stays true.
    json: `${'\n'.repeat(start - 1)}{"steps":\n${content}\n}`,
    ...head,
    checklist: prose.slice(above).flatMap((line) => /^[-*] \[[ xX]\] (.*)/.exec(line)?.[1]?.trim() || []),
  };
}

export function findCaseFence(text: string): MarkdownCase | undefined {
  const lines = text.split(/\r\n|\r|\n/);
  const prose: string[] = [];
  let list: List | undefined;
  let fences = 0;
  for (let at = 0; at < lines.length; at++) {
    const line = (lines[at] ?? '').trimStart();
    const [, fence, language = ''] = FENCE.exec(line) ?? [];
    if (!fence || line.includes('`', fence.length)) {
      prose.push(lines[at] ?? '');
      continue;
    }
    const closes = (other = ''): boolean => other.startsWith(fence) && /^(`+|~+)$/.test(other);
    const start = ++at;
    while (at < lines.length && !closes(lines[at]?.trim())) at++;
    const content = lines.slice(start, at).join('\n');
    fences++;
    if (!/^json[c5]?$/i.test(language)) continue;
    if (HAS_STEPS.test(content)) return { json: '\n'.repeat(start) + content, ...describe(prose) };
    if (content.trimStart().startsWith('[')) list = { start, content, above: prose.length };
  }
  // Another fence may hold the rest of the case, and the list alone would pass for the whole.
  return list && fences === 1 && isMeantAsCase(text) ? recordedCase(list, prose) : undefined;
}

export function isMeantAsCase(text: string): boolean {
  return MEANT_AS_CASE.test(text);
}

/** One step to a line, as a person would write it. */
export function caseJson(testCase: Case): string {
  const spaced = (value: unknown): string => stringifyJson(value, 1).replace(/\n */g, ' ');
  const field = ([name, value]: [string, unknown]): string =>
    Array.isArray(value) && name !== 'tags'
      ? `  "${name}": [\n${value.map((item) => `    ${spaced(item)}`).join(',\n')}\n  ]`
      : `  "${name}": ${spaced(value)}`;
  const fields = Object.entries(testCase).filter(
    ([, value]) => value !== undefined && (!Array.isArray(value) || value.length > 0),
  );
  return `{\n${fields.map(field).join(',\n')}\n}\n`;
}

/** Text from an app or a user, on one line and with no markup of its own. */
function asProse(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ').replace(/[\\`*[\]<>]/g, '\\$&');
}

export function caseMarkdown(testCase: Case, warnings: readonly string[]): string {
  const notes = warnings.length > 0 ? ['## Warnings', warnings.map((text) => `- ${asProse(text)}`).join('\n')] : [];
  const parts = [
    `# ${asProse(testCase.name ?? 'Case')}`,
    ...(testCase.device ? [`**devices:** ${testCase.device.replace(/\s+/g, ' ')}`] : []),
    `\`\`\`json\n${caseJson(testCase)}\`\`\``,
    ...notes,
  ];
  return `${parts.join('\n\n')}\n`;
}
