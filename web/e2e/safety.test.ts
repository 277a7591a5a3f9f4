import { expect, test } from 'vitest';
import { button, card, field, see, tab, tableRows, visit } from './support/browser';
import { deploy, expectState, inspector, type } from './support/editor';
import { startServer } from './support/server';

const markup = '<img src=x onerror=alert(1)>';

test('markup in names and values stays text on every page', async () => {
  const server = await startServer();
  const view = `<b>${markup}/#%`;
  await server.sql(`
    CREATE STREAM "${markup}" ("<i>" text, __proto__ int);
    CREATE STREAM "${view}" AS SELECT * FROM "${markup}" WHERE "<i>" <> '</code>';
    INSERT INTO "${markup}" VALUES ('${markup}', 1)`);
  const page = await visit(server);
  const injected = () => page.locator('main :is(img, i:not(:empty), b:not([title]))').count();

  await card(page, `derived stream ${view}`).click();
  await expect.poll(() => tableRows(page)).toEqual([[markup, '1']]);
  await see(field(page, 'Chart').locator('figcaption'), markup);
  expect(await injected()).toBe(0);

  await button(page, 'Edit').click();
  await expectState(page, `input ${markup}`, 'Ready');
  await page.locator('.card', { hasText: '</code>' }).click();
  await type(page, 'Predicate', `"<u>" = 1`);
  await see(inspector(page), 'column "<u>" does not exist');
  await type(page, 'Predicate', `"<i>" <> '${markup}'`);
  await tab(page, 'Tree').click();
  await page.getByRole('treeitem', { name: view }).waitFor();
  expect(await deploy(page)).toContain(`CREATE OR REPLACE STREAM "${view}"`);
  expect(await injected()).toBe(0);

  await page.getByRole('link', { name: 'Console' }).click();
  await field(page, 'SQL').fill('SELECT * FROM');
  await button(page, markup).click();
  await page.keyboard.type(' LIMIT 1');
  await button(page, 'Run').click();
  await expect.poll(() => tableRows(page)).toEqual([[markup, '1']]);
  expect(await injected()).toBe(0);
});

test('the policy that the other tests run under is strict', async () => {
  const server = await startServer();
  const policy = (await fetch(server.url)).headers.get('Content-Security-Policy');
  expect(policy).toMatch(/default-src '(none|self)'/);
  expect(policy).not.toContain('unsafe');
});
