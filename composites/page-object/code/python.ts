// For Playwright's synchronous API, which pytest-playwright uses.
import type { Form, FormField, PageModel } from '../model.ts';
import { snakeCase } from '../names.ts';
import { chainCode, type Dialect, doubleQuoted, indent, lookupCode, memberCode } from './expression.ts';

const PYTHON: Dialect = {
  self: 'self',
  name: snakeCase,
  literal: doubleQuoted,
  options: (entries) => entries.map(([name, code]) => `${name}=${code === true ? 'True' : code}`).join(', '),
  contentFrame: '.content_frame',
};
const METHODS = { fill: 'fill', check: 'set_checked', select: 'select_option', upload: 'set_input_files' };

const block = (head: string, body: string[]): string[] => [`${head}:`, ...indent(body, '    ')];

function setField(field: FormField): string[] {
  const value = snakeCase(field.name);
  const ifGiven = (...body: string[]): string[] => block(`if ${value} is not None`, body);
  if (field.action === 'choose') {
    const choices = field.choices.map(({ label, target }) => `${doubleQuoted(label)}: ${memberCode(PYTHON, target)}`);
    return ifGiven(`{${choices.join(', ')}}[${value}].check()`);
  }
  const target = memberCode(PYTHON, field.target);
  if (field.action !== 'pick') return ifGiven(`${target}.${METHODS[field.action]}(${value})`);
  return ifGiven(`${target}.click()`, `self.page${chainCode(PYTHON, field.option, 'self.page', [value])}.click()`);
}

function formMethod({ name, fields, submit }: Form): string[] {
  const parameters = fields.map(
    (one) => `${snakeCase(one.name)}: ${one.action === 'check' ? 'bool' : 'str'} | None = None`,
  );
  return block(`def ${snakeCase(name)}(self, *, ${parameters.join(', ')}) -> None`, [
    ...fields.flatMap(setField),
    ...(submit ? [`${memberCode(PYTHON, submit)}.click()`] : []),
  ]);
}

export function pythonCode({ properties, forms, lookups }: PageModel, className: string, url: string): string {
  const methods = [
    block('def __init__(self, page: Page) -> None', [
      'self.page = page',
      ...properties.map((one) => `${memberCode(PYTHON, one)} = page${chainCode(PYTHON, one.chain, 'page')}`),
    ]),
    block(`def goto(self, url: str = ${doubleQuoted(url)}) -> None`, ['self.page.goto(url)']),
    ...forms.map(formMethod),
    ...lookups.map((lookup) => {
      const parameters = lookup.parameters.map((words) => `${snakeCase(words)}: str`).join(', ');
      return block(`def ${snakeCase(lookup.name)}(self, ${parameters}) -> Locator`, [
        `return ${lookupCode(PYTHON, lookup)}`,
      ]);
    }),
  ];
  return [
    'from __future__ import annotations',
    '',
    `from playwright.sync_api import ${lookups.length ? 'Locator, ' : ''}Page`,
    '',
    '',
    ...block(`class ${className}`, methods.flatMap((lines) => ['', ...lines]).slice(1)),
    '',
  ].join('\n');
}
