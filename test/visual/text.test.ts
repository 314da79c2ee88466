// What one screen at one moment does not show.
import { expect, test } from 'vitest';
import { describeWith } from '../support/programs.ts';
import { workspace } from '../support/workspace.ts';
import { edit, tasksGateway, verify } from '../tasks/support/tasks.ts';
import { approveAll, html, resultsById, STATIC, shopProject } from './support/visual.ts';

const TALL = '<div style="height: 900px">Shop</div>';
const pagesWith = (price, colour) => ({
  fold: `${TALL}<p>Total ${price}`,
  panel: `<main style="height: 150px; overflow: auto">${TALL}<p>Total ${price}</main>`,
  lazy: `<main style="height: 150px; overflow: auto">${TALL}<p id=p>.</p></main><script>new IntersectionObserver(([one]) =>
    one.isIntersecting && setTimeout(() => { p.textContent = 'Total ${price}' }, 300)).observe(p)</script>`,
  // As on a slow machine: the timer falls due while the text is being read for the second time.
  slow: `${TALL}<p id=p>.</p><script>let reads;
    new IntersectionObserver(([one]) => { if (!one.isIntersecting || reads) return;
      reads = 1; setTimeout(() => { p.textContent = 'Total ${price}' }, 900) }).observe(p);
    document.documentElement.checkVisibility = () => {
      if (reads && reads++ === 2) for (const end = Date.now() + 1100; Date.now() < end; );
      return true }</script>`,
  timer: `<p id=p>Shop</p><script>setTimeout(() => { p.textContent = 'Total ${price}' }, 4000)</script>`,
  frame: `${TALL}<iframe srcdoc="<input value='${price}'>"></iframe>`,
  grey: `<style>body { background: ${colour} }</style>Shop`,
  tolerant: `<p style="width: 9px; height: 9px; background: ${colour}">`,
  masked: `${TALL}<p id=clock></p><script>setInterval(() => { clock.textContent = Date.now() }, 200)</script>`,
});
const filesOf = (pages) =>
  Object.fromEntries(Object.entries(pages).map(([id, body]) => [`site/${id}.html`, html(body)]));

describeWith(['chromium'], "a page's whole text", () => {
  test('a price that is out of sight or comes later fails, and so does a pale background', {
    timeout: 180_000,
  }, async () => {
    const good = pagesWith('$100.00', '#fff');
    const pages = Object.keys(good).map((id) => ({
      id,
      source: STATIC,
      route: `/${id}.html`,
      maxDiffRatio: id === 'tolerant' ? 0.01 : 0,
      maskSelectors: id === 'masked' ? ['#clock'] : [],
    }));
    const space = shopProject(workspace(), { pages }, filesOf(good));
    const gateway = await tasksGateway(space, {});
    await approveAll(gateway, space);
    expect((await verify(space)).repairSteps).toEqual([]);

    edit(space, filesOf(pagesWith('$900.00', '#e8e8e8')));
    const { masked, tolerant, grey, ...others } = resultsById(await verify(space));
    expect([masked.status, tolerant.message, grey.status]).toEqual([
      'passed',
      expect.stringContaining('but for'),
      'failed',
    ]);
    for (const { status, message } of Object.values(others))
      expect([status, message]).toEqual([
        'failed',
        expect.stringMatching(/says ".*\$900\.00", where it said ".*\$100\.00"/),
      ]);
    const { previews, warnings } = await gateway.tool('prepare_visual_baseline', {
      projectPath: space.project,
      caseIds: ['fold'],
    });
    expect([previews[0].change, warnings.join()]).toEqual(['changed', expect.stringContaining('$900.00')]);
  });
});
