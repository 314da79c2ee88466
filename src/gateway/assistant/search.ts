// Finds tools by what they do. Its figures come from `npm run bench -- find-tools`.
import MiniSearch, { type SearchOptions } from 'minisearch';
import { CATALOG } from '../../config/catalog.ts';
import { asObject } from '../../core/objects.ts';
import type { Route, Routes } from '../routing/routes.ts';
import { offeredIn } from '../routing/tool-list.ts';
import { intentOf, synonymsOf, termsIn } from './vocabulary.ts';

const SYNONYM_WEIGHT = 0.8;
const FIELD_WEIGHTS = { name: 1, summary: 1, server: 0.7, details: 0.5, arguments: 0.35 };
/** What it adds that the query covers all of a tool's name or summary. "Create an issue" beats "Create an issue's label". */
const COVERAGE_BONUS = 0.6;
/** What is left of the score of a tool that writes when the query asks to read, or the reverse, or that is deprecated. */
const UNFITTING = 0.7;

type Document = { id: number } & Record<keyof typeof FIELD_WEIGHTS, string>;

function documentOf({ mount: { plan }, listed, entry }: Route, id: number): Document {
  const description = String(listed.description ?? '').trim();
  const [summary = ''] = description.split(/\n|\.\s/, 1);
  const properties = Object.entries(asObject(asObject(listed.inputSchema).properties));
  // A long name is listed with its end cut off, and a renamed tool is known by its new name.
  const name = /_[\da-f]{6}$/.test(listed.name) ? entry.name : listed.name.replace(`${plan.key}__`, '');
  return {
    id,
    name,
    summary: `${listed.title ?? ''} ${summary}`,
    details: description.slice(summary.length),
    server: `${plan.key} ${plan.use ?? ''} ${(plan.use !== 'openapi' && CATALOG.get(plan.use ?? '')?.purpose) || ''}`,
    arguments: properties
      .map(([argument, schema]) => {
        const { description: meaning = '', enum: values = [] } = asObject(schema);
        return `${argument} ${values} ${meaning}`;
      })
      .join(' '),
  };
}

function fitOf({ listed }: Route, intent: ReturnType<typeof intentOf>): number {
  const { readOnlyHint } = asObject(listed.annotations);
  const isContrary = intent !== undefined && readOnlyHint === (intent === 'write');
  const isDeprecated = /deprecated/i.test(listed.name) || /\bDEPRECATED\b|^Deprecated\b/m.test(`${listed.description}`);
  return isContrary || isDeprecated ? UNFITTING : 1;
}

class ToolIndex {
  private readonly index = new MiniSearch({ fields: Object.keys(FIELD_WEIGHTS), tokenize: termsIn });
  /** For each tool, the terms of its name and those of its summary. */
  private readonly headings: string[][][];

  constructor(private readonly tools: Route[]) {
    const documents = tools.map(documentOf);
    this.index.addAll(documents);
    this.headings = documents.map(({ name, summary }) => [name, summary].map((text) => [...new Set(termsIn(text))]));
  }

  /** Best first. A word counts once for a tool, and the more the rarer it is. */
  search(query: string): Route[] {
    const scores = new Map<number, number>();
    const covered = new Set<string>();
    for (const term of new Set(termsIn(query))) {
      const matches = this.matchesOf(term, covered);
      const frequency = [...matches.values()].reduce((sum, strength) => sum + strength ** 2, 0);
      const rarity = Math.log(1 + this.tools.length / (1 + frequency));
      for (const [id, strength] of matches) scores.set(id, (scores.get(id) ?? 0) + strength * rarity);
    }
    const shareOf = (terms: string[]): number => terms.filter((term) => covered.has(term)).length / (terms.length || 1);
    const intent = intentOf(query);
    const ranked = [...scores]
      .map(([id, score]) => ({
        id,
        score:
          score *
          fitOf(this.tools[id] as Route, intent) *
          (1 + COVERAGE_BONUS * Math.max(...(this.headings[id] ?? []).map(shareOf))),
      }))
      .sort((one, other) => other.score - one.score)
      .flatMap(({ id }) => this.tools[id] ?? []);
    const named = this.tools.filter(({ listed, entry }) => [listed.name, entry.name].includes(query.trim()));
    return [...new Set([...named, ...ranked])];
  }

  /** How well each tool has this term or a synonym, up to 1. The terms that were found join `covered`. */
  private matchesOf(term: string, covered: Set<string>): Map<number, number> {
    const matches = new Map<number, number>();
    const lookFor = (word: string, weight: number, options: SearchOptions = {}): void => {
      for (const { id, match } of this.index.search(word, { tokenize: (text) => [text], ...options })) {
        const fields = Object.values(match).flat() as (keyof typeof FIELD_WEIGHTS)[];
        matches.set(id, Math.max(matches.get(id) ?? 0, ...fields.map((field) => weight * FIELD_WEIGHTS[field])));
        for (const found of Object.keys(match)) covered.add(found);
      }
    };
    lookFor(term, 1);
    for (const other of synonymsOf(term)) lookFor(other, SYNONYM_WEIGHT);
    // A word that no tool has may be misspelt, or cut short.
    if (matches.size === 0) lookFor(term, SYNONYM_WEIGHT, { prefix: term.length > 2, fuzzy: term.length > 4 && 0.2 });
    return matches;
  }
}

const indexes = new WeakMap<Routes, ToolIndex>();

export function search(routes: Routes, query: string): Route[] {
  const index = indexes.get(routes) ?? new ToolIndex(offeredIn(routes));
  indexes.set(routes, index);
  return index.search(query);
}
