import fc from 'fast-check';
import { expect, test } from 'vitest';
import { json } from '../../src/cli/init/json-format.ts';
import { toml } from '../../src/cli/init/toml-format.ts';

const SETTINGS = { seed: 6, numRuns: 500 };
const names = fc.uniqueArray(fc.constantFrom('a', 'b', 'c.d', 'e f', 'é'));
const word = fc.string({ unit: 'grapheme' });
const lineEnd = fc.constantFrom('\n', '\r\n');
const remarksIn = (text) => text.match(/remark/g)?.length ?? 0;

/** Adds a server, changes it, then removes each of the others. */
function edit(format, original, keys, command) {
  let text = format.set(original, ['servers', 'new'], { command: 'old', args: [command] });
  text = format.set(text, ['servers', 'new', 'command'], command);
  text = format.set(text, ['servers', 'new', 'env', 'KEY'], command);
  const left = {
    ...Object.fromEntries(keys.map((key) => [key, { n: 1 }])),
    new: { command, args: [command], env: { KEY: command } },
  };
  for (const key of [undefined, ...keys]) {
    if (key !== undefined) text = format.remove(text, ['servers', key]);
    delete left[key];
    expect(format.read(text, 'file')).toEqual({ top: 1, servers: left });
    expect(remarksIn(text)).toBe(remarksIn(original));
  }
  return text;
}

test('a JSON edit changes only its member, keeps every comment, and keeps plain JSON plain', () => {
  const gaps = fc.array(
    fc.constantFrom('', ' ', '\n  ', '\n\t', ' // remark, }\n', '/* remark\n, */', '/* remark */ '),
    { minLength: 1 },
  );
  const property = fc.property(
    names,
    gaps,
    fc.boolean(),
    lineEnd,
    word,
    (keys, spaces, hasTrailingComma, end, command) => {
      let turn = 0;
      const gap = () => spaces[turn++ % spaces.length];
      const members = keys.map((key) => `${gap()}"${key}": {"n": 1}${gap()}`).join(',');
      const tail = hasTrailingComma && keys.length > 0 ? ',' : '';
      const original = `{${gap()}"servers":${gap()}{${members}${tail}${gap()}},${gap()}"top": 1}`.replaceAll('\n', end);
      const text = edit(json, original, keys, command);
      if (!tail && remarksIn(original) === 0) expect(JSON.parse(text).top).toBe(1);
    },
  );
  fc.assert(property, SETTINGS);
});

test('a TOML edit changes only its member and keeps every comment, however the tables are written', () => {
  const layouts = [
    (keys) => keys.map((key) => `# remark\n[servers."${key}"]\nn = 1 # remark\n`).join('\n'),
    (keys) => keys.map((key) => `[servers."${key}"] # remark\n# remark\nn = 1\n`).join(''),
    (keys) => `[servers]\n${keys.map((key) => `"${key}" = { n = 1 } # remark\n`).join('')}`,
    (keys) => keys.map((key) => `servers."${key}".n = 1\n# remark\n`).join(''),
    (keys) => `servers = { ${keys.map((key) => `"${key}" = { n = 1 }`).join(', ')} } # remark`,
  ];
  const property = fc.property(names, fc.constantFrom(...layouts), lineEnd, word, (keys, layout, end, command) => {
    edit(toml, `top = 1 # remark\n${layout(keys)}`.replaceAll('\n', end), keys, command);
  });
  fc.assert(property, SETTINGS);
});
