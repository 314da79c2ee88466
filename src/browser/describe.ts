// Functions that run in the page, to record it and to find an element again. Each is sent as text, so it can use
// nothing around it.
import type { Block } from '../cases/recording/observation.ts';
import type { DomElement, DomWindow } from './dom.ts';

declare const window: DomWindow;
declare const document: DomWindow['document'];

/** Something around an element that may tell it from its like. */
export interface Scope {
  /** Selectors for it, the best first. */
  selectors: string[];
  /** It is one of a list, which these texts of its own tell apart. */
  texts?: string[] | undefined;
}

/** What is known of an element. `role` and `name` are guesses, which a locator must confirm. */
export interface Description {
  tag: string;
  role: string | undefined;
  name: string;
  /** The words of its label, if a link or a button follows them there. */
  ownLabel: string | undefined;
  /** Its first piece of text that shows. */
  text: string;
  attributes: Record<string, string | undefined>;
  place: string;
  scopes: Scope[];
  /** Its parent's tag and classes. */
  parent: string;
  /** The names of the controls next to it, the nearest first. */
  beside: string[];
  /** The password fields that show in its form. */
  passwords: string[];
  isChecked: boolean | undefined;
  /** The labels of a select's options, by value. */
  options: Record<string, string>;
}

export function describeElements(elements: DomElement[] | DomElement): Description[] {
  const CONTROL =
    'button, a, input:not([type=hidden]), select, textarea, summary, [role=button], [role=tab], [role^=menuitem], [role=option]';
  const ROLES: Record<string, string> = {
    ...{
      button: 'button',
      submit: 'button',
      reset: 'button',
      image: 'button',
      select: 'combobox',
      textarea: 'textbox',
    },
    ...{ checkbox: 'checkbox', radio: 'radio', range: 'slider', number: 'spinbutton', search: 'searchbox', img: 'img' },
    ...{ text: 'textbox', email: 'textbox', tel: 'textbox', url: 'textbox', password: 'textbox', option: 'option' },
  };
  const tidy = (text: string | null | undefined): string =>
    (text ?? '').replace(/[\s\u200b\ue000-\uf8ff]+/g, ' ').trim();
  const shows = (one: DomElement): boolean => one.checkVisibility({ visibilityProperty: true });
  const parentOf = (one: DomElement): DomElement | undefined => one.parentElement ?? one.getRootNode().host;
  const textsIn = (one: DomElement, most: number, found: string[] = []): string[] => {
    for (const node of (one.shadowRoot ?? one).childNodes) {
      if (found.length >= most) break;
      const inner = node as DomElement;
      if (node.nodeType === 3 && tidy(node.nodeValue)) found.push(tidy(node.nodeValue));
      else if (node.nodeType === 1 && shows(inner) && !/^(select|textarea|svg)$/.test(inner.localName))
        textsIn(inner, most, found);
    }
    return found;
  };
  const nameOf = (one: DomElement): string => {
    const ids = one.getAttribute('aria-labelledby')?.split(/\s+/) ?? [];
    const isField = /^(input|select|textarea)$/.test(one.localName);
    const labels = [...(one.labels ?? [])].map((label) => textsIn(label, 9).join(' '));
    const names = [
      ids.map((id) => one.getRootNode().getElementById(id)?.textContent).join(' '),
      one.getAttribute('aria-label'),
      isField ? labels[0] : textsIn(one, 12).join(' '),
      /^(submit|button|reset)$/.test(one.type ?? '') && isField ? String(one.value) : '',
      ...['alt', 'title', 'placeholder'].map((name) => one.getAttribute(name)),
      one.querySelector('img[alt]')?.getAttribute('alt'),
    ];
    return names.map(tidy).find(Boolean) ?? '';
  };
  const selectorsOf = (one: DomElement): string[] => {
    const by = (name: string): string[] =>
      one.getAttribute(name) ? [`[${name}=${JSON.stringify(one.getAttribute(name))}]`] : [];
    const isLandmark = /^(dialog|form|nav|main|header|footer|aside|tr|li|article|table|fieldset|section)$/.test(
      one.localName,
    );
    return [
      ...['data-testid', 'data-test', 'data-cy', 'data-qa'].flatMap(by),
      ...(/^[a-z][\w-]*$/i.test(one.id) ? [`#${one.id}`] : []),
      ...by('role'),
      ...(isLandmark ? [one.localName] : []),
      ...[...one.classList]
        .filter((name) => /^[a-z][\w-]*$/i.test(name))
        .sort((a, b) => b.length - a.length)
        .slice(0, 2)
        .map((name) => `.${name}`),
    ];
  };
  const describe = (element: DomElement): Description => {
    const around: DomElement[] = [];
    for (let one = parentOf(element); one && one !== document.body; one = parentOf(one)) around.push(one);
    const indexOf = (one: DomElement): number => [...(one.parentElement?.children ?? [])].indexOf(one);
    const isItem = (one: DomElement): boolean =>
      one.matches('tr, li, article, [role=row], [role=listitem], fieldset, section') ||
      [one.previousElementSibling, one.nextElementSibling].some(
        (other) => other?.localName === one.localName && other.className === one.className,
      );
    const holder = around.slice(0, 3).find((one) => [...one.querySelectorAll(CONTROL)].filter(shows).length > 1);
    const controls = [...(holder?.querySelectorAll(CONTROL) ?? [])].filter(shows);
    const at = controls.findIndex((one) => one.contains(element) || element.contains(one));
    const nearest = [1, -1, 2, -2].flatMap((offset) => (at < 0 ? undefined : controls[at + offset]) ?? []);
    const { localName: tag, type = '' } = element;
    const [label] = element.labels ?? [];
    const isLink = tag === 'a' && element.getAttribute('href') !== null;
    const state = element.getAttribute('aria-checked') ?? element.getAttribute('aria-pressed');
    return {
      tag,
      role:
        element.getAttribute('role')?.split(' ')[0] ??
        (isLink ? 'link' : /^h\d$/.test(tag) ? 'heading' : ROLES[tag === 'input' ? type : tag]),
      name: nameOf(element),
      ownLabel: label?.querySelector('a[href], button')
        ? tidy([...label.childNodes][0]?.nodeValue) || undefined
        : undefined,
      text: textsIn(element, 1)[0] ?? '',
      attributes: Object.fromEntries(
        [...element.attributes].map(({ name, value }) => [
          name,
          name === 'value' && type === 'password' ? '' : value.slice(0, 300),
        ]),
      ),
      place: [element, ...around].map(indexOf).reverse().join('/'),
      scopes: around.map((one) => ({ selectors: selectorsOf(one), texts: isItem(one) ? textsIn(one, 12) : undefined })),
      parent: around[0] ? [around[0].localName, ...[...around[0].classList].slice(0, 3)].join('.') : 'body',
      beside: nearest.map(nameOf),
      passwords: [...(element.closest('form') ?? document.documentElement).querySelectorAll('input[type=password]')]
        .filter(shows)
        .map((one) => one.getAttribute('autocomplete') ?? ''),
      isChecked: /^(checkbox|radio)$/.test(type) ? element.checked : state === null ? undefined : state === 'true',
      options: Object.fromEntries(
        [...(element.options ?? [])].slice(0, 1000).map(({ value, label }) => [value, label]),
      ),
    };
  };
  return (Array.isArray(elements) ? elements : [elements]).map(describe);
}

