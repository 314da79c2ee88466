// Reads a live page, frame by frame, into a model.
import type { Frame, Page } from 'playwright-core';
import type { Chain } from '../../src/browser/locator.ts';
import { LIMITS, LimitError } from '../../src/core/limits.ts';
import { redact } from '../../src/secrets/redact.ts';
import { changes, lastingWords } from './changing.ts';
import { Checker, MARK } from './checker.ts';
import { containerWords, controlWords, describe, kindOf } from './describe.ts';
import { isDropdown, optionOf } from './dropdowns.ts';
import { type Element, is, isControl, isCovered, isReadout, roughName, subtreeOf, treeOf, typeOf } from './elements.ts';
import { Finder, type Found } from './finder.ts';
import { type Control, findForms } from './forms.ts';
import { addList, searchList } from './lists.ts';
import type { Form, PageModel, Property } from './model.ts';
import { Names, type Words, wordsIn } from './names.ts';
import { type Scan, scanFrame } from './page/scan.ts';
import { controlsIn, findRepeats } from './repeats.ts';

/** A shorter password counts only where it stands alone: it would turn up in ordinary labels. */
const SHORTEST_INSIDE_WORDS = 6;
/** The controls of a list that cannot be located count one by one, up to this many items. */
const MOST_TAKEN_SINGLY = 10;
const SMALLER_PAGE = 'Open a smaller page, such as one page of the list.';

class Survey {
  readonly model: PageModel = { properties: [], lookups: [], forms: [], choosers: [], lists: [], unstable: [] };
  private readonly names = new Names();
  private readonly scans = new Map<Frame, Scan>();
  private passwords: string[] = [];

  constructor(private readonly onCheck: () => void) {}

