// Keys made in the page, and the watch on whether a key arrived and what followed it.
import type { Key } from './api.ts';
import { all, deepActiveElement, matches } from './elements.ts';

const ENTER = 13;
const BACKSPACE = 8;
const MOST_CHANGES = 200;
const CLICKED_BY_ENTER =
  'button, a[href], summary, input[type=button], input[type=submit], input[type=reset], input[type=image]';

export const keyWatch = { isOn: false, hasArrived: false, wasArrow: false, changes: [] as MutationRecord[] };
let watchedView = window;

const changes = new MutationObserver((records) => {
  keyWatch.changes = keyWatch.changes.concat(records).slice(0, MOST_CHANGES);
});

function onKey({ keyCode = 0 }: Event): void {
  keyWatch.hasArrived = true;
  keyWatch.wasArrow = keyCode >= 37 && keyCode <= 40;
}

export function stopExpecting(): void {
  watchedView.removeEventListener('keydown', onKey, true);
  watchedView.removeEventListener('keyup', onKey, true);
  watchedView = window;
  changes.disconnect();
  keyWatch.isOn = keyWatch.hasArrived = keyWatch.wasArrow = false;
  keyWatch.changes = [];
}

export function expectKey(): void {
  stopExpecting();
  const active = deepActiveElement();
  watchedView = active.ownerDocument.defaultView;
  watchedView.addEventListener('keydown', onKey, true);
  watchedView.addEventListener('keyup', onKey, true);
  changes.observe(active.ownerDocument, {
    subtree: true,
    childList: true,
    attributes: true,
    attributeOldValue: true,
    characterData: true,
  });
  keyWatch.isOn = true;
  // A frame of another origin gets its keys unseen.
  keyWatch.hasArrived = active.tagName === 'IFRAME';
}

function keyEvent(target: Element, type: string, key: Key, repeat: boolean): Event {
  const { keyCode } = key;
  const fields: Record<string, unknown> = { keyCode, which: keyCode, key: key.key, code: key.code, repeat };
  fields.charCode = type === 'keypress' ? keyCode : 0;
  const withFields = (event: Event): Event => {
    Object.keys(fields).forEach((name) => {
      Object.defineProperty(event, name, { value: fields[name], configurable: true, enumerable: true });
    });
    return event;
  };
  try {
    const init = { bubbles: true, cancelable: true, composed: true };
    const event = withFields(new target.ownerDocument.defaultView.KeyboardEvent(type, init));
    if (event.keyCode === keyCode) return event;
  } catch {
    // WebKit 538 has no such constructor, and its keyboard events keep `keyCode` 0.
  }
  const plain = target.ownerDocument.createEvent('Event');
  plain.initEvent(type, true, true);
  return withFields(plain);
}

/** What the engine does for a real key, and does not for an event that a script made. */
function actByDefault(target: Element, key: Key): void {
  const isField = /^(INPUT|TEXTAREA)$/.test(target.tagName) && !target.readOnly;
  if (key.keyCode === ENTER && matches(target, CLICKED_BY_ENTER)) target.click?.();
  else if (key.keyCode === ENTER && target.tagName === 'INPUT') submit(target.form);
  else if (isField && key.keyCode === BACKSPACE) target.ownerDocument.execCommand('delete', false);
  else if (isField && key.text) target.ownerDocument.execCommand('insertText', false, key.text.replace('\r', '\n'));
}

function submit(form: Element | null | undefined): void {
  const button = form && all('button:not([type]), [type=submit]', form)[0];
  if (button) button.click?.();
  else form?.requestSubmit?.();
}

export function sendKey(type: 'keydown' | 'keyup', key: Key, isRepeat: boolean): void {
  const dispatch = (eventType: string): boolean => {
    const target = deepActiveElement();
    return target.dispatchEvent(keyEvent(target, eventType, key, isRepeat));
  };
  if (!dispatch(type) || type === 'keyup') return;
  if (!key.text || dispatch('keypress')) actByDefault(deepActiveElement(), key);
}
