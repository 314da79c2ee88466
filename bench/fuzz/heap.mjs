// The streaming reader of heap snapshots, against JSON.parse of the whole file.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { closeSync, existsSync, openSync, readFileSync, writeFileSync } from 'node:fs';

const REAL = 'real.heapsnapshot';
const SMALL_FOR_EACH_REAL = 200;

function totalsOf(text) {
  const { snapshot, nodes } = JSON.parse(text);
  const fields = snapshot.meta.node_fields;
  const sizes = nodes.filter((_value, at) => at % fields.length === fields.indexOf('self_size'));
  return { totalNodes: sizes.length, totalSize: sizes.reduce((sum, size) => sum + size, 0) };
}

/** The same without the parts that no figure comes from, where the reader need not notice damage. */
function totalsOfNodes(text, sample) {
  const nodes = [...text.matchAll(/"nodes"[\0- ]*:[\0- ]*(\[[^\]]*\])/g)].map(([, list]) =>
    list.replace(/\b0+\B/g, ''),
  );
  return totalsOf(`{"snapshot":${JSON.stringify(JSON.parse(sample).snapshot)},"nodes":${nodes[0]}}`);
}

export function heap({ snapshotOf, Scanner, readSnapshot, FormatError, Census, summarize, Graph, findRetainers }) {
  if (!existsSync(REAL)) execFileSync(process.execPath, ['-e', `require('v8').writeHeapSnapshot('${REAL}')`]);
  const small = snapshotOf([
    { type: 'synthetic', edges: [['element', 1, 1]] },
    { name: 'Window', size: 120, edges: [['property', 'cache', 2]] },
    { name: 'Map', size: 64, edges: [['internal', 'table', 3]] },
    { name: 'Map', size: 4096, detached: true, edges: [['weak', 'owner', 1]] },
  ]);
  const read = (path, size, Kind, use) => {
    const file = openSync(path, 'r');
    try {
      const scanner = new Scanner(file, () => {});
      return use(readSnapshot(scanner, size, (header) => new Kind(header, scanner)).finish());
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
    } finally {
      closeSync(file);
    }
  };
  return {
    samples: [readFileSync(REAL, 'utf8'), ...Array(SMALL_FOR_EACH_REAL).fill(JSON.stringify(small))],
    words: [
      ...'[]{},:-09 ',
      '"nodes":[],',
      '"strings"',
      '4294967296',
      '9'.repeat(20),
      '1e9',
      '.5',
      'null',
      '\\u00',
      '{"toString":1}',
    ],
    check(text, { sample }) {
      const [path, size] = ['damaged.heapsnapshot', Buffer.byteLength(text)];
      writeFileSync(path, text);
      const held = read(path, size, Graph, (graph) => findRetainers(graph, 'Map', 5));
      const summary = read(path, size, Census, (classes) => summarize(classes, 5));
      if (text === sample) assert(summary && held, 'a sound snapshot was refused');
      if (!summary) return;
      const { totalNodes, totalSize } = summary;
      assert(Number.isSafeInteger(totalSize) && summary.topConstructors.every(({ bytes }) => bytes >= 0), 'no size');
      assert(
        (held?.groups ?? []).every(({ bytes }) => bytes <= totalSize),
        'a group is larger than the heap',
      );
      let expected;
      try {
        expected = totalsOf(text);
      } catch {
        expected = totalsOfNodes(text, sample);
      }
      assert.deepEqual({ totalNodes, totalSize }, expected);
    },
  };
}