/** Each piece of text that shows, in the page's order. */
export function readBlocks(most: number): Block[] {
  const classIs = (words: string): RegExp => new RegExp(`(^|[\\s_-])(${words})($|[\\s_-])`, 'i');
  const NOTICE = classIs('flash|toast|toastify|snackbar|notice|notification|alert|success|error');
  const [BADGE, TAG] = [classIs('badge|status|state|chip|pill'), classIs('label|tag')];
  const DIALOG = classIs('modal');
  const IN_SENTENCE = /^(a|b|strong|i|em|u|code|kbd|span|mark|abbr|time|sup|sub)$/;
  const tidy = (text: string | null): string => (text ?? '').replace(/\s+/g, ' ').trim();
  const blocks: Block[] = [];
  const visit = (element: DomElement, place: string, outer: Omit<Block, 'text' | 'place' | 'isWhole'>): void => {
    const { localName: tag } = element;
    const style = window.getComputedStyle(element);
    if (
      blocks.length >= most ||
      style.display === 'none' ||
      style.opacity === '0' ||
      /^(script|style|textarea|select|svg|template|noscript)$/.test(tag)
    )
      return;
    const { width, height } = element.getBoundingClientRect();
    // Words for a screen reader, and what is folded away.
    if (Math.min(width, height) <= 1 && /hidden|clip/.test(style.overflow) && tag !== 'body') return;
    const [role, classes] = [element.getAttribute('role') ?? '', element.getAttribute('class') ?? ''];
    const isSmall = (element.textContent ?? '').length < 1000;
    const level = /^h[1-6]$/.test(tag)
      ? Number(tag[1])
      : role === 'heading'
        ? Number(element.getAttribute('aria-level') ?? 2)
        : undefined;
    // A field's label may have such a class too, and is plain text.
    const isBoxed = style.backgroundColor !== 'rgba(0, 0, 0, 0)' || style.borderLeftWidth !== '0px';
    const kinds: [boolean, Block['kind']][] = [
      [/^(button|summary)$/.test(tag) || /^(button|tab|menuitem|option|combobox|menu|listbox)/.test(role), 'button'],
      [isSmall && (/^(alert|status)$/.test(role) || tag === 'output' || NOTICE.test(classes)), 'notice'],
      [
        isSmall &&
          tag !== 'label' &&
          (BADGE.test(classes) || (TAG.test(classes) && isBoxed)) &&
          tidy(element.textContent).length < 30 &&
          outer.kind !== 'button',
        'badge',
      ],
      [
        tag === 'a' ||
          tag === 'label' ||
          element.isContentEditable === true ||
          (style.cursor === 'pointer' && outer.kind === 'text'),
        'link',
      ],
    ];
    const own = {
      kind: kinds.find(([holds]) => holds)?.[1] ?? outer.kind,
      isHeading: outer.isHeading || level !== undefined || undefined,
      level: level ?? outer.level,
      isPart: outer.isPart,
      isInDialog:
        outer.isInDialog ||
        tag === 'dialog' ||
        /dialog$/.test(role) ||
        (tag !== 'body' && DIALOG.test(classes) && !/open/.test(classes)) ||
        undefined,
      isFrame:
        outer.isFrame ||
        /^(nav|aside|thead)$/.test(tag) ||
        (/^(header|footer)$/.test(tag) &&
          !element.closest('main, article, section, dialog, [role=main], [role=dialog]')) ||
        /^(navigation|banner|contentinfo|complementary|columnheader)$/.test(role) ||
        undefined,
    };
    // What an editor holds has been typed, and not shown again.
    if (element.isContentEditable) return;
    const nodes = [...(element.shadowRoot?.childNodes ?? []), ...element.childNodes];
    const [text] = nodes
      .map((node) => (node.nodeType === 3 ? tidy(node.nodeValue) : ''))
      .sort((a, b) => b.length - a.length);
    const children = nodes.filter(({ nodeType }) => nodeType === 1) as DomElement[];
    // A sentence is one block, however its words are marked up.
    const isSentence = children.every(
      (child) => IN_SENTENCE.test(child.localName) && child.checkVisibility({ visibilityProperty: true }),
    );
    const whole = tidy(element.textContent);
    if (text && style.visibility === 'visible')
      blocks.push({
        ...own,
        place,
        text: (isSentence ? whole : text).slice(0, 1000),
        isWhole: isSentence || whole === text,
      });
    for (const [index, child] of children.entries())
      if (tag !== 'details' || element.open || child.localName === 'summary')
        visit(child, place ? `${place}/${index}` : String(index), {
          ...own,
          isPart:
            own.isPart || Boolean(text && (isSentence || /^(b|strong|i|em|u)$/.test(child.localName))) || undefined,
        });
  };
  if (document.body) visit(document.body, '', { kind: 'text' });
  return blocks;
}
