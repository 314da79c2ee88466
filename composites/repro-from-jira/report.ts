// What an issue says, gathered from its description, its custom fields and its comments.
import { LIMITS, LimitError } from '../../src/core/limits.ts';
import { asObject, isObject, type JsonObject, objectsIn, textIn } from '../../src/core/objects.ts';
import { adfLines } from './text/adf.ts';
import { isAttachment, type Line, render } from './text/lines.ts';
import { type Section, type Sections, sectionNamed, sectionsOf } from './text/sections.ts';
import { type Steps, stepsIn } from './text/steps.ts';
import { wikiLines } from './text/wiki.ts';

interface Source {
  name: string;
  lines: Line[];
  sections: Sections;
}

const nameOf = (value: unknown): string | undefined => textIn(asObject(value).name);
const namesOf = (value: unknown): string[] => objectsIn(value).flatMap((one) => nameOf(one) ?? []);

function linesOf(value: unknown): Line[] {
  if (typeof value === 'string') return wikiLines(value);
  if (Array.isArray(value)) return value.flatMap(linesOf);
  if (!isObject(value)) return [];
  // A dropdown's choice, or a document.
  return value.type === 'doc' ? adfLines(value) : linesOf(value.value ?? value.name);
}

function sourceOf(name: string, value: unknown, start?: Section): Source {
  const lines = linesOf(value);
  return { name, lines, sections: sectionsOf(lines, start) };
}

/** Fields such as "Steps to Reproduce". */
function fieldSources({ fields, names }: JsonObject): Source[] {
  return Object.entries(asObject(fields)).flatMap(([id, value]) => {
    const name = textIn(asObject(names)[id]) ?? id;
    const section = sectionNamed(name);
    return section && section !== 'other' ? sourceOf(`the field "${name}"`, value, section) : [];
  });
}

function findSteps(sources: Source[], description: Source): Steps & { stepsFrom: string | undefined } {
  for (const { name, sections } of sources) {
    const found = stepsIn(sections.steps ?? []);
    if (found.steps.length > 0) return { ...found, stepsFrom: name };
  }
  const loose = description.sections.unlabelled ?? [];
  const start = loose.findIndex(({ number }) => number !== undefined);
  if (start >= 0) {
    // A picture or a remark can stand between two numbers of one list.
    let [end, number] = [start, (loose[start]?.number ?? 1) - 1];
    for (const [index, one] of loose.entries()) {
      const isNext = one.depth === 1 && one.number === number + 1;
      const goesOn = index === end && (one.depth > 0 || one.kind === 'code' || isAttachment(one.text));
      if (index < start || !(isNext || goesOn)) continue;
      end = index + 1;
      if (isNext) number++;
    }
    return { ...stepsIn(loose.slice(start, end)), stepsFrom: 'a numbered list in the description, with no label' };
  }
  const scenario = loose.filter(({ text }) => /^(Given|When|Then|And|But) /.test(text));
  const isScenario = ['Given ', 'When '].every((word) => scenario.some(({ text }) => text.startsWith(word)));
  return {
    ...stepsIn(isScenario ? scenario : []),
    stepsFrom: isScenario ? 'a scenario in the description' : undefined,
  };
}

/** A bracket or full stop at the end belongs to the sentence. */
function addressesIn(text: string): string[] {
  return (text.match(/https?:\/\/[^\s<>"`|]{1,2000}/g) ?? []).map((url) =>
    url.replace(url.includes('(') ? /[.,;:!?'\]]{1,9}$/ : /[.,;:!?')\]]{1,9}$/, ''),
  );
}

function issueLinks(links: unknown): JsonObject[] {
  return objectsIn(links).map(({ type, inwardIssue, outwardIssue }) => {
    const { key, fields } = asObject(outwardIssue ?? inwardIssue);
    return {
      relation: asObject(type)[outwardIssue ? 'outward' : 'inward'],
      issue: key,
      summary: asObject(fields).summary,
    };
  });
}

export function reportOf(issue: JsonObject, comments: JsonObject[]) {
  const fields = asObject(issue.fields);
  const description = sourceOf('the description', fields.description);
  const said = comments.map(({ author, created, body }) => {
    const by = textIn(asObject(author).displayName) ?? nameOf(author);
    return { author: by, created: textIn(created), ...sourceOf(`a comment${by ? ` by ${by}` : ''}`, body) };
  });
  const own = [...fieldSources(issue), description];
  // Comments fill in only what the issue lacks, the newest first.
  const sources = [...own, ...said.toReversed()];
  const linesIn = (section: Section): Line[] =>
    sources.map(({ sections }) => sections[section] ?? []).find(({ length }) => length > 0) ?? [];
  const textOf = (lines: Line[]): string | null => render(lines) || null;
  const environments = own.flatMap(({ sections }) => sections.environment ?? []);
  const addresses = new Set([...own, ...said].flatMap(({ lines }) => addressesIn(render(lines))));
  const { steps, begun, remarks, stepsFrom } = findSteps(sources, description);
  if (steps.length > LIMITS.issueSteps.max) throw new LimitError(LIMITS.issueSteps, 'This issue', 'Shorten its steps.');
  const isWithSteps = sources.find(({ name }) => name === stepsFrom)?.sections.expected === linesIn('expected');
  return {
    steps,
    remarks,
    // A place among steps means nothing if the steps come from elsewhere.
    expected: linesIn('expected').map((one) => ({
      ...one,
      afterStep: isWithSteps ? begun[(one.stepLinesBefore ?? 0) - 1] : undefined,
    })),
    actual: linesIn('actual'),
    preconditions: linesIn('preconditions'),
    summary: textIn(fields.summary) ?? '',
    details: {
      type: nameOf(fields.issuetype),
      status: nameOf(fields.status),
      priority: nameOf(fields.priority),
      labels: fields.labels,
      components: namesOf(fields.components),
      versions: namesOf(fields.versions),
      stepsFrom,
      preconditions: textOf(linesIn('preconditions')),
      expected: textOf(linesIn('expected')),
      actual: textOf(linesIn('actual')),
      environment: textOf(environments.length > 0 ? environments : linesIn('environment')),
      links: [...issueLinks(fields.issuelinks), ...[...addresses].map((url) => ({ url }))],
      attachments: objectsIn(fields.attachment).map(({ filename, mimeType, size, content }) => ({
        filename,
        mimeType,
        size,
        url: content,
      })),
      description: render(description.lines),
      comments: said.map(({ author, created, lines }) => ({ author, created, text: render(lines) })),
    },
  };
}

export type BugReport = ReturnType<typeof reportOf>;
