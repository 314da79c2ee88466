import { mkdirSync, writeFileSync } from 'node:fs';
import { test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { listOf } from '../../test/support/limits.ts';
import { workspace } from '../../test/support/workspace.ts';
import { snapshotOf } from '../../test/tv-diagnostics/support/snapshots.ts';
import { call, command, measured, writeFilled } from './measured.ts';

test('heap snapshot', () => {
  const space = workspace({ tv: { devices: [{ id: 'tv', platform: 'cdp', port: 1 }] } });
  const empty = snapshotOf([]);
  const before = space.write('empty.heapsnapshot', empty);
  const header = (count) => JSON.stringify({ ...empty.snapshot, node_count: count + 1 });
  const node = '3,0,12345678,16,0,0';
  return measured(LIMITS.heapSnapshot, /"name":"Tile","deltaCount":\d{9}/, (bytes) => {
    const after = writeFilled(space.path('big.heapsnapshot'), bytes, {
      head: (count) => `{"snapshot":${header(count)},"nodes":[`,
      unit: `${node},`,
      tail: `${node}],"edges":[],"strings":["Tile"]}`,
    });
    return call(space, 'tv__heap', { action: 'diff', before, after });
  });
});

test('XML report', () => {
  const space = workspace({});
  const unit = `<testcase name="passes"><system-out>${'A line of the log.\n'.repeat(100)}</system-out></testcase>`;
  const tail = '<testcase name="the last"><failure message="no"/></testcase></testsuite>';
  return measured(LIMITS.testReport, 'the last', (bytes) => {
    const reports = writeFilled(space.path('big.xml'), bytes, { head: '<testsuite name="all">', unit, tail });
    return call(space, 'qe__triage_flaky', { reports });
  });
});

test('JSON report', () => {
  const space = workspace({});
  const head = '{"reportFormat":"CTRF","results":{"tool":{"name":"any"},"summary":{},"tests":[';
  const unit = `{"name":"passes","status":"passed","duration":1,"stdout":["${'log '.repeat(100)}"]},`;
  const tail = '{"name":"the last","status":"failed","duration":1}]}}';
  return measured(LIMITS.jsonReport, 'the last', (bytes) =>
    call(space, 'qe__triage_flaky', { reports: writeFilled(space.path('big.json'), bytes, { head, unit, tail }) }),
  );
});

test('report files', () => {
  const space = workspace({});
  let written = 0;
  return measured(LIMITS.reportFiles, 'sometimes', (count) => {
    for (; written < count; written++) {
      const [run, failure] = [written % 200, written === 0 ? '<failure/>' : ''];
      if (written === run) mkdirSync(space.path(`runs/${run}`), { recursive: true });
      const name = written === run ? 'sometimes' : `test ${Math.floor(written / 200)}`;
      writeFileSync(
        space.path(`runs/${run}/${written}.xml`),
        `<testsuite><testcase name="${name}">${failure}</testcase></testsuite>`,
      );
    }
    return call(space, 'qe__triage_flaky', { reports: 'runs/*' });
  });
});

test("an assistant's config file", () => {
  const space = workspace();
  const unit = `${JSON.stringify({ display: 'An earlier prompt. '.repeat(10), pastedContents: {} })},\n`;
  return measured(LIMITS.assistantFile, /\.mcp\.json/, (bytes) => {
    writeFilled(space.path('.mcp.json'), bytes, { head: '{"history":[', unit, tail: '{}],"mcpServers":{}}' });
    return command(space, ['init', '--client', 'claude-code']);
  });
});

test('cases times repeats', () => {
  const space = workspace({});
  // A tool of our own: on a busy machine, each trip to another process waits for a core twice.
  const steps = [{ call: 'qe__status' }];
  return measured(LIMITS.caseRuns, `${LIMITS.caseRuns.max} passed`, (runs) => {
    // 100,001 is 11 times 9,091.
    const cases = runs % 10 === 0 ? 10 : 11;
    listOf(cases, (n) => space.write(`cases/${n}.case.json`, { steps }));
    return command(space, ['run', 'cases', '--repeat', String(runs / cases), '--reporter', 'json,junit,html']);
  });
});
