import assert from 'node:assert/strict';
import installChromium from '../../test/programs/chromium.mjs';
import { shop } from '../shop/server.mjs';

export default async function (stage) {
  await installChromium();
  const app = shop();
  let loads = 0;
  // Every third load of /busy meets a server that is not ready.
  const origin = await stage.serve((request, response) =>
    request.url === '/busy' && ++loads % 3 === 0 ? response.end('503 Service Unavailable') : app(request, response),
  );
  stage.write('qualien-mcp.config.json', '{}');
  await stage.startGateway();

  stage.step('Make a page object of the example shop');
  const { code } = JSON.parse(await stage.call('qe__page_object_from_url', { url: origin }, { isQuiet: true }));
  stage.show(code.slice(code.indexOf('  async placeOrder')));
  assert.match(code, /basketRemoveButton\(product: string\)/);

  stage.step('Repeat a case that fails now and then, and ask why');
  const steps = [
    { call: 'playwright__browser_navigate', arguments: { url: `${origin}/busy` } },
    { call: 'playwright__browser_snapshot', contains: 'Checkout' },
  ];
  const { tests } = JSON.parse(
    await stage.call('qe__triage_flaky', { case: { name: 'Checkout opens', steps }, repeat: 6 }),
  );
  assert.deepEqual([tests[0].class, tests[0].failed, tests[0].cause.kind], ['flaky', 2, 'network']);
}
