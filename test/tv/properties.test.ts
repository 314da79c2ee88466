import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'acorn';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withReentrantLock } from '../../src/core/lock.ts';
import { sleep } from '../../src/core/waiting.ts';
import { keyCodes, keyOf } from '../../src/servers/tv/keys.ts';
import { textMatches } from '../../src/servers/tv/page/text-match.ts';
import { ROOT, workspace } from '../support/workspace.ts';

const seeded = { seed: 4 };

test('a number in a title matches only whole', () => {
  const title = fc.stringMatching(/^[A-Za-z]{1,8}$/);
  fc.assert(
    fc.property(title, fc.nat(130), fc.nat(130), (word, shown, wanted) => {
      expect(textMatches(`The ${word}\u00a0 ${shown}: new`, `${word.toUpperCase()} ${wanted}`)).toBe(shown === wanted);
      expect(textMatches(`${shown} ${word}`, `${wanted} ${word}`)).toBe(shown === wanted);
      expect(textMatches(`${word} ${shown}.5`, `${word} ${shown}`)).toBe(false);
      expect(textMatches(`${word} ${shown}`, word, true)).toBe(false);
    }),
    seeded,
  );
});

test('every key has the same code by its name in any case and by its number', () => {
  for (const platform of ['pc', 'tizen', 'webos', 'vidaa']) {
    for (const [name, code] of keyCodes({ platform })) {
      expect([name.toLowerCase(), code].map((given) => keyOf({ platform }, given).keyCode)).toEqual([code, code]);
    }
  }
  expect(keyCodes({ platform: 'pc' }).size).toBe(43);
});

test('the page code and the example app are ES5', () => {
  const folder = join(ROOT, 'dist', 'page');
  const files = [...readdirSync(folder).map((name) => join(folder, name)), join(ROOT, 'examples/tv-app/public/app.js')];
  expect(files.length).toBeGreaterThan(4);
  for (const file of files) expect(() => parse(readFileSync(file, 'utf8'), { ecmaVersion: 5 }), file).not.toThrow();
});

test("a holder's nested calls get the lock one at a time, and outsiders wait for all of them", async () => {
  const path = workspace().path('device');
  const log = [];
  const hold = (name, inside = async () => {}, wait = {}) =>
    withReentrantLock(path, { timeoutMs: 20_000, busy: 'busy', ...wait }, async () => {
      log.push(`+${name}`);
      await inside();
      await sleep(5);
      log.push(`-${name}`);
    });
  const calls = [
    hold('case', () => Promise.all([hold('a', () => hold('deep')), hold('b')])),
    hold('hasty', undefined, { timeoutMs: 1 }).catch(({ message }) => message),
    hold('other'),
  ];
  expect((await Promise.all(calls))[1]).toBe('busy');
  expect(log.join(' ')).toBe('+case +a +deep -deep -a +b -b -case +other -other');
});
