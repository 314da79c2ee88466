// Run by Playwright's own test runner, against a JavaScript page object that was just generated.
import { expect, test } from '@playwright/test';
import { Settings } from './pages/settings.mjs';

test('an app that draws itself late, with drawn checkboxes, icons and web components', async ({ page }) => {
  const settings = new Settings(page);
  await settings.goto(`${process.env.ORIGIN}/settings.html#now`);
  await settings.saveChanges({
    billingStreet: 'Quay',
    shippingStreet: 'Dock',
    phone: '555',
    newsletter: true,
    plan: 'Pro',
    smokes: 'No',
    drives: 'Yes',
  });
  await expect(settings.alert).toHaveText('Quay Dock 555 kept news pro clean driver');
  const clicks = [
    [settings.importButton, 'import'],
    [settings.jobsEditButton('Ed'), 'edit ed'],
    [settings.jobsPenButton('Jo'), 'pen jo'],
    [settings.jobsTrashButton('Ed'), 'trash ed'],
    [settings.jobsPurgeLink('Jo'), 'purge jo'],
  ];
  for (const [target, said] of clicks) {
    await target.click();
    await expect(settings.alert).toHaveText(said);
  }
  await expect(settings.jobsStopLink('Jo')).toHaveCount(0);
  await expect(settings.labelsDontSaveButton).toHaveText(`Don't "save"`);
  expect(typeof settings.送信).toBe('function');
});
