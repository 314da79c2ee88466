import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { expect, test } from 'vitest';
import { describeWith } from '../support/programs.ts';
import { ROOT } from '../support/workspace.ts';
import { ownRig } from '../tv/support/rig.ts';
import { rigOnStandIn } from './support/inspector.ts';

const sample = (name) =>
  JSON.parse(readFileSync(join(ROOT, 'test', 'data', 'tv', 'profiles', `${name}.cpuprofile`), 'utf8'));

/** A rig whose `record(profile)` gives the answer to a stop at which the engine returns that profile. */
async function replaying() {
  let profile;
  const rig = await rigOnStandIn({ 'Profiler.start': () => {}, 'Profiler.stop': () => ({ profile }) });
  const record = async (given, args = {}) => {
    profile = given;
    await rig.tv('profile', { action: 'start' });
    return rig.tv('profile', { action: 'stop', ...args });
  };
  return { rig, record };
}

const old = (id, functionName, lineNumber, hitCount, ...children) => {
  const url = lineNumber ? 'http://app/app.js' : '';
  return { id, functionName, scriptId: '7', url, lineNumber, columnNumber: lineNumber && 5, hitCount, children };
};
const CHROME_38 = {
  head: old(
    1,
    '(root)',
    0,
    0,
    old(2, '(idle)', 0, 2),
    old(3, 'walk', 10, 1, old(4, 'walk', 10, 4, old(5, 'sqrt', 0, 3))),
  ),
  startTime: 100,
  endTime: 100.04,
  samples: [2, 2, 3, 4, 4, 4, 4, 5, 5, 5],
};

test('every dialect gives the same summary, and a file in the format of today', async () => {
  const { record } = await replaying();
  const timestamps = CHROME_38.samples.map((_id, index) => 100e6 + 4000 * index);
  for (const profile of [{ ...CHROME_38, timestamps }, CHROME_38, { ...CHROME_38, samples: undefined }]) {
    const { path, summary, metrics, frames, warning } = await record(profile, { path: 'run.cpuprofile' });
    expect(summary).toMatchObject({
      durationMs: 40,
      sampleIntervalUs: 4000,
      topFunctions: [
        { name: 'walk', line: 10, column: 5, selfMs: 20, totalMs: 32, selfPercent: 50 },
        { name: 'sqrt', calledFrom: 'walk', selfMs: 12 },
      ],
      topFiles: [{ url: 'http://app/app.js', selfMs: 20, totalMs: 32 }, { selfMs: 12 }],
      special: { '(idle)': { selfMs: 8 } },
    });
    expect([metrics, frames]).toEqual([null, null]);
    expect(warning).toMatch(/no frame rate.*no metrics/);
    const saved = JSON.parse(readFileSync(path, 'utf8'));
    expect(saved).toMatchObject({ startTime: 100_000_000, endTime: 100_040_000 });
    expect(saved.nodes[0].children).toEqual([2, 3]);
    expect(saved.nodes[2].callFrame).toMatchObject({ functionName: 'walk', lineNumber: 9, columnNumber: 4 });
    expect(saved.timeDeltas).toHaveLength(saved.samples.length);
  }
  const { timeDeltas: timestampDeltas, ...node6 } = sample('chromium56');
  for (const profile of [
    sample('chromium56'),
    sample('chromium69'),
    sample('chromium156'),
    { ...node6, timestampDeltas },
  ]) {
    const [hot] = (await record(profile)).summary.topFunctions;
    expect(hot).toMatchObject({ name: 'hot', line: 3, column: 13 });
    expect(hot.selfPercent).toBeGreaterThan(70);
  }
});

test('a bad map or path never costs the profile', async () => {
  const { rig, record } = await replaying();
  const otherBuild = JSON.stringify({
    version: 3,
    sources: ['other.js'],
    names: ['wrong'],
    mappings: `${';'.repeat(9)}CAAAA`,
  });
  for (const [sourceMap, cause] of [
    ['none.map', /does not exist/],
    [rig.space.write('page.map', '<html>'), /not JSON/],
    [rig.space.write('empty.map', '{}'), /was not used/],
    [rig.space.write('app.js.map', otherBuild), /does not fit/],
  ]) {
    const { summary, warning } = await record(CHROME_38, { sourceMap });
    expect(warning).toMatch(cause);
    expect(summary.topFunctions[0]).toMatchObject({ name: 'walk', url: 'http://app/app.js' });
  }
  expect(await rig.failure('profile', { action: 'stop' })).toMatch(/Start one first/);
  await rig.tv('profile', { action: 'start' });
  expect(await rig.failure('profile', { action: 'start' })).toMatch(/already/);
  expect(await rig.failure('profile', { action: 'stop', path: 'page.map' })).toMatch(/not overwritten/);
  const { path, warning } = await rig.tv('profile', { action: 'stop', path: 'page.map/run.cpuprofile' });
  expect(warning).toMatch(/cannot be written/);
  expect(JSON.parse(readFileSync(path, 'utf8')).nodes).toHaveLength(5);
});

describeWith(['chromium'], 'source maps', () => {
  test('name each kind of function, and give an anonymous one no name of its neighbours', async () => {
    const burn = (name) =>
      `{ for (const end = Date.now() + ${name}; Date.now() < end; ) for (let i = 0; i < 1e5; i++) total += i; }`;
    const source = `(() => { let total = 0;
      function declaredFunction(span) ${burn('span')}
      const assignedFunction = function (span) ${burn('span')};
      const arrowFunction = (span) => ${burn('span')};
      const asyncArrow = async (span) => ${burn('span')};
      class Rail { drawMethod(span) ${burn('span')} }
      const all = [declaredFunction, assignedFunction, arrowFunction, asyncArrow, new Rail().drawMethod, (span) => ${burn('span')}];
      window.run = () => all.forEach((one) => one(100)); })();`;
    const { code, map } = transformSync(source, {
      minify: true,
      sourcemap: true,
      sourcefile: 'rail.js',
      sourcesContent: false,
    });
    const rig = await ownRig();
    rig.pages.set('/main.3f9a.js', `${code}//# sourceMappingURL=bundle.map`);
    await rig.start([rig.pc()]);
    await rig.openHtml('<script src="/main.3f9a.js"></script><script>function go() { run(); }</script>');
    await rig.tv('profile', { action: 'start', samplingIntervalUs: 500 });
    await rig.value('go()');
    const { summary, warning } = await rig.tv('profile', {
      action: 'stop',
      sourceMap: rig.space.write('bundle.map', `\uFEFF${map}`),
    });
    expect(warning ?? '').not.toMatch(/source map/);
    const named = summary.topFunctions.filter(({ url, line }) => url === 'rail.js' && line < 8);
    expect(named.sort((one, other) => one.line - other.line).map(({ name }) => name)).toEqual([
      ...['declaredFunction', 'assignedFunction', 'arrowFunction', 'asyncArrow', 'drawMethod'],
      // V8 may call it after the minified array.
      expect.stringMatching(/^(\(anonymous\)|\w)$/),
    ]);

    const next = transformSync(source.replace('let total = 0', 'let total = 100'), { minify: true, sourcemap: true });
    await rig.tv('profile', { action: 'start' });
    await rig.value('go()');
    const stale = await rig.tv('profile', { action: 'stop', sourceMap: rig.space.write('bundle.map', next.map) });
    expect(stale.warning).toMatch(/does not fit/);
  });
});
