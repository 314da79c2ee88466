// Pages on which a careless reading would name one tile while ENTER opens another. The page's own record is the judge.
import { expect, test } from 'vitest';
import { describeWith } from '../support/programs.ts';
import { sharedRig } from './support/rig.ts';

/**
 * `tile(n)` is a tile's HTML, and `mark` shows that `tile` has the focus or not. ENTER changes the title unless the
 * page `isSilent`, or each would be waited out as on a slow TV.
 */
const rail = ({
  tile,
  mark = '',
  draw = '',
  start = '',
  size = 4,
  lateMs = 0,
  isSilent = false,
}) => `<div id="row"></div>
  <style>#row > * { display: inline-block; width: 110px; height: 60px } b, small { display: block }</style><script>
  let at = 0;
  const opened = [];
  const mark = () => [...row.children].forEach((tile, n) => { const on = n === at; ${mark} });
  const draw = () => { ${draw || 'mark()'} };
  row.innerHTML = Array.from({ length: ${size} }, (_, n) => \`${tile}\`).join('');
  addEventListener('keydown', ({ keyCode }) => setTimeout(() => {
    if (keyCode === 13) return ${isSilent} || (document.title = opened.push(at));
    at = Math.max(0, at + (keyCode === 39) - (keyCode === 37));
    draw();
  }, ${lateMs}));
  ${start || 'draw()'};
</script>`;
const ITEM = '<div class="tile">Item ${n}</div>';
const byClass = (name) => `tile.classList.toggle('${name}', on)`;
const HOLDS_KEYS = 'row.tabIndex = 0; row.focus(); draw()';
/** Four slots show a longer list, and the focus stays in the second. */
const slots = (show) => `[...row.children].forEach((tile, slot) => {
  const n = Math.max(0, at - 1) + slot; tile.classList.toggle('focused', n === at); ${show} })`;

describeWith(['chromium'], 'what is called focused', () => {
  const rig = sharedRig((made) => [made.pc()]);
  const opens = async (target, n) => {
    expect(await rig.tv('goto', { direction: 'RIGHT', select: true, ...target })).toMatchObject({ ok: true });
    await expect.poll(() => rig.value('opened'), { timeout: 8000 }).toHaveLength(1);
    expect(await rig.value('opened')).toEqual([n]);
  };

  test.each([
    ['a short list holds DOM focus', { tile: ITEM, mark: byClass('selected'), start: HOLDS_KEYS }],
    ['a list of plain items holds DOM focus', { tile: '<p>Item ${n}</p>', mark: byClass('cur'), start: HOLDS_KEYS }],
    [
      'the row has a usual mark',
      { tile: ITEM, mark: byClass('tile--focused'), start: 'row.className = "focused"; draw()' },
    ],
    [
      'the mark is an unknown attribute',
      { tile: ITEM, mark: 'tile.setAttribute("aria-selected", on)', start: HOLDS_KEYS },
    ],
    [
      'the list names its active descendant',
      {
        tile: '<div id="t${n}">Item ${n}</div>',
        draw: 'row.setAttribute("aria-activedescendant", "t" + at)',
        start: HOLDS_KEYS,
      },
    ],
    [
      'only the row is marked during a move',
      {
        tile: ITEM,
        mark: byClass('focused'),
        draw: 'row.querySelector(".focused")?.classList.remove("focused"); setTimeout(mark, 600)',
        start: 'row.className = "focused"; mark()',
      },
    ],
    [
      'a tile with DOM focus has five stars',
      {
        tile: `<div tabindex="0">Item \${n} ${'<span class="star">*</span>'.repeat(5)}</div>`,
        mark: 'if (on) tile.focus()',
      },
    ],
    [
      'a length stands under the title',
      { tile: '<div><b>Item ${n}</b><small>45 min</small></div>', mark: byClass('focused') },
    ],
    ['the app moves 3 s late', { tile: ITEM, mark: byClass('focused'), lateMs: 3000 }],
  ])('when %s', async (_name, page) => {
    await rig.openHtml(rail(page));
    await opens({ text: 'Item 2' }, 2);
  });

  test('a ref follows its title through tiles that are used again', async () => {
    await rig.openHtml(rail({ tile: ITEM, draw: slots('tile.textContent = "Item " + n') }));
    const { rows } = await rig.tv('snapshot');
    await opens({ ref: rows[0].items[3].ref }, 3);
    await rig.value('at = 20; opened.length = 0; draw()');
    expect(await rig.failure('goto', { direction: 'RIGHT', ref: rows[0].items[1].ref })).toMatch(/shows another/);
  });

  test.each([
    [
      'show only a background',
      'tile.style.backgroundImage = `url(data:,${n})`; tile.textContent = n === 6 ? "End" : ""',
    ],
    ['repeat a title', 'tile.textContent = ["A", "News", "News", "News", "B", "C", "End"][n] ?? "Z"'],
  ])('tiles that are used again and %s are not called stuck', async (_name, show) => {
    await rig.openHtml(rail({ tile: ITEM, draw: slots(show) }));
    await opens({ text: 'End' }, 6);
  });

  test('a popup that slid away with its mark has lost the focus', async () => {
    await rig.openHtml(
      `<div class="dialog" id="box" style="position: fixed; top: 200px"><p id="ok">OK</p></div>${rail({ tile: ITEM, mark: byClass('focused') })}`,
    );
    await rig.tv('state');
    await rig.value('ok.className = "focused"');
    expect((await rig.tv('state')).focus.text).toBe('OK');
    await rig.value('box.style.top = "-500px"');
    expect((await rig.tv('state')).focus.text).toBe('Item 0');
  });

  test('hidden markers between the tiles are not counted', async () => {
    await rig.openHtml(
      rail({ tile: `${ITEM}<div style="display: none"></div>`, start: 'row.children[4].className += " focused"' }),
    );
    expect((await rig.tv('state')).focus).toMatchObject({ text: 'Item 2', index: 2, total: 4 });
  });

  test('select says when ENTER had no effect on the page', async () => {
    await rig.openHtml(rail({ tile: ITEM, mark: byClass('focused'), isSilent: true }));
    expect((await rig.tv('goto', { direction: 'RIGHT', text: 'Item 0', select: true })).warning).toMatch(
      /nothing on the page/,
    );
  });

  test('a function is no condition', async () => {
    expect(await rig.failure('wait_for', { expression: '() => false' })).toMatch(/function/);
  });
});
