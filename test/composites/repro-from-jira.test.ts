import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { shop } from '../../examples/shop/server.mjs';
import { tvApp } from '../../examples/tv-app/server.mjs';
import { connect } from '../support/clients.ts';
import { describeWith, program } from '../support/programs.ts';
import { serveHttp } from '../support/web.ts';
import { ROOT, Workspace, workspace } from '../support/workspace.ts';
import { doc, heading, list, node, paragraph, startJira, text } from './support/jira.ts';

const TOOL = 'qe__repro_from_jira';
const SLOW = { timeout: 180_000 };
const FORM = `<meta charset="utf-8"><link rel="icon" href="data:,"><label>Password * <input type="password"></label>
  <label>Note <input></label><label>Size <select><option>S<option>XL</select></label><label><input type="checkbox"> Gift</label>
  <button onclick="out.textContent = [...document.querySelectorAll('input, select')].map((e) => e.type === 'checkbox' ? e.checked : e.value).join('/')">Say it's (a/b) >> ok</button>
  <button onclick="confirm('Sure?') && (out.textContent = 'Emptied')">Empty</button>
  <p id="out"></p><p>Total: 50</p><p hidden>Total: 5</p>`;

test('it is listed only beside the jira server', async () => {
  const names = await (await connect(workspace({}))).names();
  expect(names).toContain('qe__triage_flaky');
  expect(names).not.toContain(TOOL);
});

