import assert from 'node:assert/strict';
import installChromium from '../../test/programs/chromium.mjs';

const PAGE = `<!doctype html><title>Checkout</title><link rel="icon" href="data:,"><h1>Your basket</h1>
<button onclick="this.outerHTML = '<p>Paid: order 42</p>'">Pay</button>`;

export default async function (stage) {
  await installChromium();
  stage.write('tests/plan.md', 'Paying for a basket shows the order number.\n');
  stage.write('../secret.txt', 'not for the assistant\n');
  const origin = await stage.serve((_request, response) => response.setHeader('content-type', 'text/html').end(PAGE));

  stage.step('Start the gateway in a project with no config');
  const names = await stage.startGateway();
  const byServer = (key) => `${names.filter((name) => name.startsWith(`${key}__`)).length} ${key}__*`;
  stage.show(`Tools: ${['playwright', 'filesystem', 'qe'].map(byServer).join(', ')}`);

  stage.step('Open a local page in a real Chromium, and pay');
  await stage.call('playwright__browser_navigate', { url: origin });
  await stage.call('playwright__browser_click', { element: 'Pay button', target: 'button' });
  assert.match(await stage.call('playwright__browser_snapshot', {}), /Paid: order 42/);

  stage.step('Read a file of the project');
  assert.match(await stage.call('filesystem__read_text_file', { path: 'tests/plan.md' }), /order number/);

  stage.step('The guards refuse a path outside the project, and a change to their own config');
  assert.match(
    await stage.call('filesystem__read_text_file', { path: '../secret.txt' }, { isError: true }),
    /roots guard/,
  );
  const edit = { path: 'qualien-mcp.config.json', content: '{}' };
  assert.match(await stage.call('filesystem__write_file', edit, { isError: true }), /own files guard/);
}
