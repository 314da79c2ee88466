// Types a text as a viewer would, and checks each character on the screen.
import { poll } from '../../../core/waiting.ts';
import { characterKey, keyOf } from '../keys.ts';
import type { Screen } from '../recording/timeline.ts';
import type { App } from './app.ts';
import { Seeker } from './seek.ts';
import { select } from './select.ts';
import { keysOn, SPACE_KEYS, shiftKeyOn, showsCapitals, showsCase, showsMask, showsText } from './typed.ts';
import { Walker } from './walk.ts';

const TO_A_KEY = { maxSteps: 60, deadlineMs: 60_000 };

interface Request {
  text: string;
  with?: 'keyboard' | 'remote' | undefined;
}

async function screenOf({ page, markup }: App): Promise<Screen> {
  const [{ blocks }, entry] = await Promise.all([page.app.observe(markup), page.app.entry(markup)]);
  return { blocks, entry };
}

export async function type(app: App, request: Request, isSecret: boolean): Promise<object> {
  const { device, pace, inputMode } = app.session;
  const walker = new Walker(app);
  const { remote } = walker;
  const characters = [...request.text];
  const patience = { timeoutMs: pace.boundMs, pauseMs: 30, signal: app.signal };
  const look = (): Promise<Screen> => screenOf(app);
  const isDigits = /^\d+$/.test(request.text);
  const canType = (screen: Screen): boolean => screen.entry.field !== undefined || keysOn(screen).length > 0;
  let start = await poll(look, canType, patience);
  const means = request.with ?? (start.entry.field !== 'open' && keysOn(start).length > 0 ? 'keyboard' : 'remote');
  let isMasked = false;
  const answer = (ok: boolean, rest: object): object => ({
    ok,
    with: means,
    presses: remote.presses,
    inputMode,
    isMasked: isMasked || undefined,
    ...rest,
  });

  if (means === 'keyboard' ? keysOn(start).length === 0 : !start.entry.field && !isDigits && !request.with)
    return answer(false, { warning: 'No keyboard shows, and no field has the focus. Go to one, or open it, first.' });
  if (means === 'remote' && start.entry.field === 'closed') {
    await remote.press(keyOf(device, 'ENTER'), await app.sample());
    start = await poll(look, ({ entry }) => entry.field === 'open', patience);
  }

  const seeker = new Seeker(app, walker, true);
  let last = start;
  const { secrets } = app.session.collectors;
  const entered = { text: '' };
  const keepSecret = (): Promise<void> => {
    if (!secrets.typed.entries.includes(entered)) secrets.typed.add(entered);
    return secrets.note(app.page);
  };
  if (isSecret) await keepSecret();
  const pressKey = async (text: string): Promise<boolean> => {
    const arrival = await seeker.seek({ text, exact: true }, TO_A_KEY);
    return !arrival.reason && (await select(app, remote, arrival.target, 0)).selected === true;
  };
  const shift = means === 'keyboard' ? shiftKeyOn(start) : undefined;
  /** Some keyboards show capitals whatever they type. Their Shift is pressed for each capital. */
  let hasFixedKeys = false;
  const turnTo = async (isCapital: boolean, shiftKey: string): Promise<boolean> => {
    const isTurned = (screen: Screen): boolean => showsCapitals(screen) === isCapital;
    if (hasFixedKeys) return !isCapital || pressKey(shiftKey);
    if (isTurned(await look())) return true;
    if (!(await pressKey(shiftKey))) return false;
    hasFixedKeys = !isTurned(await poll(look, isTurned, patience));
    return !hasFixedKeys || isCapital || pressKey(shiftKey);
  };
  for (const [at, character] of characters.entries()) {
    // The text may be a password, so no answer repeats it.
    const which = `Character ${at + 1}`;
    if (means === 'remote') await remote.press(characterKey(device, character), await app.sample(), { boundMs: 0 });
    else {
      const text =
        character === ' ' ? (start.blocks.find((block) => SPACE_KEYS.test(block.text))?.text ?? 'Space') : character;
      const isAbsent =
        character !== ' ' && /[\p{L}\p{N}]/u.test(character) && !keysOn(last).includes(character.toLowerCase());
      const isCased = character.toLowerCase() !== character.toUpperCase();
      const isReady = !isAbsent && (!shift || !isCased || (await turnTo(character !== character.toLowerCase(), shift)));
      if (!isReady || !(await pressKey(text)))
        return answer(false, {
          typed: at,
          warning: `${which} has no key that can be reached. If the keyboard has another page, turn to it with goto.`,
        });
    }
    const typed = characters.slice(0, at + 1).join('');
    entered.text = typed;
    const isShown = (screen: Screen): boolean => !isMasked && showsText(start, screen, typed);
    const isHidden = (screen: Screen): boolean => showsMask(start, screen, at + 1);
    // The last digit of a code can send it off, and take the field away.
    const isSent = (screen: Screen): boolean =>
      at > 0 &&
      at === characters.length - 1 &&
      !showsMask(start, screen, at) &&
      !showsText(start, screen, characters.slice(0, at).join('')) &&
      (isMasked || (screen.entry.field !== 'open' && keysOn(screen).length === 0 && isDigits));
    const isConfirmed = (screen: Screen): boolean =>
      isShown(screen) || ((isMasked || at === 0) && isHidden(screen)) || isSent(screen);
    last = await poll(look, isConfirmed, patience);
    if (!isConfirmed(last))
      return answer(false, {
        typed: at,
        warning: `${which} was pressed, and the screen does not show it. If this app never shows what is typed, use press.`,
      });
    if (shift && !showsCase(last, typed))
      return answer(false, {
        typed: at,
        warning: `${which} came in the other letter case. Press the keyboard's ${shift} with goto, and type it again.`,
      });
    // An icon that came with the first character is no mask.
    if (at === 0 && !isShown(last)) isMasked = !isShown(await poll(look, isShown, { ...patience, timeoutMs: 150 }));
    if (isMasked) await keepSecret();
  }
  return answer(true, {
    typed: characters.length,
    focus: isMasked ? undefined : (await app.sample()).focus,
  });
}
