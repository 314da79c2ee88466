// The shortest way through the product with a real browser. It is the browser's part of `npm run test:quick`.
import { expect, test } from 'vitest';
import { connect } from './support/clients.ts';
import { describeWith } from './support/programs.ts';
import { serveHttp } from './support/web.ts';
import { workspace } from './support/workspace.ts';

describeWith(['chromium'], 'with no config', () => {
  test('an exploration becomes a case that passes, and fails once the app breaks', { timeout: 240_000 }, async () => {
    const space = workspace().withDesktopBrowser();
    let heading = 'Basket paid';
    const url = await serveHttp(space, (_request, response) =>
      response.setHeader('content-type', 'text/html').end(`<h1>${heading}</h1>`),
    );
    const gateway = await connect(space);
    const path = 'paid.case.yaml';
    await gateway.json('qe__record_case', { action: 'start' });
    await gateway.text('playwright__browser_navigate', { url });
    await gateway.text('playwright__browser_wait_for', { text: heading });
    await gateway.json('qe__record_case', { action: 'stop' });
    await gateway.json('qe__record_case', { action: 'write', path });
    expect(await gateway.json('qe__replay_case', { path })).toMatchObject({ verdict: 'passed' });
    heading = 'Payment failed';
    expect((await space.cli(['run', path])).code).toBe(1);
  });
});
