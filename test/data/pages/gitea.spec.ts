// Run by Playwright's own test runner, against page objects that were generated before the data changed.
import { expect, type Page, test } from '@playwright/test';
import { Home } from './Home';
import { Issues } from './Issues';
import { NewIssue } from './NewIssue';
import { Settings } from './Settings';

let page: Page;
test.beforeAll(async ({ browser }) => {
  page = await browser.newPage();
});

/** Opens the page, where each locator must find its one element. A list has several. */
async function opened<Made extends { goto(): Promise<void> }>(made: Made): Promise<Made> {
  await made.goto();
  const single = Object.entries(made).filter(([name]) => name !== 'page' && !/(items|rows)$/i.test(name));
  const counted = async ([name, locator]: [string, any]) => ((await locator.count()) === 1 ? [] : [name]);
  await expect.poll(async () => (await Promise.all(single.map(counted))).flat()).toEqual([]);
  return made;
}

test('the issue list', async () => {
  const issues = await opened(new Issues(page));
  await expect(issues.openLink).toHaveText('25 Open');
  await expect(issues.closedLink).toHaveText('1 Closed');
  await expect(issues.issueListIndexLink('Dark mode')).toHaveText('#25');
  await expect(issues.issueListLinkTo('Dark mode', 'feature')).toBeVisible();
  await issues.chooseSort('Oldest');
  await expect(issues.issueListItems.first()).toContainText('Crash on save');
  await page.waitForLoadState();
  await issues.chooseLabel('feature');
  await expect(issues.issueListItems).toHaveText([/Dark mode/]);
});

test('the form for a new issue', async () => {
  const form = await opened(new NewIssue(page));
  await form.createIssue({ title: 'Made here', labels: 'feature', milestone: 'Spring', assignees: 'tester' });
  await page.waitForURL(/issues\/\d+$/);
  const shown = page.locator('.issue-sidebar-combo > .list');
  await expect(shown).toContainText(['feature', 'Spring', 'tester'], { useInnerText: true });
});

test("the repository's home", async () => {
  const home = await opened(new Home(page));
  await expect(home.commitLink).toHaveText('2 Commits');
  await expect(home.branchLink).toHaveText('2 Branches');
  await expect(home.tagsLink).toHaveText('1 Tag');
  await home.chooseBranchSelectorDropdown('next');
  await expect(page).toHaveURL(/branch\/next/);
  await expect(home.branchSelectorDropdownMenu).toContainText('next');
  await home.chooseAddFile('New File');
  await expect(page).toHaveURL(/_new/);
});

test('the settings, with several forms that have the same button', async () => {
  const settings = await opened(new Settings(page));
  await settings.updateSettingsBasic({ description: 'Sells tea' });
  await expect(page.getByText('settings have been updated')).toBeVisible();
  await expect(settings.descriptionInput).toHaveValue('Sells tea');
  await settings.updateSettingsAdvanced({ pullsDefaultMergeStyle: 'Create squash commit' });
  await expect(page.locator('select[name=pulls_default_merge_style] [selected]')).toHaveText('Create squash commit');
});
