import { expect, test } from 'vitest';
import { describeWith } from '../support/programs.ts';
import { sharedRig } from './support/rig.ts';

/** Two rows of keys. `onShift` is script that runs when Shift is pressed. */
const keyboard = (
  type,
  onShift,
) => `<style>button { width: 90px; height: 60px }</style><input id="f" type="${type}" readonly>
  <div id="keys" style="width: 460px"></div><script>
  const all = [...'abcdefghi', 'Shift'].map((text) => keys.appendChild(Object.assign(document.createElement('button'), { textContent: text })));
  let [at, isUp] = [0, false];
  const draw = () => all.slice(0, 9).forEach((key) => (key.textContent = key.textContent[isUp ? 'toUpperCase' : 'toLowerCase']()));
  all[0].focus();
  onkeydown = (event) => {
    event.preventDefault();
    const to = at + ({ ArrowLeft: -1, ArrowRight: 1, ArrowUp: -5, ArrowDown: 5 }[event.key] ?? 0);
    if (all[to]) all[(at = to)].focus();
    if (event.key !== 'Enter') return;
    if (at === 9) { ${onShift} } else { f.value += all[at].textContent[isUp ? 'toUpperCase' : 'toLowerCase'](); }
  };</script>`;

describeWith(['chromium'], 'an on-screen keyboard with Shift', () => {
  const rig = sharedRig(async (made) => [await made.cdp('chromium')]);

  test.each(['text', 'password'])('types each letter in its case, into a %s field', async (type) => {
    await rig.openHtml(keyboard(type, 'isUp = !isUp; draw();'));
    expect(await rig.tv('type', { text: 'BaD', with: 'keyboard' })).toMatchObject({ ok: true, typed: 3 });
    expect(await rig.value('f.value')).toBe('BaD');
  });

  test('is not ok when Shift does nothing', async () => {
    await rig.openHtml(keyboard('text', ''));
    expect(await rig.tv('type', { text: 'aB', with: 'keyboard' })).toMatchObject({
      ok: false,
      warning: expect.stringMatching(/Character 2 came in the other letter case/),
    });
  });
});
