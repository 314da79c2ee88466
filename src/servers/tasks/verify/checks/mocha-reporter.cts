// Writes Mocha's JSON report to a file. Mocha's own reporter can do that only in recent versions.
const { writeFileSync }: typeof import('node:fs') = require('node:fs');

interface MochaTest {
  title: string;
  file?: string;
  duration?: number;
  fullTitle(): string;
  currentRetry?(): number;
}

interface MochaSuite {
  _bail?: boolean;
  suites?: MochaSuite[];
}

// Taken now, so that the code under test cannot change them.
const { stringify } = JSON;
const { QUALIEN_MCP_MOCHA_REPORT: report = '' } = process.env;

/** Older versions have no flag for this. */
function undoBail(suite: MochaSuite): void {
  suite._bail = false;
  suite.suites?.forEach(undoBail);
}

module.exports = function reporter(runner: NodeJS.EventEmitter): void {
  const lists = { passes: [] as object[], failures: [] as object[], pending: [] as object[] };
  for (const [event, list] of Object.entries({ pass: lists.passes, fail: lists.failures, pending: lists.pending })) {
    runner.on(event, (test: MochaTest, error?: Error) => {
      const { title, file, duration } = test;
      const err = error && { message: String(error.message ?? ''), stack: String(error.stack ?? '') };
      list.push({ title, file, duration, err, fullTitle: test.fullTitle(), currentRetry: test.currentRetry?.() });
    });
  }
  runner.once('suite', undoBail);
  runner.on('end', () => writeFileSync(report, stringify(lists)));
};
