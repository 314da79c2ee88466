// Against a real OpenID provider, in a real Chromium.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { agreeable } from '../support/assistant.ts';
import { connect } from '../support/clients.ts';
import { gitHubStandIn, openIdProvider, protectedServer, startLogin } from '../support/login-servers.ts';
import { describeWith, program } from '../support/programs.ts';
import { CLI, workspace } from '../support/workspace.ts';

const env = { QUALIEN_MCP_KEYCHAIN: 'off' };

describeWith(['chromium', 'oidc-provider'], 'login in a browser', () => {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: program('chromium') });
  });
  afterAll(() => browser?.close());

  async function visit(space, address) {
    const page = await browser.newPage();
    space.onDispose(() => page.close());
    await page.route(
      (url) => url.hostname !== '127.0.0.1',
      (route) => route.abort(),
    );
    await page.goto(address);
    return page;
  }

  async function consent(space, login, choice = 'Continue') {
    const page = await visit(space, login.address);
    await page.fill('[name=login]', 'tester');
    await page.fill('[name=password]', 'any');
    await page.click('button');
    await page.waitForSelector('[value=consent]', { state: 'attached' });
    await page.getByText(choice).click();
    await page.waitForURL(/\/callback/);
    return { page: await page.innerText('body'), ...(await login.ended) };
  }

  async function setUp(options, kind) {
    const space = workspace();
    const provider = await openIdProvider(space, options);
    const remote = await protectedServer(space, provider, kind);
    space.configure({ work: { url: remote.url, oauth: true } });
    return { space, provider, remote };
  }

  test('a running gateway waits for the login, gets the tools by itself, and loses them at logout', async () => {
    const { space, provider, remote } = await setUp({}, 'modern');
    const assistant = agreeable();
    const gateway = await connect(space, assistant);
    expect(await gateway.names()).not.toContain('work__echo');
    expect(await gateway.server('work')).toMatchObject({
      state: 'needs-login',
      problem: expect.stringMatching(/waiting for a login/),
    });
    expect((await gateway.failure('work__echo')).endsWith(`node ${CLI} login work`)).toBe(true);
    expect(remote.requests).toEqual([]);

    const opened = space.path('opened.txt');
    const BROWSER = `${process.execPath} ${space.write('browser.cjs', `require('fs').writeFileSync(${JSON.stringify(opened)}, process.argv[2])`)}`;
    const login = await startLogin(space, 'work', { args: [], env: { ...env, BROWSER } });
    expect(Object.fromEntries(new URL(login.address).searchParams)).toMatchObject({
      redirect_uri: 'http://127.0.0.1:41999/callback',
      code_challenge_method: 'S256',
      resource: remote.url,
    });
    await expect.poll(() => readFileSync(opened, 'utf8')).toBe(login.address);
    const second = await space.cli(['login', 'work']);
    expect(second).toMatchObject({ code: 1, stderr: expect.stringMatching(/port 41999 is in use.*--port/) });
    const { page, code, output } = await consent(space, login);
    expect([page.trim(), code]).toEqual(['You are logged in. You can close this tab.', 0]);

    await expect.poll(() => assistant.heard('tools/list_changed').length).toBe(1);
    expect(await gateway.json('work__echo', { word: 'in' })).toEqual({ word: 'in' });
    expect((await space.cli(['doctor'])).stdout).toMatch(/ok +work: logged in; the token is in .*credentials\.json/);
    const [{ access_token, refresh_token }] = provider.issued;
    const file = join(space.home, 'credentials.json');
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(readFileSync(file, 'utf8')).toContain(refresh_token);
    expect(output + gateway.stderr()).not.toContain(access_token);

    expect(await space.cli(['logout', 'work'])).toEqual({ code: 0, stdout: 'Logged out of "work".\n', stderr: '' });
    expect(readFileSync(file, 'utf8')).not.toContain(refresh_token);
    expect(await provider.provider.RefreshToken.find(refresh_token)).toBeUndefined();
    await expect.poll(gateway.names).not.toContain('work__echo');
    expect(await space.cli(['doctor'])).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/FAIL +work: .*login work\n/),
    });
  });

  test('five gateways share one rotating refresh token through its expiry, and a refused consent loses nothing', async () => {
    const { space, provider } = await setUp({ tokenSeconds: 3 });
    expect((await consent(space, await startLogin(space, 'work', { env }))).code).toBe(0);
    const refused = await consent(space, await startLogin(space, 'work', { env }), 'Cancel');
    expect(refused).toMatchObject({ code: 1, page: expect.stringMatching(/consent was refused/) });
    expect(refused.output).toMatch(/nothing was changed.*consent was refused/);

    const gateways = await Promise.all([1, 2, 3, 4, 5].map(() => connect(space)));
    const callAll = () =>
      Promise.all([...gateways, ...gateways].map((gateway) => gateway.json('work__echo', { word: 'x' })));
    await callAll();
    const goal = provider.issued.length + 2;
    await expect
      .poll(async () => (await callAll().catch((error) => provider.errors.push(error))) && provider.issued.length)
      .toBeGreaterThanOrEqual(goal);
    expect(await callAll()).toHaveLength(10);
    expect(provider.errors).toEqual([]);
    expect(new Set(provider.issued.map((tokens) => tokens.refresh_token)).size).toBe(provider.issued.length);
  });

  test('github logs in by the device flow, through an outage, with only the scopes of the catalog', async () => {
    const space = workspace();
    const github = await gitHubStandIn(space);
    space.configure({ github: { url: (await protectedServer(space, github)).url, clientId: 'app' } });
    const mishaps = [(request) => request.socket.destroy(), () => (github.outage = {}), () => delete github.outage];
    github.beforeToken = (request) => mishaps.shift()?.(request);
    const login = await startLogin(space, 'github', { env });
    const [, code] = await login.printed(/Enter the code: (\S+)\n/);
    await expect.poll(() => github.polls).toBeGreaterThan(0);
    const page = await visit(space, login.address);
    await page.fill('input', code);
    await page.click('button');
    expect((await login.ended).code).toBe(0);
    expect(github.asked).toMatchObject([{ scope: 'repo read:org' }]);
    github.valid.clear();
    expect((await space.cli(['call', 'github__echo', '{"word":"hub"}'])).stdout).toBe('{"word":"hub"}\n');
  });
});
