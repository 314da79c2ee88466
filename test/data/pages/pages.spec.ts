// Run by Playwright's own test runner, against page objects that were just generated.
import { expect, type Locator, type Page, test } from '@playwright/test';
import { OrdersPage } from './pages/components';
import { CheckoutPage } from './pages/frames';
import { ログインPage } from './pages/labels';
import { BankPage } from './pages/legacy';
import { SignInPage } from './pages/login';
import { StaffPage } from './pages/table';
import { MenusPage } from './pages/menus';

let page: Page;
test.beforeAll(async ({ browser }) => {
  page = await browser.newPage();
});

test('a login form', async () => {
  const login = new SignInPage(page);
  await login.goto();
  await login.signIn({ email: 'qe@example.test', password: 'pw', rememberMe: true, shop: 'South', role: 'Seller' });
  await expect(login.alert).toHaveText('qe@example.test pw on South seller');
  await expect(login.footerHelpLink.locator('xpath=parent::footer')).toHaveCount(1);
});

test('tables and cards with repeated buttons', async () => {
  const staff = new StaffPage(page);
  await staff.goto();
  const clicks: [Locator, string][] = [
    [staff.usersEditButton('Ann'), 'Edit ann'],
    [staff.usersEditButton('Ann Lee'), 'Edit lee'],
    [staff.usersEditRolesButton('Ann'), 'Edit roles ann'],
    [staff.usersDeleteButton('Ann Lee'), '× lee'],
    [staff.usersRestoreButton('Bob'), 'Restore bob'],
    [staff.usersEmailLink('Bob'), 'b@example.test bob'],
    [staff.shiftsEditButton('Ann', 'Tuesday'), 'Edit ann-tue'],
    [staff.filmsRentButton('Film 1'), 'Rent film-1'],
  ];
  for (const [target, said] of clicks) {
    await target.click();
    await expect(staff.status).toHaveText(said);
  }
  // Ann is still Bob's manager.
  await page.locator('#ann, #film-1').evaluateAll((gone) => gone.forEach((element) => element.remove()));
  await expect(staff.usersRow('Ann')).toHaveCount(0);
  await expect(staff.filmsItem('Film 2')).toHaveCount(1);
});

test('a frame of another origin, and shadow roots', async () => {
  const checkout = new CheckoutPage(page);
  await checkout.goto();
  await page.evaluate('location.hash = "still"');
  await checkout.pay({ cardNumber: '4242' });
  await expect(checkout.status).toHaveText('card 4242');
  await checkout.payButton.click();
  await expect(checkout.status).toHaveText('page');
  await checkout.saveShipping({ street: 'Quay 1' });
  await expect(checkout.status).toHaveText('shipping Quay 1');
  await checkout.readTheTermsButton.click();
  await expect(checkout.status).toHaveText('terms');
});

test('Material UI', async () => {
  const orders = new OrdersPage(page);
  await orders.goto();
  await orders.logIn({ userName: 'qe', password: 'pw', team: 'Blue', staySignedIn: true });
  await expect(orders.alert).toHaveText('qe pw blue on');
  await orders.removeButton('Tea').click();
  await expect(orders.alert).toHaveText('removed Tea');
  await orders.checkbox('Green tea').check();
  await expect(orders.alert).toHaveText('picked Green tea');
  await orders.mainShareButton('Summer').click();
  await expect(orders.alert).toHaveText('shared Summer');
  await expect(orders.termsButton).toHaveCount(1);
});

test('a form that a table lays out, a basket with no header, and icons', async () => {
  const bank = new BankPage(page);
  await bank.goto();
  await bank.logOn({ customerNumber: '7', remember: true, account: 'Savings' });
  await expect(bank.status).toHaveText('7 North on Savings');
  const clicks: [Locator, string][] = [
    [bank.basketRemoveButton('Jam'), 'jam'],
    [bank.offersSimilarLink('Red'), 'similar'],
    [bank.cogButton, 'cog'],
    [bank.closeButton, 'close'],
    [bank.helpLink, 'help'],
  ];
  for (const [target, said] of clicks) {
    await target.click();
    await expect(bank.status).toHaveText(said);
  }
});

test('labels in other scripts, and with quotes', async () => {
  const labels = new ログインPage(page);
  await labels.goto();
  for (const [name, locator] of Object.entries(labels)) {
    if (name !== 'page' && name !== '送信Button') await locator.dispatchEvent('click');
  }
  await expect(page.locator('button, input').and(page.locator(':not([data-clicked])'))).toHaveText(['送信']);
  await expect(labels.войтиButton).toHaveText('Войти');
  await expect(labels.dontSaveButton).toHaveText(`Don't "save"`);
});

test('menus with no role, beside their button or inside what shows the choice', async () => {
  const menus = new MenusPage(page);
  await menus.goto();
  const choices = [
    [menus.chooseExport, 'PDF'],
    [menus.chooseShare, 'Mail'],
    [menus.chooseSizePicker, 'Large'],
    [menus.chooseSizePicker, 'Small'],
  ] as const;
  for (const [choose, option] of choices) {
    await choose.call(menus, option);
    await expect(menus.status).toHaveText(option);
  }
  expect('chooseHelp' in menus).toBe(false);
});