describeWith(['chromium'], TOOL, () => {
  const space = new Workspace();
  let [jira, gateway, baseUrl, isMended] = [];
  const repro = (fields, args = {}, options = {}) => {
    jira.issues.set('SHOP-1', fields);
    return gateway.json(TOOL, { issue: 'SHOP-1', baseUrl, ...args }, { ...SLOW, ...options });
  };
  const wiki = (steps, rest = '') => ({
    description: `h2. Steps to reproduce\n${steps.map((step) => `# ${step}\n`).join('')}\n${rest}`,
  });
  const replay = (draft) => gateway.json('qe__replay_case', { case: draft }, SLOW);

  beforeAll(async () => {
    jira = await startJira(space);
    const app = shop({ isMended: () => isMended });
    baseUrl = await serveHttp(space, (request, response) =>
      request.url === '/form' ? response.setHeader('content-type', 'text/html').end(FORM) : app(request, response),
    );
    const profile = JSON.parse(readFileSync(join(ROOT, 'examples', 'tv-app', 'apps', 'lantern.json'), 'utf8'));
    const url = `${await serveHttp(space, tvApp())}/?bug=broken-video`;
    space.write('devices.json', {
      devices: [{ id: 'den', platform: 'pc', url, app: profile, chromePath: program('chromium') }],
    });
    space.configure({ web: {}, jira: jira.entry, tv: { devicesFile: 'devices.json' } });
    gateway = await connect(space);
  });
  afterAll(() => space.dispose());

  test("the draft for the shop's planted bug fails, and passes once the bug is mended", SLOW, async () => {
    const description = doc(
      heading('Steps to reproduce'),
      list(
        'Open /checkout',
        [paragraph('Enter ', text('SPRING10', { type: 'code' }), ' in the Coupon field')],
        [paragraph('Click ', text('Place order', { type: 'strong' }))],
      ),
      paragraph(text('Expected:', { type: 'strong' }), ' The page shows "Order 42 placed".'),
      paragraph('Actual: nothing happens'),
    );
    const notices = [];
    const answer = await repro({ description }, { run: true }, { onprogress: ({ message }) => notices.push(message) });
    expect(answer).toMatchObject({ actual: 'nothing happens', run: { reproduced: true, notPlayed: [] } });
    expect(answer.run.failedRequests).toEqual([`POST ${baseUrl}/api/orders?coupon=SPRING10 500 Internal Server Error`]);
    expect(answer.run.consoleErrors).toEqual([
      expect.stringContaining('status of 500'),
      expect.stringMatching(/^TypeError/),
    ]);
    expect(readFileSync(answer.run.screenshot, 'latin1')).toMatch(/^.PNG/);
    expect(answer.case).toMatchObject({
      baseUrl,
      steps: [
        { open: '/checkout' },
        { fill: { label: 'Coupon' }, value: 'SPRING10' },
        { click: { name: 'Place order' } },
        { expect: { text: 'Order 42 placed' } },
      ],
    });
    expect(notices.slice(0, 3)).toEqual(['Reading the issue', 'Playing the steps', '1/4 Open /checkout']);
    // The answer fails the click if it has come by then, and else is the cause of the check's failure.
    const replayed = await replay(answer.case);
    expect([replayed.verdict, JSON.stringify(replayed)]).toEqual(['failed', expect.stringContaining('answered 500')]);

    isMended = true;
    const again = await repro({ description }, { run: true });
    expect(again.run).toMatchObject({ reproduced: false, consoleErrors: [], failedRequests: [] });
    expect([...jira.methods]).toEqual(['GET']);
    const viaUs = space.audit().filter(({ via }) => /repro_from_jira|replay_case/.test(via));
    expect(viaUs.map(({ tool }) => tool)).toEqual(expect.arrayContaining(['jira__jira_get', 'web__click']));
  });

  test("the draft for the TV app's planted bug shows it", SLOW, async () => {
    const steps = ['Launch the app', 'Press RIGHT twice', 'Go right to "Low Orbit", then press OK'];
    const answer = await repro(wiki(steps, '*Expected result:* The film plays'), {
      baseUrl: undefined,
      device: 'den',
      run: true,
    });
    expect(answer.case).toMatchObject({
      device: 'den',
      steps: [
        { launch: {} },
        { press: 'RIGHT', repeat: 2 },
        { goto: { text: 'Low Orbit' } },
        { press: 'ENTER' },
        { expect: { videoAdvancing: true } },
      ],
    });
    expect(answer.run).toMatchObject({ reproduced: true, failedRequests: [expect.stringContaining('404')] });
  });

  test('text stays text, a password stays out of the case, and "Total: 5" is not "Total: 50"', SLOW, async () => {
    const steps = [
      'Go to /form and type "s3cret-pw" into the Password field',
      'Fill in NOTE with "${env.HOME}"',
      'Select XL from the Size dropdown',
      'Tick "Gift"',
      `Click "Say it's (a/b) >> ok"`,
      'Verify that "${env.HOME}/XL/true" is shown',
      'Verify that "total: 5" is not shown',
    ];
    const answer = await repro(wiki(steps, 'Expected: I see "Total: 5"'), { run: true });
    expect(answer.run.steps.filter(({ verdict }) => verdict !== 'passed')).toEqual([
      { title: 'Expected: I see "Total: 5"', verdict: 'failed' },
    ]);
    expect(JSON.stringify([answer.case, answer.run, space.audit()])).not.toContain('s3cret-pw');
    expect(JSON.stringify(answer.case)).toContain('"value":"${env.PASSWORD}"');
  });

  test('a check behind a dialog gives no verdict, and the actual result is looked for in any case', SLOW, async () => {
    const asked = await repro(wiki(['Open /form', 'Click Empty'], 'Expected: "Emptied" is shown'), { run: true });
    expect(asked.run).toMatchObject({ reproduced: null, message: expect.stringContaining('"Sure?" is open') });
    const seen = await repro(wiki(['Open /form'], 'Actual: "TOTAL: 50" is shown'), { run: true });
    expect(seen.run).toMatchObject({ reproduced: true, reason: expect.stringContaining('No longer') });
  });

  test('addresses become paths under baseUrl, and a step says its screen where there are two', async () => {
    const steps = [`Open ${baseUrl}/app/cart?a=1#top`, 'Open /app/app/x', 'Open /help', 'Verify that "Hi" is shown'];
    const answer = await repro(wiki([...steps, 'Press Tab', 'Press RIGHT']), {
      baseUrl: `${baseUrl}/app/`,
      device: 'den',
    });
    expect(answer.case.baseUrl).toBe(`${baseUrl}/app`);
    expect(answer.case.steps.flatMap(({ open }) => open ?? [])).toEqual(['/cart?a=1#top', '/app/app/x', '/help']);
    expect(answer.case.steps.flatMap(({ press, on }) => (press ? `${press} ${on}` : []))).toEqual([
      'Tab browser',
      'RIGHT tv',
    ]);
  });

  test('open steps and outside links are not played, and the draft cannot pass', SLOW, async () => {
    let visits = 0;
    const outside = await serveHttp(space, (_request, response) => response.end(String(visits++)));
    const steps = [
      `Open ${outside}/x`,
      `Open ${outside.slice('http:'.length)}/y`,
      'Log in as an admin',
      'Click Place order',
    ];
    const answer = await repro(wiki(steps, 'Expected: "Order 42 placed" is shown'), { run: true });
    expect(answer.steps.map(({ grounded }) => grounded)).toEqual([false, false, false, true]);
    expect(answer.steps[0].reason).toContain('outside baseUrl');
    expect(answer.run).toMatchObject({ reproduced: null, notPlayed: [1, 2, 3] });
    expect(visits).toBe(0);
    expect(await replay(answer.case)).toMatchObject({ ok: false, verdict: 'error', steps: [] });
    const unchecked = await repro(wiki(['Open /checkout'], 'Expected: it all looks right'));
    expect(await replay(unchecked.case)).toMatchObject({
      ok: false,
      message: expect.stringContaining('it all looks right'),
    });
  });

  test('ADF loses no text, however long it is', async () => {
    const cell = (type, value) => node(type, [paragraph(value)]);
    const filler = Array.from({ length: 900 }, (_, index) => `Line ${index} of a long "log".`);
    const description = doc(
      node('panel', [
        paragraph(
          'Seen by ',
          node('mention', [], { id: '1', text: '@QA team' }),
          ' ',
          node('status', [], { text: 'BLOCKER' }),
        ),
      ]),
      paragraph(
        node('emoji', [], { shortName: ':bug:' }),
        node('date', [], { timestamp: '1767225600000' }),
        node('hardBreak'),
        node('inlineCard', [], { url: 'https://wiki.example.test/a' }),
      ),
      node('table', [
        node('tableRow', [cell('tableHeader', 'Browser'), cell('tableHeader', 'Fails')]),
        node('tableRow', [cell('tableCell', 'Firefox'), cell('tableCell', 'yes')]),
      ]),
      node('expand', [node('codeBlock', [text('Expected: 1\n  at pay()')])], { title: 'Trace' }),
      node('mediaSingle', [node('media', [], { id: 'm1', alt: 'shot.png' })]),
      node('futureBlock', [paragraph(text('spec', { type: 'link', attrs: { href: 'https://wiki.example.test/b' } }))]),
      ...filler.map((line) => paragraph(line)),
    );
    const comments = ['First', 'Second', 'Expected: no error'].map((body) => ({
      author: { displayName: 'Support' },
      body: doc(paragraph(body)),
    }));
    const answer = await repro({
      description,
      comments,
      names: { customfield_1: 'Steps to Reproduce' },
      customfield_1: doc(list('Open /', [paragraph('Fill the form'), list('with a long name')])),
      environment: doc(paragraph('Firefox 140')),
      attachment: [{ filename: 'shot.png', mimeType: 'image/png', size: 9, content: 'https://jira.example.test/1' }],
      issuelinks: [{ type: { outward: 'blocks' }, outwardIssue: { key: 'SHOP-2', fields: { summary: 'Release' } } }],
    });
    expect(answer.description.split('\n')).toEqual([
      ...[
        'Seen by @QA team BLOCKER',
        ':bug:2026-01-01',
        'https://wiki.example.test/a',
        '| Browser | Fails |',
        '| Firefox | yes |',
      ],
      ...[
        'Trace',
        '```',
        'Expected: 1',
        '  at pay()',
        '```',
        '[attachment: shot.png]',
        'spec (https://wiki.example.test/b)',
        ...filler,
      ],
    ]);
    expect(answer).toMatchObject({
      steps: [
        { text: 'Open /', grounded: true },
        { text: 'Fill the form\n1. with a long name', grounded: false },
      ],
      expected: 'no error',
      environment: 'Firefox 140',
      comments: [{ text: 'First' }, { text: 'Second' }, { author: 'Support' }],
      attachments: [{ filename: 'shot.png', url: 'https://jira.example.test/1' }],
      links: [
        { relation: 'blocks', issue: 'SHOP-2' },
        { url: 'https://wiki.example.test/a' },
        { url: 'https://wiki.example.test/b' },
      ],
    });
  });

  test('wiki markup loses no text', async () => {
    const description = [
      '{panel:title=Impact on users|bgColor=#fff}Ask [~support], *now*: {color:red}2 * 3{color} in {{a_b_c}} and user_id{panel}',
      '||Step||Expected||',
      '|Open [checkout|/checkout]|"Checkout" is shown|',
      '|Pay !pay.png|thumbnail!| |',
      '{code:title=Log}h1. not *markup*{code}',
      '{quote}It said [1|2]{quote}',
    ].join('\r\n');
    const answer = await repro({ description });
    expect(answer.description.split('\n')).toEqual([
      ...['Impact on users', 'Ask @support, now: 2 * 3 in `a_b_c` and user_id', '| Step | Expected |'],
      ...['| Open checkout (/checkout) | "Checkout" is shown |', '| Pay [attachment: pay.png] |  |'],
      ...['Log', '```', 'h1. not *markup*', '```', 'It said [1|2]'],
    ]);
    expect(answer.steps.map(({ grounded }) => grounded)).toEqual([true, false]);
    expect(answer.case.steps.map(({ name, todo }) => name ?? todo)).toEqual([
      'Open checkout (/checkout)',
      'Expected: "Checkout" is shown',
      'Pay [attachment: pay.png]',
      expect.stringContaining('Add a check'),
    ]);
  });

  test('a missing issue, a refused login and an issue with no steps each say so', async () => {
    expect(await repro({ description: null })).toMatchObject({
      ok: false,
      case: null,
      message: expect.stringContaining('no steps'),
    });
    expect(await gateway.failure(TOOL, { issue: 'https://jira.example.test/browse/SHOP-9' })).toContain(
      'SHOP-9 was not found',
    );
    expect(await gateway.failure(TOOL, { issue: '../myself' })).toContain('no issue key');
    jira.acceptsLogin = false;
    expect(await gateway.failure(TOOL, { issue: 'SHOP-1' })).toContain('Jira refused the login');
    jira.acceptsLogin = true;
  });

  test('a cancellation ends the steps', SLOW, async () => {
    const controller = new AbortController();
    const onprogress = ({ message }) => message === 'Playing the steps' && controller.abort();
    await expect(
      repro(wiki(['Wait 500 seconds']), { run: true }, { signal: controller.signal, onprogress }),
    ).rejects.toThrow();
    await expect.poll(() => space.audit().findLast(({ tool }) => tool === TOOL).outcome).toBe('cancelled');
  });
});
