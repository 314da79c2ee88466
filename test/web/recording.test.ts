// Recording with default options and no check written by anyone, then replay, prove and repair, on a small shop.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { run, textIn } from '../cases/support/cases.ts';
import { connect } from '../support/clients.ts';
import { describeWith } from '../support/programs.ts';
import { Workspace } from '../support/workspace.ts';
import { explorer } from './support/explorer.ts';
import { startShop } from './support/shop.ts';

const LONG = { timeout: 280_000 };

describeWith(['chromium'], 'on a shop', () => {
  const space = new Workspace();
  const stopped = {};
  let [shop, gateway, it] = [];
  afterAll(() => space.dispose());
  beforeAll(async () => {
    shop = await startShop(space);
    space.configure({ web: { browser: { testIdAttribute: 'data-qa' } }, playwright: { enabled: true } });
    space.write('sheet.txt', 'Sizes');
    gateway = await connect(space);
    it = explorer(gateway.call);
    const flows = {
      async order() {
        await it.open(`${shop.url}/order`);
        await it.type('textbox "Gift message"', 'Happy birthday');
        await it.browser('select_option', { target: await it.ref('combobox "Size"'), values: ['Large'] });
        await it.click('button "Place order"');
        await it.open(`${shop.url}/track`);
        await it.type('textbox "Order number"', [...shop.orders.keys()].at(-1));
        await it.click('button "Find"');
        await it.click('link "Export"');
      },
      async listed() {
        await it.open(`${shop.url}/order#quiet`);
        await it.type('textbox "Gift message"', 'Get well soon');
        await it.click('button "Place order"');
        await it.open(`${shop.url}/orders`);
        await it.json('web__request', { url: `${shop.url}/api/orders/${[...shop.orders.keys()].at(-1)}` });
      },
      async search() {
        await it.open(`${shop.url}/stock`);
        await it.type('searchbox', 'pot');
      },
      async notes() {
        await it.open(`${shop.url}/notes`);
        await it.type('textbox "Note title"', 'Buy milk', { submit: true });
        await it.click('button "Delete"', -1);
        await it.browser('handle_dialog', { accept: true });
        await it.browser('evaluate', { function: "() => document.querySelector('li span').textContent" });
        await it.browser('evaluate', { function: '() => Date.now()' });
      },
      async api() {
        const { json } = await it.json('web__request', {
          method: 'POST',
          url: `${shop.url}/api/notes`,
          json: { title: 'Call home' },
        });
        await it.json('web__request', { url: `${shop.url}/api/notes/${json.id}` });
        await it.json('web__request', { method: 'DELETE', url: `${shop.url}/api/notes/${json.id}` });
        await it.json('web__request', { url: `${shop.url}/api/notes/${json.id}` });
      },
      async shift() {
        await it.open(`${shop.url}/shifts`);
        await it.type('textbox "Job title"', 'Market run');
        await it.type('textbox "Hours"', '2.5');
        await it.browser('select_option', { target: await it.ref('combobox "Kind"'), values: ['Driving'] });
        await it.click('checkbox "Overtime"');
        await it.click('button "Book"');
        await it.click('button "Delete"', 1);
        await it.browser('handle_dialog', { accept: true });
      },
      async motto() {
        await it.open(`${shop.url}/motto`);
        await it.type('textbox "Motto"', 'Tea for all');
        await it.click('button "Keep"');
      },
      async profile() {
        await it.open(`${shop.url}/profile`);
        await it.type('textbox "Bio"', 'Likes tea');
        await it.click('button "Save"');
      },
      async chore() {
        await it.open(`${shop.url}/chores`);
        await it.type('textbox "Chore title"', 'Dust shelves', { submit: true });
        await it.click('button "Finish"');
        await it.click('checkbox "Weekly"');
        await it.click('button "Delete"');
      },
      async wish() {
        await it.open(`${shop.url}/wishes`);
        await it.type('textbox "Wish"', 'A teapot', { submit: true });
      },
      async ware() {
        await it.open(`${shop.url}/office?do=list`);
        await it.click('link "Add ware"');
        const fields = { Title: 'Milk jug', Price: '14.5', Stock: '7', Since: '2019-03-05', Reason: 'New line' };
        for (const [name, text] of Object.entries({ ...fields, Notes: 'Wash **by hand** only' }))
          await it.browser('type', { target: `[name=${name.toLowerCase()}]`, text });
        await it.click('button "Try"');
        await it.browser('select_option', { target: '#offered', values: ['Fragile'] });
        await it.browser('select_option', { target: '[name=aisles]', values: ['North', 'West'] });
        await it.click('button "Sheet"');
        await it.browser('file_upload', { paths: ['sheet.txt'] });
        await it.click('button "Save"');
      },
      async sale() {
        await it.open(`${shop.url}/office?do=form`);
        await it.type('textbox "Title"', 'Egg cup');
        await it.type('textbox "Price"', '14.5');
        await it.click('button "Save"');
        await it.click('checkbox', -1);
        await it.click('button "Export"');
        await it.click('link "Egg cup"');
        await it.click('link "Delete"');
        await it.click('button "Yes"');
      },
      async rack() {
        await it.open(`${shop.url}/office?id=start&do=racks`);
        await it.type('textbox "Rack name"', 'Back wall');
        await it.click('button "Build"');
        await it.click('button "Remove"', -1);
      },
      async contact() {
        await it.open(`${shop.url}/contact`);
        await it.type('textbox "Letter"', 'Dear shop');
        await it.click('button "Post"');
      },
    };
    shop.isRecording = true;
    // First, so that the note's id is its author's too.
    for (const name of new Set(['api', ...Object.keys(flows)]))
      stopped[name] = await it.record(name, flows[name], `cases/${name}.case.yaml`);
    shop.isRecording = false;
  }, LONG.timeout);

  const cli = (...args) => space.cli(args, LONG);
  async function withBug(bug, work) {
    shop.bug = bug;
    return work().finally(() => Object.assign(shop, { bug: '' }));
  }

  test('the cases pass twice, and hold no id, time, address or beacon of the recording', LONG, async () => {
    // One worker, since the shop has one motto.
    const { stdout, code } = await run(space, ['--repeat', '2'], LONG);
    expect([code, stdout]).toEqual([0, expect.stringContaining('28 passed')]);
    for (const { ok, steps } of Object.values(stopped)) {
      expect(ok).toBe(true);
      expect(JSON.stringify(steps.filter((step) => !step.read)).replaceAll('2019-03-05', '')).not.toMatch(
        /input-\d|[\da-f]{8}-|\d{4}|just now|collect|Free returns|Gift cards|New mugs|127\.0|Corner shop|Sold|Draft/,
      );
      expect(steps.length).toBeLessThan(35);
    }
    expect(stopped.wish.steps[1].expect.target.hasText).toBe('What I am wishing for at');
    expect(stopped.order).toMatchObject({ baseUrl: shop.url, vars: { gift_message: 'Happy birthday ${unique}' } });
    expect(stopped.listed.steps.at(-1).http.url).toMatch(/^\/api\/orders\/\$\{\w+\.found\}$/);
    expect(stopped.api.steps[1].http.url).toBe('/api/notes/${note.json.id}');
  });

  test('what the assistant read stays a check, what was dropped is listed, and an old error is allowed by name', () => {
    expect(stopped.notes.steps.at(-1).expect.value).toBe('Water the plants');
    expect(stopped.notes.dropped.calls).toContainEqual(
      expect.stringMatching(/browser_evaluate: its value would not be the same/),
    );
    expect(stopped.profile.allow).toEqual([{ pageError: 'ReferenceError: legacyWidget is not defined' }]);
    expect(stopped.profile.warnings).toContainEqual(expect.stringMatching(/legacyWidget.*the case allows it/));
  });

  test('a save is read back through the guards, and no request that may have an effect is repeated', () => {
    expect(stopped.motto.steps.at(-1).http).toEqual({ url: '/api/motto' });
    expect(shop.effects.toSorted()).toEqual(['/motto/lease', '/motto/sign_out', '/ticket']);
    expect(space.audit()).toContainEqual(expect.objectContaining({ tool: 'web__request', via: 'qe__record_case' }));
  });

  test("a target goes by the project's own test id attribute", () => {
    expect(stopped.chore.steps).toContainEqual(expect.objectContaining({ click: { testId: 'finish' } }));
  });

  test('only a save that no page shows, even when it is loaded anew, gets a warning', () => {
    const warned = Object.keys(stopped).filter((name) => /a lost save|if it were lost/.test(stopped[name].warnings));
    expect(warned).toEqual(['ware', 'contact']);
    expect(stopped.ware.warnings).toEqual([expect.stringContaining('${vars.reason}')]);
    expect(stopped.contact.steps.at(-1).expectRequest.bodyContains).toBe('${vars.letter}');
  });

  test("what a list leaves out is checked on the record's own page, and markup as it is drawn", () => {
    const checks = stopped.ware.steps.flatMap((step) => step.expect ?? []);
    expect(checks).toContainEqual({ target: { role: 'heading', hasText: 'Ware' } });
    expect(checks).toContainEqual({ target: { text: 'Wash by hand only' } });
    const fromLink = stopped.ware.steps.slice(stopped.ware.steps.findIndex(({ newTab }) => newTab));
    expect(JSON.stringify(fromLink)).toMatch(/"click".*vars.title.*Fragile.*sheet\[/);
  });

  test("a file is checked in the record's own line, and a delete by way of two pages becomes clean-up", () => {
    expect(stopped.sale.steps.find(({ download }) => download).match.text).toEqual({ $pattern: '${vars.title}.*14.5' });
    expect(stopped.sale.ifFailed.flatMap(({ click }) => click?.name ?? [])).toEqual(['${vars.title}', 'Delete', 'Yes']);
    expect(stopped.search.steps.at(-1).expect.text).toEqual({ $not: 'Red mug' });
    expect(stopped.search.steps).toContainEqual({ expect: { target: { text: 'Old pot' } } });
  });

  /** The recorded case, which gives up sooner. */
  const impatient = (name = 'profile') =>
    textIn(space, `cases/${name}.case.yaml`).replace(
      /^ {4}was:.*\n|^ {2}- expect:.*\n/gm,
      '$&    timeoutMs: 2500 # no need to wait\n',
    );

  describe('on broken builds', () => {
    const BREAKS = [
      ['rejected', 'order', /Expected text "It is Confirmed" to show/],
      ['lost message', 'order', /Expected text "Happy birthday \w+" to show/],
      ['export', 'order', /answered 500.\n.*Expected a download; none began/],
      ['swallowed', 'notes', /\$not.*Buy milk/],
      ['rejected', 'listed', /Expected alt "Confirmed" within css "tr" with the text "Get well soon \w+" to show/],
      ['swallowed', 'motto', /api\/motto[\s\S]*motto: expected "Tea for all \w+"/],
      ['swallowed', 'profile', /Expected.*Bio.*"Likes tea \w+"/],
      ['swallowed', 'wish', /Expected text "A teapot" to show/],
      ['lost title', 'chore', /Dust shelves \w+/],
      ['lost state', 'chore', /Expected.*Status: Done/],
      ['lost weekly', 'chore', /Expected.*Weekly.*checked/],
      ['swallowed', 'chore', /\$not.*Dust shelves/],
      ['empty', 'search', /Expected text "Tea pot" to show/],
      ['unfiltered', 'search', /\$not.*Blue mug/],
      ['swallowed', 'api', /expected 404, found 200/],
      ['wrong hours', 'shift', /Expected text "2:30" within css "tr" with the text "Market run \w+"/],
      ['wrong kind', 'shift', /Expected text "Driving" within css "tr" with the text "Market run \w+"/],
      ['lost price', 'sale', /Expected text "14.50" within css "tr" with the text "Egg cup \w+"/],
      ['lost stock', 'ware', /Expected.*Stock.*"7.0"/],
      ['one aisle', 'ware', /Expected.*Aisles.*West/],
      ['uncommitted rack', 'rack', /Expected.*Back wall \w+/],
      ['uncommitted removal', 'rack', /\$not.*Back wall/],
      ['unsent', 'shift', /Expected a request: .*isOvertime/],
    ];
    let ran;
    beforeAll(async () => {
      for (const [index, [bug, name]] of BREAKS.entries()) {
        const text = impatient(name)
          .replaceAll(shop.url, await shop.withBug(bug))
          .replace(/^ {2}- expectRequest:.*bodyContains.*\n(?! {4}timeoutMs)/m, '$&    timeoutMs: 500\n');
        space.write(`broken/${index}.case.yaml`, text);
      }
      ran = await run(space, ['broken', '--workers', '2'], LONG);
    }, LONG.timeout);

    test.each(BREAKS.map((row, index) => [...row, index]))(
      'with the fault "%s", the case %s is red',
      (_bug, _name, said, index) => {
        const { verdict, message, steps } = ran.results.cases.find(({ file }) => file === `broken/${index}.case.yaml`);
        const causes = steps.flatMap(({ cause = [] }) => cause);
        expect([verdict, [...causes, message].join('\n')]).toEqual(['failed', expect.stringMatching(said)]);
      },
    );

    test('each run of the shift deletes its own row and no other', () => {
      expect([ran.code, shop.shifts.map(({ job }) => job)]).toEqual([1, ['Night round']]);
    });
  });

  test('a recording with nothing to check is not ok', LONG, async () => {
    const plain = await it.record('plain', async () => {
      await it.open(`${shop.url}/plain`);
      await it.click('button "Nothing"');
    });
    expect(plain).toMatchObject({ ok: false, reason: expect.stringContaining('checks nothing') });
  });

  test('prove finds the write that nothing reads back, adds the check, and then finds no miss', LONG, async () => {
    const [weak] = textIn(space, 'cases/profile.case.yaml').split(/^ {2}- open: \/profile\n {4}newTab/m);
    space.write('weak.case.yaml', `# The bio.\n${weak}`);
    const first = await cli('prove', 'weak.case.yaml', '--write', '--reporter', 'html', '--out', 'proof');
    expect(textIn(space, 'proof/report.html')).toMatch(/1 of 1 failed[\s\S]*is swallowed.*reload.*>Missed<.*>Caught</s);
    expect(first.stdout).toMatch(/^Each case will run several times/);
    expect(first.stdout).toMatch(/missed +PUT \/api\/profile is swallowed.*\n.*add \{"reload":true\} and \{"expect"/);
    expect(first.stdout).toMatch(/caught +PUT \/api\/profile answers 500/);
    expect(first.stdout).not.toContain('collect');
    expect(first.code).toBe(1);
    expect(textIn(space, 'weak.case.yaml')).toMatch(
      /^# The bio.[\s\S]*\n {2}- reload: true\n {2}- expect: \{ target: \{ role: textbox, name: Bio \}, value: "\$\{vars.bio\}" \}\n$/,
    );
    const quick = textIn(space, 'weak.case.yaml').replace(/\n$/, '\n    timeoutMs: 1000\n');
    space.write('weak.case.yaml', quick);
    const second = await gateway.json('qe__prove_case', { path: 'weak.case.yaml' }, LONG);
    expect(second.faults.map(({ kind, outcome }) => `${kind} ${outcome}`)).toEqual([
      'swallowed caught',
      'changed caught',
      'missing caught',
      'failing caught',
    ]);
    expect(second.ok).toBe(true);
  });

  test('prove swallows no form that is only drawn again or gives a file', LONG, async () => {
    const clicks = ['Try', 'Save', 'Export'].map((name) => ({ click: { role: 'button', name } }));
    space.write('forms.case.json', { baseUrl: shop.url, steps: [{ open: '/office?do=form' }, ...clicks] });
    const { faults } = await gateway.json('qe__prove_case', { path: 'forms.case.json', budgetSeconds: 1 }, LONG);
    expect(faults.map(({ kind }) => kind)).toEqual(['swallowed', 'failing', 'failing', 'failing']);
  });

  test('prove puts no fault into a value where only other records have it', LONG, async () => {
    shop.chores.push({ id: 999, title: 'Iron shirts', state: 'Open', tag: 'laundry' });
    const steps = [
      { open: '/chores' },
      { fill: { label: 'Chore title' }, value: 'Fold socks ${unique}' },
      { press: 'Enter' },
      { fill: { label: 'Tag' }, value: 'laundry' },
      { press: 'Enter' },
      { click: { text: 'Delete' } },
      { open: '/chores' },
      { expect: { text: 'Iron shirts' } },
    ];
    space.write('others.case.json', { baseUrl: shop.url, steps });
    const { stdout } = await cli('prove', 'others.case.json', '--budget', '1');
    expect(stdout).toContain('DELETE /api/chores');
    expect(stdout).not.toContain('comes back');
  });

  test(
    'prove gives 2 for a case that fails unharmed, for one that passes only once, past its budget, and with no fault to try',
    LONG,
    async () => {
      const write = (name, steps) =>
        space.write(`${name}.case.json`, { baseUrl: shop.url, steps: [{ open: '/notes' }, ...steps] });
      const adding = [{ fill: { label: 'Note title' }, value: 'Only once' }, { press: 'Enter' }];
      write('red', [{ expect: { text: 'Never there' }, timeoutMs: 200 }]);
      write('once', [
        ...adding,
        { expect: { target: { text: 'Only once' }, count: 1 }, timeoutMs: 3000 },
        { sleep: 300 },
        { expect: { target: { text: 'Only once' }, count: 1 }, timeoutMs: 200 },
      ]);
      write('idle', [{ expect: { text: 'Notes' } }]);
      write('slow', [...adding, { sleep: 600 }]);
      for (const [name, said] of [
        ['red', 'does not pass unharmed'],
        ['once', 'not a second time'],
        ['idle', 'Nothing was proved'],
        ['slow', 'budget of time was used up'],
      ])
        expect(await cli('prove', `${name}.case.json`, '--budget', '1')).toMatchObject({
          code: 2,
          stdout: expect.stringContaining(said),
        });
    },
  );

  test(
    'run names the successor and changes nothing; repair replaces the targets and keeps the rest of the file',
    LONG,
    async () => {
      const before = impatient().replaceAll('\n', '\r\n');
      space.write('old.case.yaml', before);
      await withBug('renamed', async () => {
        const red = await run(space, ['old.case.yaml', '--reporter', 'html', '--no-step-pictures'], LONG);
        expect(textIn(space, 'out/report.html')).toMatch(/Proposed repair.*- \{.*Bio.*\n.*\+ \{.*About you/);
        expect([red.code, red.stdout]).toEqual([1, expect.stringContaining('It may have become textbox "About you"')]);
        const shown = await gateway.json('qe__repair_case', { path: 'old.case.yaml' }, LONG);
        expect(shown).toMatchObject({
          ok: true,
          written: false,
          diff: expect.stringContaining('+  - click: { role: button, name: Apply }'),
        });
        expect(textIn(space, 'old.case.yaml')).toBe(before);
        expect((await cli('repair', 'old.case.yaml', '--write')).code).toBe(0);
        expect((await run(space, ['old.case.yaml'], LONG)).code).toBe(0);
      });
      expect(textIn(space, 'old.case.yaml')).toBe(
        before
          .replaceAll('name: Bio', 'name: About you')
          .replace('name: Save', 'name: Apply')
          .replace('[ Save,', '[ Apply,'),
      );
    },
  );

  test('with Save removed, repair clicks nothing; with another message, it leaves the expectation', LONG, async () => {
    space.write('gone.case.yaml', impatient());
    expect(await withBug('removed', () => cli('repair', 'gone.case.yaml', '--write'))).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('Nothing could be repaired'),
    });
    expect([shop.published, textIn(space, 'gone.case.yaml')]).toEqual([0, impatient()]);

    const wrong = parse(impatient());
    wrong.steps.push({ expect: { target: { text: 'Saved it' } }, timeoutMs: 200 });
    space.write('wrong.case.json', wrong);
    const before = textIn(space, 'wrong.case.json');
    expect(await withBug('renamed', () => cli('repair', 'wrong.case.json', '--write'))).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('it still fails'),
    });
    expect(textIn(space, 'wrong.case.json')).toBe(before);
  });
});
