// The rules behind recording, proving and repairing, on generated input.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CaseFiles } from '../../src/cases/editing.ts';
import { tampered } from '../../src/cases/proving/tamper.ts';
import { Links } from '../../src/cases/recording/links.ts';
import { outcomeOf } from '../../src/cases/recording/outcome.ts';
import { OwnValues } from '../../src/cases/recording/own-values.ts';
import { readCase } from '../../src/cases/source.ts';
import { caseJson, caseMarkdown, caseYaml } from '../../src/cases/writing.ts';
import { holdsWords } from '../../src/core/words.ts';
import { newIdsIn } from '../../src/servers/web/recording/addresses.ts';
import { carriedBy } from '../../src/servers/web/recording/boxes.ts';
import { workspace } from '../support/workspace.ts';

const seeded = { seed: 17, numRuns: 150 };
const phrase = fc
  .array(fc.constantFrom('Order', 'saved', 'Draft', 'of', 'mugs', 'Closed', 'Total'), { minLength: 1, maxLength: 3 })
  .map((words) => words.join(' '));
const passing = fc.oneof(
  fc.uuid(),
  fc.date({ noInvalidDate: true, min: new Date(0), max: new Date(4e12) }).map((date) => date.toISOString()),
  fc.nat(59).map((count) => `${count} minutes ago`),
  fc.nat(999).map((count) => `(${count})`),
  fc.constant('just now'),
);

test('every finding is true of the screen, and none holds a time, a count or an id', () => {
  const block = fc.record({
    text: fc.tuple(phrase, fc.option(passing)).map((parts) => parts.filter(Boolean).join(' ')),
    place: fc.array(fc.nat(2), { minLength: 1, maxLength: 4 }).map((steps) => steps.join('/')),
    kind: fc.constantFrom('text', 'notice', 'badge', 'button', 'link'),
    ...{ isWhole: fc.boolean(), isHeading: fc.boolean(), isInDialog: fc.boolean() },
  });
  const screen = fc
    .array(block, { maxLength: 12 })
    .map((blocks) => ({ blocks, text: blocks.map(({ text }) => text).join(' | ') }));
  const flags = fc.record({
    hasLeft: fc.boolean(),
    hasWritten: fc.boolean(),
    removes: fc.boolean(),
    isOpener: fc.boolean(),
  });
  let found = 0;
  const holds = (before, after, rest) => {
    const findings = outcomeOf({
      before,
      soon: after,
      after,
      place: '0/1',
      values: [],
      unchecked: [],
      restless: new Set(),
      ...rest,
    });
    found += findings.length;
    for (const { text, isGone = false } of findings) {
      expect(holdsWords(after.text, text)).toBe(!isGone);
      expect(text).not.toMatch(/\d|ago|now/);
    }
  };
  fc.assert(fc.property(screen, screen, flags, holds), seeded);
  expect(found).toBeGreaterThan(100);
});

test.each([
  ['its number, not its author', { user: { id: 1 }, id: 7, number: 1 }, '/issues/1', '/issues/${issue.json.number}'],
  ['the number that its own address has', { id: 3, number: 1, url: 'http://app/issues/1' }, '/issues/3', '/issues/3'],
  [
    'its own address, where two numbers agree',
    { id: 1, number: 1, url: 'http://app/issues/1' },
    '/issues/1/edit',
    '${issue.json.url}/edit',
  ],
  ['nothing, where nothing tells them apart', { id: 1, number: 1 }, '/issues/1', '/issues/1'],
  ['nothing of another kind', { id: 1 }, '/labels/1', '/labels/1'],
  ['the author by his kind', { id: 7, user: { id: 1 } }, '/users/1', '/users/${issue.json.user.id}'],
  [
    'the column that a query names',
    { id: 1, number: 1 },
    'select 1 from issue where id = 1',
    'select 1 from issue where id = ${issue.json.id}',
  ],
  ['no part of a longer number', { id: 12345678 }, '/x/123456789', '/x/123456789'],
])('a later step refers to %s', (_what, json, text, written) => {
  const links = new Links();
  links.learn({}, '/issues', {}, { json });
  expect(links.apply('', { text })).toEqual({ text: written });
});

const blockOf = (text, place, more) => ({ text, place, kind: 'text', isWhole: true, ...more });
const headingOf = (text, level) => blockOf(text, `0/${level}`, { isHeading: true, level });

// biome-ignore format: one row a line
test.each([
  ["the page's heading, and not the site's", [headingOf('Tracker', 1)], [headingOf('Tracker', 1), headingOf('New issue', 2)], { hasLeft: true }, ['New issue']],
  ['no heading of which only the count has changed', [headingOf('Watchers (1)', 2)], [headingOf('Watchers (2)', 2)], { hasWritten: true }, []],
  ['a badge with the name of the box', [blockOf('Private', '1')], [blockOf('Private', '2', { kind: 'badge' }), blockOf('Status:', '3', { kind: 'badge' })], { hasLeft: true, hasWritten: true, isOwnRecord: true }, ['Private']],
  ["no link that follows a heading's words", [blockOf('Default', '1')], [headingOf('Default', 2), { ...headingOf('Send feedback', 2), kind: 'link' }], { hasLeft: true }, ['Default']],
  ["a form's title, and not its help", [], ['New model', 'You can rename it later'].map((text, at) => blockOf(text, `${at}`, { isInDialog: true })), { isOpener: true, opensForm: true }, ['New model']],
  ["the status of the tester's record, though it is marked up as a notice", [], [blockOf('Status', '1'), blockOf('Queued', '2', { kind: 'notice' })], { hasLeft: true, isOwnRecord: true }, ['Queued']],
  ["no state of another's row that has the same choice", [], [blockOf('High', '1/0'), blockOf('Feedback', '1/1', { kind: 'badge' })], { hasLeft: true, hasWritten: true, values: ['High'], common: ['High'] }, []],
  ['an amount as the app spells it', [], [blockOf('80', '1'), blockOf('80%', '2')], { hasLeft: true, hasWritten: true, values: ['80 %'], unchecked: ['80 %'] }, ['80%']],
])('an action is followed by %s', (_what, old, now, gesture, texts) => {
  const [before, after] = [old, now].map((blocks) => ({ blocks, text: blocks.map(({ text }) => text).join(' '), title: 'New issue - Tracker' }));
  const findings = outcomeOf({ before, soon: after, after, values: [], unchecked: [], restless: new Set(), ...gesture });
  expect(findings.map(({ text }) => text)).toEqual(texts);
});

