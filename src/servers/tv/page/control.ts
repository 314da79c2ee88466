// What a control is set to.
import { all, classesOf, matches, tagOf } from './elements.ts';

export const CONTROLS = 'button, a[href], input, [tabindex], [role=button], [role=tab], [role=option], [role=menuitem]';
const SWITCH = /switch|toggle|checkbox/i;
const SWITCHED_ON = /(^|[-_])(checked|on|toggled|enabled)($|_)/i;
/** On the control itself, these can be the mark of the focus. */
const PART_ON = /(^|[-_])(active|selected)($|_)/i;
const SLIDERS = '[role=slider], [role=spinbutton], [aria-valuenow], [aria-valuetext], input[type=range]';
const SWITCHES = '[aria-checked], [aria-pressed], input[type=checkbox], input[type=radio]';
const NO_TEXT = /^(button|submit|reset|image|checkbox|radio|range|file|color|hidden)$/;

function partOf(control: Element, selector: string): Element | undefined {
  return matches(control, selector) ? control : all(selector, control)[0];
}

/** A bar that shows how much of a film was seen is no slider. */
function sliderOf(control: Element): Element | undefined {
  const slider = partOf(control, SLIDERS);
  return slider && (slider === control || slider.getAttribute('role') !== 'progressbar') ? slider : undefined;
}

export function isField(element: Element): boolean {
  return tagOf(element) === 'TEXTAREA' || (tagOf(element) === 'INPUT' && !NO_TEXT.test(element.type ?? ''));
}

export function fieldOf(control: Element): Element | undefined {
  return [control].concat(all('input, textarea', control)).filter(isField)[0];
}

/** `on` or `off` for a switch, a slider's number, or a field's text. */
export function settingOf(control: Element): string | undefined {
  const toggle = partOf(control, SWITCHES);
  const slider = sliderOf(control);
  const field = fieldOf(control);
  if (toggle) {
    const said = toggle.getAttribute('aria-checked') ?? toggle.getAttribute('aria-pressed');
    return (said === null ? toggle.checked : said === 'true') ? 'on' : 'off';
  }
  if (slider) {
    // Some put the number into a sentence for the screen reader, first or after its range.
    const said = slider.getAttribute('aria-valuenow') ?? slider.getAttribute('aria-valuetext') ?? slider.value;
    return (
      /^(-?[\d.]+)\s|\d\s+(-?[\d.]+)\s\D+$/
        .exec(said ?? '')
        ?.slice(1)
        .filter(Boolean)[0] ?? said
    );
  }
  if (field) return field.type === 'password' ? undefined : field.value;
  const parts = [control].concat(all('*', control).slice(0, 20));
  const isNamed = (pattern: RegExp, among = parts): boolean =>
    among.some((part) => classesOf(part).some((name) => pattern.test(name)));
  const shapes = parts.slice(1).filter((part) => !/\S/.test(part.textContent));
  const isSet = (part: Element): boolean =>
    ['data-state', 'data-checked', 'data-on'].some((name) =>
      /^(|true|on|checked)$/.test(part.getAttribute(name) ?? 'no'),
    );
  // A shape that says that it is on is a switch by any name.
  if (!isNamed(SWITCH)) return isNamed(SWITCHED_ON, shapes) || shapes.some(isSet) ? 'on' : undefined;
  const hasOtherMark = control === control.ownerDocument.activeElement || isNamed(/focus/i, [control]);
  const knobs = shapes.concat(parts.slice(hasOtherMark ? 0 : 1).filter((part) => isNamed(SWITCH, [part])));
  return isNamed(SWITCHED_ON) || isNamed(PART_ON, knobs) || parts.some(isSet) ? 'on' : 'off';
}

/** The arrows that would change it, and not leave it. */
export function turningKeys(control: Element): string[] {
  const slider = sliderOf(control);
  if (!slider) return [];
  const { left, right, top, bottom } = slider.getBoundingClientRect();
  return bottom - top > right - left ? ['UP', 'DOWN'] : ['LEFT', 'RIGHT'];
}
