// The flow "create-issue" of test/web/support/gitea-flows.ts, as a person writes it, with the checks that its recording gets.
import { randomUUID } from 'node:crypto';
import { expect, test } from '@playwright/test';

const { GITEA_TOKEN, GITEA_PASSWORD } = process.env;
const headers = { Authorization: `token ${GITEA_TOKEN}` };

test('creating an issue with a label', async ({ page, request }) => {
  const name = `tracker-${randomUUID()}`;
  const [title, body] = [`Crash on save ${name}`, `Steps: press save ${name}`];
  const send = async (button, path) => {
    const answer = page.waitForResponse((one) => one.request().method() === 'POST' && one.url().includes(path));
    await page.getByRole('button', { name: button, exact: true }).click();
    expect((await answer).status()).toBeLessThan(400);
  };
  const data = { name, auto_init: true, issue_labels: 'Default' };
  expect(await (await request.post('/api/v1/user/repos', { headers, data })).json()).toMatchObject({ name });
  try {
    await page.goto('/user/login');
    await expect(page.getByRole('heading', { name: 'Sign In' })).toBeVisible();
    await page.getByLabel('Username or Email Address').fill('tester');
    await page.getByLabel('Password', { exact: true }).fill(GITEA_PASSWORD);
    await send('Sign In', '/user/login');
    await expect(page).toHaveURL('/');
    await expect(page.getByText('tester', { exact: true }).filter({ visible: true }).first()).toBeVisible();
    await expect(page.locator('body')).toContainText(name, { useInnerText: true });
    await page.goto(`/tester/${name}/issues`);
    await expect(page.getByRole('link', { name, exact: true })).toBeVisible();
    await page.getByRole('link', { name: 'New Issue' }).click();
    await expect(page).toHaveURL(`/tester/${name}/issues/new`);
    await page.getByPlaceholder('Title').fill(title);
    await page.getByPlaceholder('Leave a comment').fill(body);
    await page.getByText('Labels', { exact: true }).filter({ visible: true }).last().click();
    await page.getByText('bug', { exact: true }).click();
    await page.getByPlaceholder('Title').click();
    await expect(page.getByText('Clear labels')).toBeHidden();
    await send('Create Issue', '/issues/new');
    await expect(page).toHaveURL(/\/issues\/\d+$/);
    await expect(page.getByRole('heading', { name: title })).toBeVisible();
    for (const text of [body, 'bug', 'Open', 'Owner'])
      await expect(page.getByText(text, { exact: true }).filter({ visible: true }).first()).toBeVisible();
  } finally {
    await expect(await request.delete(`/api/v1/repos/tester/${name}`, { headers })).toBeOK();
  }
});
