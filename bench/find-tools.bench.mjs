// How often `qe__find_tools` has a right tool among its first five, with Gitea's API beside the catalog's servers.
// The queries and their labels are model-written. Only the misses of the tuning set are shown: keep the others unseen.
import assert from 'node:assert/strict';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { importSource } from '../scripts/source.mjs';
import installServers from '../test/programs/catalog-servers.mjs';
import installChromium from '../test/programs/chromium.mjs';
import installGitea from '../test/programs/gitea.mjs';
import installPostgres from '../test/programs/postgres.mjs';
import { CLI, startClient } from './support/client.mjs';
import { median, scratchFolder } from './support/measure.mjs';

const TARGET = 0.95;
const NOWHERE = '127.0.0.1:1';
const queries = readFileSync(new URL('find-tools.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

const cwd = scratchFolder();
const write = (name, value) => writeFileSync(join(cwd, name), JSON.stringify(value));
const { startGitea } = await importSource('test/support/gitea.ts');
const gitea = await startGitea(installGitea(), installPostgres());
write('gitea.json', await (await fetch(`${gitea.url}/swagger.v1.json`)).json().finally(gitea.dispose));
installChromium();
symlinkSync(installServers(), join(cwd, 'node_modules'));
const clusters = [{ name: 'c', cluster: { server: `http://${NOWHERE}` } }];
write('kube.json', { clusters, contexts: [{ name: 'c', context: { cluster: 'c' } }], 'current-context': 'c' });
const ENV = {
  gitea: { API_BASE_URL: `http://${NOWHERE}`, OPENAPI_SPEC_PATH: 'gitea.json' },
  postgres: { DATABASE_URI: `postgres://${NOWHERE}/none` },
  mysql: { DATABASE_URI: `mysql://${NOWHERE}/none` },
  jira: {
    ATLASSIAN_SITE_NAME: `http://${NOWHERE}`,
    ATLASSIAN_USER_EMAIL: 'qe@example.test',
    ATLASSIAN_API_TOKEN: 'none',
  },
  docker: { DOCKER_HOST: `tcp://${NOWHERE}` },
  kubernetes: { KUBECONFIG: 'kube.json' },
  figma: { FIGMA_API_KEY: 'none' },
  ...{ 'chrome-devtools': {}, memory: {}, 'sequential-thinking': {}, tv: {}, tasks: {} },
};
const servers = Object.entries(ENV).map(([key, env]) => [key, { use: key === 'gitea' ? 'openapi' : key, env }]);
write('qualien-mcp.config.json', { servers: Object.fromEntries(servers) });

const client = await startClient([CLI], { cwd, env: { ...process.env, QUALIEN_MCP_HOME: join(cwd, 'home') } });
const find = async (query) => (await client.call('qe__find_tools', { query })).structuredContent;
try {
  for (const endsAt = Date.now() + 120_000; (await find('tool')).notSearched; ) {
    assert.ok(Date.now() < endsAt, (await find('tool')).notSearched);
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
  const { tools } = await client.request('tools/list', {});
  const { servers: states } = (await client.call('qe__status')).structuredContent;
  const offered = states.reduce((sum, server) => sum + server.tools, 0);
  console.log(
    `  ${states.length} servers offer ${offered} tools. Listed: ${tools.length}, in ${JSON.stringify(tools).length} bytes`,
  );
  // The name of a tool finds it first, so this shows a label that names none.
  for (const { tools: right } of queries) {
    const found = await Promise.all(right.map(async (name) => (await find(name)).tools[0]?.name === name));
    if (!found.includes(true)) console.log(`  No tool is called ${right.join(' or ')}.`);
  }
  for (const set of new Set(queries.map((one) => one.set))) {
    const [ranks, times] = [[], []];
    for (const { query, tools: right } of queries.filter((one) => one.set === set)) {
      const startedAt = performance.now();
      const names = (await find(query)).tools.map(({ name }) => name);
      times.push(performance.now() - startedAt);
      ranks.push(names.findIndex((name) => right.includes(name)));
      if (set === 'tuning' && ranks.at(-1) < 0) console.log(`  Missed "${query}": ${names.join(', ')}`);
    }
    const [first, inFive] = [ranks.filter((rank) => rank === 0), ranks.filter((rank) => rank >= 0)];
    const mark =
      set === 'tuning' || inFive.length >= TARGET * ranks.length ? '' : `, MISSED the target of ${TARGET * 100}%`;
    console.log(
      `  ${set}: ${inFive.length} of ${ranks.length} among the first five, ${first.length} first, ${median(times).toFixed(1)} ms a search${mark}`,
    );
  }
} finally {
  await client.close();
}