// biome-ignore format: one row a line
test.each([
  ['x-www-form-urlencoded', 'a=1&mail%5Bweekly%5D=on', true, { bodyContains: 'mail%5Bweekly%5D=on' }],
  ['x-www-form-urlencoded', 'a=1&mail%5Bweekly%5D=0', false, { bodyContains: 'mail%5Bweekly%5D=on', absent: true }],
  ['x-www-form-urlencoded', 'a=1', true, undefined],
  ['multipart/form-data', 'name="mail[weekly]"\r\n\r\non\r\n', true, { bodyContains: 'name="mail[weekly]"\r\n\r\non\r\n' }],
  ['json', '{"admin":false,"weeklyMail": false}', false, { bodyContains: '"weeklyMail": false' }],
  ['json', '{"admin":true}', true, undefined],
])('a box is looked for in a body of %s: %s', (type, body, checked, carried) => {
  const request = { postData: Buffer.from(body), headers: [{ name: 'Content-Type', value: type }] };
  expect(carriedBy(request, { name: 'Send news', attributes: { name: 'mail[weekly]' } }, checked, false)).toEqual(carried);
});

test('a count in an address is not taken for the id that it equals', () => {
  const ids = newIdsIn(
    'http://app/issues/8?issue_count=8&next_issue_id=7&note=3',
    'http://app/issues/8',
    new OwnValues(),
  );
  expect(ids.map(({ about, id }) => `${about} ${id}`)).toEqual(['note 3']);
});

test('a tampered page shows the value nowhere, and keeps its links and its length', () => {
  const value = fc.stringMatching(/^[A-Z][a-z]{3,8}( [a-zé&<"']{1,6}[a-z]){0,2}$/);
  const holds = (text) => {
    const html = text.replace(/[&<"']/g, (mark) => ({ '&': '&amp;', '<': '&lt;', '"': '&quot;', "'": '&#39;' })[mark]);
    const link = `<a href="/by/${html}" class="${html}">`;
    const page = `${link}${html}</a><input value="${html}"><script>go(${JSON.stringify(text)})</script>`;
    const changed = tampered(page, text, 'changed', true);
    expect([changed.length, changed.startsWith(link)]).toEqual([page.length, true]);
    expect(changed.slice(link.length)).not.toContain(html);
    expect(JSON.parse(tampered(JSON.stringify({ [text]: text }), text, 'missing', false))).toEqual({ [text]: '' });
  };
  fc.assert(fc.property(value, holds), seeded);
});

test('a file that is edited holds the change and nothing else, in every form', () => {
  const space = workspace();
  const target = fc
    .oneof(
      fc.record({ role: fc.constant('button'), name: fc.string({ minLength: 1 }) }),
      fc.record({ css: fc.string({ minLength: 1 }) }),
    )
    .map((one) => ({ ...one }));
  const blocks = ({ steps }) =>
    `steps:\n${steps
      .map(
        ({ click }) =>
          `- click:\n${Object.entries(click)
            .map(([name, value]) => `    ${name}: ${JSON.stringify(value)} # why\n`)
            .join('')}`,
      )
      .join('')}`;
  const forms = [
    ['a.case.yaml', caseYaml],
    ['b.case.yaml', blocks],
    ['c.case.json', (testCase) => `// why\n${caseJson(testCase)}`],
    ['d.md', (testCase) => `<!-- why -->\n\n${caseMarkdown(testCase, ['why'])}`],
  ];
  const holds = (targets, to, [name, write], lineEnd, pick) => {
    const steps = targets.map((click) => ({ click }));
    const text = write({ steps }).replaceAll('\n', lineEnd);
    space.write(name, text);
    const at = pick % steps.length;
    const placed = { source: readCase(space.path(name), name), path: ['steps', at] };
    const files = new CaseFiles();
    files.replace(placed, ['click'], to);
    files.addAfter(placed, [{ reload: true }, { expect: { text: '${vars.a}: b' } }]);
    files.write();
    steps.splice(at, 1, { click: to }, { reload: true }, { expect: { text: '${vars.a}: b' } });
    expect(readCase(space.path(name), name).case.steps).toEqual(steps);
    const edited = readFileSync(space.path(name), 'utf8');
    expect(edited.split('why').length).toBe(text.split('why').length);
    expect(edited.replaceAll(lineEnd, '')).not.toMatch(/[\r\n]/);
  };
  const targets = fc.array(target, { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(targets, target, fc.constantFrom(...forms), fc.constantFrom('\n', '\r\n'), fc.nat(), holds),
    seeded,
  );
});