  readonly holdsSecret = (text: string): boolean =>
    redact(text) !== text ||
    this.passwords.some((word) =>
      word.length < SHORTEST_INSIDE_WORDS ? text.split(/[\s"]+/).includes(word) : text.includes(word),
    );

  /** All frames come first, so that a password in one is known in the others. */
  async scan(page: Page): Promise<void> {
    for (const frame of page.frames().filter((one) => one.url() !== '')) {
      const scanning = frame.evaluate(scanFrame, { mark: MARK, most: LIMITS.pageElements.max });
      // An advert's frame can go at any time.
      const text = await (frame.parentFrame() ? scanning.catch(() => undefined) : scanning);
      if (text === undefined) continue;
      const scan: Scan = JSON.parse(text);
      if (scan.isCut) throw new LimitError(LIMITS.pageElements, 'This page', SMALLER_PAGE);
      this.scans.set(frame, scan);
      this.passwords = [...this.passwords, ...scan.passwords];
    }
  }

  async addFrame(frame: Frame, root: Chain, prefix: Words): Promise<void> {
    const all = treeOf(this.scans.get(frame)?.elements ?? []);
    const repeats = findRepeats(all);
    this.model.isCovered ||= isCovered(all);
    const inLists = new Set(repeats.flatMap(({ items }) => items.flatMap((item) => subtreeOf(item))));
    const holders = new Set(repeats.map(({ holder }) => holder));
    const singles = all.filter((element) => !inLists.has(element) && !holders.has(element));
    const wanted = singles.filter((element) => !is(element, 'iframe') && (isControl(element) || isReadout(element)));
    if (wanted.length > LIMITS.pageControls.max) throw new LimitError(LIMITS.pageControls, 'This page', SMALLER_PAGE);
    const counted = wanted.filter((element) => changes(roughName(element), element));
    const contested = new Set(counted.map((element) => lastingWords(roughName(element), element)).filter(Boolean));
    const finder = new Finder(
      await Checker.of(frame, all.length, this.onCheck),
      root,
      inLists,
      contested,
      this.holdsSecret,
    );

    // Searches go on at once, so that they share trips to the browser. Names are then given in the page's order.
    const [lists] = await Promise.all([
      Promise.all(repeats.map((repeat) => searchList(repeat, finder))),
      ...wanted.flatMap((element) => [finder.control(element), finder.standIn(element)]),
    ]);
    const controls: Control[] = [];
    for (const element of wanted) controls.push(await this.addControl(element, finder, prefix));
    const forms = findForms(controls, all, finder, this.names);
    this.model.forms.push(...forms);
    this.addChoosers(controls, forms, root);
    for (const list of lists) {
      const { items } = list.repeat;
      if (addList(list, finder, this.model, this.names) || items.length > MOST_TAKEN_SINGLY) continue;
      const own = items.flatMap(controlsIn);
      await Promise.all(own.map(finder.control));
      for (const element of own) await this.addControl(element, finder, prefix);
    }
    for (const child of frame.childFrames()) await this.addChildFrame(child, all, finder);
  }

  /** For each dropdown and menu that no form sets. */
  private addChoosers(controls: Control[], forms: Form[], root: Chain): void {
    const inForms = new Set(forms.flatMap(({ fields }) => fields.map((field) => 'target' in field && field.target)));
    for (const { element, fullWords, property: target } of controls) {
      if (!target || !isDropdown(element) || inForms.has(target)) continue;
      const name = this.names.take(['choose', ...fullWords], 'option', { endsInKind: fullWords.length === 0 });
      this.model.choosers.push({ name, target, option: optionOf(element, target.chain, root) });
    }
  }

  private async addControl(element: Element, finder: Finder, prefix: Words): Promise<Control> {
    const aria = finder.ariaOf(element);
    const found = await finder.control(element);
    const words = controlWords(element, aria, finder, found?.isByNumber);
    if (!found) {
      const fault = aria.name ? 'Nothing lasting tells it from others like it' : 'It has no label';
      const isData = !lastingWords(aria.name, element) && aria.name !== '';
      const reason = `${isData ? 'Its name is data that will change' : fault}. Give it an aria-label or a data-testid.`;
      this.model.unstable.push({ element: describe(element, aria, finder), reason });
      return { element, aria, words, fullWords: words, property: undefined };
    }
    const isRadioOfGroup = typeOf(element) === 'radio' && found.chain.at(-1)?.by === 'css';
    const group = isRadioOfGroup ? wordsIn(element.attributes.name ?? '') : prefix;
    const scope = found.scope ? containerWords(found.scope, finder) : group;
    const fullWords = [...scope.slice(0, 3).filter((word) => !words.includes(word)), ...words];
    const add = (kind: string, { chain }: Found): Property => {
      const property = { name: this.names.take(fullWords, kind), chain };
      this.model.properties.push(property);
      return property;
    };
    const property = add(kindOf(element, aria), found);
    const label = await finder.standIn(element);
    return { element, aria, words, fullWords, property: label ? add('label', label) : property };
  }

  private async addChildFrame(frame: Frame, all: Element[], finder: Finder): Promise<void> {
    const mark = await frame.frameElement().then(
      (handle) => handle.getAttribute(MARK),
      () => null,
    );
    const element = mark === null ? undefined : all[Number(mark)];
    if (!element?.isShown) return;
    const isLoaded = this.scans.has(frame) && !frame.url().startsWith('chrome-error:');
    const found = isLoaded ? await finder.container(element) : undefined;
    if (found) return this.addFrame(frame, [...found.chain, { by: 'frame' }], containerWords(element, finder));
    this.model.unstable.push({
      element: describe(element, { role: 'frame', name: element.attributes.title ?? '' }, finder),
      reason: isLoaded
        ? 'Nothing tells it from other frames, so its controls are left out. Give it a title or a name.'
        : 'It did not load, so its controls are left out.',
    });
  }
}

export async function surveyPage(page: Page, onCheck: () => void): Promise<{ model: PageModel; title: string }> {
  const survey = new Survey(onCheck);
  await survey.scan(page);
  await survey.addFrame(page.mainFrame(), [], []);
  const titles = [...(await page.locator('h1:visible').allInnerTexts()), ...(await page.title()).split(/ [-|–·] /)];
  return { model: survey.model, title: titles.find((text) => text.trim() && !survey.holdsSecret(text)) ?? '' };
}
