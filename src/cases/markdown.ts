// A case kept in Markdown: the first `json` fence with `steps`, and a few labelled lines above it.
import { stringifyJson } from '../core/json.ts';
import type { Case } from './format.ts';

interface MarkdownCase {
  /** The file with all before the fence's content blanked, so that lines and columns stay true. */
  json: string;
  title: string | undefined;
  devices: string[];
  preconditions: string | undefined;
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

export function findCaseFence(text: string): MarkdownCase | undefined {
  const lines = text.split(/\r\n|\r|\n/);
  const prose: string[] = [];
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
    if (/^json[c5]?$/i.test(language) && HAS_STEPS.test(content)) {
      return { json: '\n'.repeat(start) + content, ...describe(prose) };
    }
  }
  return undefined;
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
