import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './support/workspace.ts';

const markdownIn = (folder) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(ROOT, folder, name));

const README = join(ROOT, 'README.md');
const PAGES = [join(ROOT, 'CONTRIBUTING.md'), ...markdownIn('docs')];

const proseOf = (page) => readFileSync(page, 'utf8').replace(/^```[\s\S]*?^```/gm, '');

function linksIn(page, text = proseOf(page)) {
  return [...text.replace(/`[^`\n]*`/g, '').matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(
    ([link, path, anchor]) => ({ link, target: path ? resolve(dirname(page), path) : page, anchor }),
  );
}

/** As GitHub makes them. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('every relative link leads to a file, and to a heading if it names one', () => {
  const links = [README, ...PAGES, ...markdownIn('examples')].flatMap((page) =>
    linksIn(page).map((link) => ({ ...link, page })),
  );
  const broken = links.filter(
    ({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(links.filter(({ anchor }) => anchor).length).toBeGreaterThan(0);
  expect(broken.map(({ page, link }) => `${relative(ROOT, page)}: ${link}`)).toEqual([]);
});

test('the README lists every page under "Docs"', () => {
  const [, list] = proseOf(README).split(/^## Docs$/m);
  const listed = linksIn(README, list).map(({ target }) => target);
  expect(PAGES.filter((page) => !listed.includes(page))).toEqual([]);
});
