// Runs in each frame, on Playwright's own selector engines, so it may use nothing from outside its function.
// An engine reads the whole page for each locator. Here it is shown only the elements that can match, and still decides.
import type { DomElement } from './dom.ts';

/** A document, an element, or a stand-in for one that holds a few elements. */
type Root = object;
type Query = (root: Root) => DomElement[];

/** One step of a parsed selector. */
interface Part {
  name: string;
  source: string;
  body: string | { parsed?: { parts: Part[] } };
}

/** What we use of the script that Playwright puts into each frame. */
export interface InjectedScript {
  document: Root;
  utils: {
    getAriaRole(element: DomElement): string | null;
    getElementAccessibleNameText(element: DomElement, includeHidden: boolean): string;
    elementText(cache: Map<unknown, unknown>, element: DomElement): { normalized: string };
    normalizeWhiteSpace(text: string): string;
  };
  parseSelector(selector: string): { parts: Part[] };
  querySelectorAll(selector: { parts: Part[] }, root: Root): DomElement[];
  _queryEngineAll(part: Part, root: Root): DomElement[];
  _evaluator: { begin(): void; end(): void };
}

/** The role and name of the element with this mark, or whether a selector finds the elements with these marks. */
export type Question = { ariaOf: number } | { selector: string; finds: number[] };

/** Takes questions and gives answers, as JSON. It answers only the first ones if time runs out. */
export type Resolver = (questions: string) => string;

export function makeResolver(injected: InjectedScript, { mark, sliceMs }: { mark: string; sliceMs: number }): Resolver {
  const { document, utils } = injected;
  const engine = injected._queryEngineAll.bind(injected);
  const select = (selector: string, root = document) =>
    injected.querySelectorAll(injected.parseSelector(selector), root);
  const among = (part: Part, elements: DomElement[] = []) => engine(part, { querySelectorAll: () => elements });

  /** The page's scripts are stopped, so what was found once stays true. */
  function once<Key, Value>(find: (key: Key) => Value): (key: Key) => Value {
    const memory = new Map<Key, Value>();
    return (key) => (memory.has(key) ? memory : memory.set(key, find(key))).get(key) as Value;
  }

  function indexed(elements: DomElement[], textsOf: (element: DomElement) => string | string[]) {
    const index = new Map<string, DomElement[]>();
    for (const element of elements) {
      for (const text of [textsOf(element)].flat()) if (!index.get(text)?.push(element)) index.set(text, [element]);
    }
    return index;
  }

  const all = select('*');
  const byMark = indexed(all, (element) => element.getAttribute(mark) ?? '');
  const textCache = new Map();
  const textOf = (element: DomElement): string => utils.elementText(textCache, element).normalized;
  const byText = indexed(all, textOf);
  /** Under no text stand those whose label we leave to the engine to find. */
  const byLabel = once((root: Root) =>
    indexed(select('internal:label=/^/', root), (element) => {
      if (!element.matches(':is(input, select, textarea, [aria-label]):not([aria-labelledby])')) return '';
      const own = utils.normalizeWhiteSpace(element.getAttribute('aria-label') ?? '');
      return own || (element.matches('[aria-label]') ? '' : Array.from(element.labels ?? [], textOf));
    }),
  );
  const nameOf = once((element: DomElement) =>
    utils.normalizeWhiteSpace(utils.getElementAccessibleNameText(element, false)),
  );
  const withRole = once((role: string) => new Set(select(`internal:role=${role}`)));
  const byName = once((role: string) => once((root: Root) => indexed(select(`internal:role=${role}`, root), nameOf)));

  /** Elements that hold a match of `part`, or are one. */
  function holdersOf(part: Part): Set<Root> {
    const holders = new Set<Root>();
    for (const match of queryOf(part)(document)) {
      let node: DomElement | null | undefined = match;
      for (; node && !holders.has(node); node = node.parentNode ?? node.host) holders.add(node);
    }
    return holders;
  }

  function newQuery(part: Part): Query {
    const { name, source, body } = part;
    const plain = once((root: Root) => engine(part, root));
    const [, role, escaped] = (name === 'internal:role' && /^(\w+)\[name="(.*)"s\]$/s.exec(source)) || [];
    if (role && escaped) {
      const wanted = utils.normalizeWhiteSpace(escaped.replace(/\\(.)/gs, '$1'));
      return once((root) => among(part, byName(role)(root).get(wanted)));
    }
    if (/^internal:(text|label)$/.test(name) && source.endsWith('"s')) {
      const wanted = utils.normalizeWhiteSpace(JSON.parse(source.slice(0, -1)));
      if (name === 'internal:text')
        return once((root) => (root === document ? among(part, byText.get(wanted)) : plain(root)));
      return once((root) =>
        among(
          part,
          [wanted, ''].flatMap((text) => byLabel(root).get(text) ?? []),
        ),
      );
    }
    const last = name === 'internal:has' && typeof body === 'object' ? body.parsed?.parts.at(-1) : undefined;
    if (!last || !/^(internal:text|css)$/.test(last.name) || last.source.includes(':scope')) return plain;
    const holders = holdersOf(last);
    return (root) => (holders.has(root) ? plain(root) : []);
  }

  const queries = new Map<string, Query>();
  const queryOf = once((part: Part): Query => {
    const key = `${part.name}=${part.source}`;
    return (queries.has(key) ? queries : queries.set(key, newQuery(part))).get(key) as Query;
  });
  injected._queryEngineAll = (part, root) => queryOf(part)(root);
  const found = once(select);

  function answer(question: Question): unknown {
    if ('selector' in question) {
      const [elements, wanted] = [found(question.selector), new Set<string | null>(question.finds.map(String))];
      return elements.length === wanted.size && elements.every((element) => wanted.has(element.getAttribute(mark)));
    }
    const [element, twin] = byMark.get(String(question.ariaOf)) ?? [];
    const role = element && !twin && utils.getAriaRole(element);
    const hasRole = role && !/^(generic|presentation|none)$/.test(role) && withRole(role).has(element);
    return hasRole ? { role, name: nameOf(element) } : { name: '' };
  }

  return (questions) => {
    const [answers, deadline] = [[] as unknown[], Date.now() + sliceMs];
    injected._evaluator.begin();
    try {
      for (const question of JSON.parse(questions)) {
        answers.push(answer(question));
        if (Date.now() > deadline) break;
      }
    } finally {
      injected._evaluator.end();
    }
    return JSON.stringify(answers);
  };
}
