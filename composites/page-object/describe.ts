// What to call an element, in code and in a report.
import { looksGenerated } from '../../src/cases/recording/lasting.ts';
import { quote } from '../../src/core/text.ts';
import type { Aria } from './candidates.ts';
import { destinationOf, lastingWords } from './changing.ts';
import { captionOf, dropdownClassesOf, showsChoice, valueFieldOf } from './dropdowns.ts';
import {
  cellLabelOf,
  type Element,
  iconOf,
  is,
  isCustomSelect,
  isField,
  isHeading,
  looseLabelOf,
  opensMenu,
  perElement,
  roughName,
  subtreeOf,
  testIdOf,
  typeOf,
} from './elements.ts';
import type { Finder } from './finder.ts';
import { wordsIn } from './names.ts';

const KINDS: Record<string, string> = {
  textbox: 'input',
  searchbox: 'input',
  spinbutton: 'input',
  combobox: 'select',
  listbox: 'select',
  menuitem: 'item',
  treeitem: 'item',
};

/** The last word of its name. */
export function kindOf(element: Element, { role }: Aria): string {
  if (typeOf(element) === 'file' || (element.tag === 'input' && role === 'combobox')) return 'input';
  if (!role && opensMenu(element)) return 'menu';
  if (role && !/^(paragraph|cell|listitem)$/.test(role)) return KINDS[role] ?? role;
  if (isField(element)) return element.standIn ? typeOf(element) : 'input';
  return element.isPointer || element.attributes.onclick !== undefined || is(element, 'summary') ? 'button' : 'text';
}

function firstWords(texts: (string | undefined)[], { holdsSecret }: Finder): string[] {
  return texts.map((text) => (text && !holdsSecret(text) ? wordsIn(text) : [])).find(({ length }) => length) ?? [];
}

/** A part of a secret would no longer be known for one. */
function lastingIn(text: string | undefined, element: Element, { holdsSecret }: Finder): string | undefined {
  return text && !holdsSecret(text) ? lastingWords(text, element) : undefined;
}

function ownTokens(element: Element): (string | undefined)[] {
  const { name, id } = element.attributes;
  return [testIdOf(element), ...[name, id].filter((token) => token && !looksGenerated(token))];
}

export function controlWords(element: Element, { role, name }: Aria, finder: Finder, isByNumber = false): string[] {
  const { placeholder, title, 'aria-label': label } = element.attributes;
  const tokens = ownTokens(element);
  // The text of a message or a total will change.
  if (role === 'alert' || role === 'status' || kindOf(element, { role, name }) === 'text') {
    return firstWords(tokens, finder);
  }
  if (showsChoice(element)) return firstWords([label, title, ...tokens, ...dropdownClassesOf(element)], finder);
  const seen = [
    // The name of a dropdown can be its tooltip.
    looseLabelOf(element) ? undefined : captionOf(element),
    name,
    label,
    looseLabelOf(element)?.text,
    placeholder,
    title,
    isField(element) || isCustomSelect(element) ? element.label : roughName(element),
    finder.listed.has(element) ? undefined : cellLabelOf(element),
  ];
  const lasting = isByNumber ? seen : seen.map((text) => lastingIn(text, element, finder));
  const coded = [...tokens, valueFieldOf(element)?.attributes.name, iconOf(element)?.depicts, destinationOf(element)];
  return firstWords([...lasting, ...coded], finder);
}

/** Its own heading, and the one before it. */
const titlesOf = perElement((element) => {
  const { children, parent } = element;
  // A form can be the first thing in a box under its heading.
  const before = element.before ?? (is(element, 'form') ? parent?.before : undefined);
  const heading = children.find(isHeading) ?? (is(element, 'form', 'section') && subtreeOf(element).find(isHeading));
  return [heading, before && isHeading(before) && before].map((one) =>
    one ? { heading: one, text: roughName(one) } : undefined,
  );
});

export function containerWords(element: Element, finder: Finder): string[] {
  const { name, role } = finder.ariaOf(element);
  const titles = titlesOf(element).map((one) => one && lastingIn(one.text, one.heading, finder));
  const landmark = is(element, 'header', 'footer', 'nav', 'main', 'aside', 'dialog') || element.tag.includes('-');
  const kind = landmark ? element.tag : role === 'navigation' ? role : undefined;
  return firstWords([name, element.attributes.title, titles[0], ...ownTokens(element), titles[1], kind], finder);
}

export function describe(element: Element, { role, name }: Aria, { holdsSecret }: Finder): string {
  const text = name || roughName(element);
  return `${role ?? `<${element.tag}>`} ${text && !holdsSecret(text) ? quote(text) : 'with no name'}`;
}
