import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { button, card, dialog, field, logIn, see, visit } from './support/browser';
import { draftOf, inspector, saved, type } from './support/editor';
import { startServer } from './support/server';

const network = `
  CREATE SUPERBOX low (input STREAM (v int)) AS WITH least AS (SELECT * FROM input WHERE v > 1) SELECT * FROM least;
  CREATE SUPERBOX high (input STREAM (v int)) AS WITH most AS (SELECT * FROM input WHERE v < 9) SELECT * FROM most;
  CREATE STREAM above AS WITH low AS (SELECT * FROM low(s)) SELECT * FROM low;
  CREATE STREAM below AS WITH high AS (SELECT * FROM high(s)) SELECT * FROM high;`;

const leave = (page: Page) => button(field(page, 'Where this sheet is'), 'plant').click();

async function grant(owner: Page, level: string, inside = false) {
  await button(owner, 'Share').click();
  await dialog(owner).waitFor();
  if ((await field(owner, 'Role 1').count()) === 0) await button(owner, 'Add grant').click();
  await field(owner, 'Role 1').selectOption('bo');
  await field(owner, 'Level 1').selectOption(level);
  if (inside) await owner.getByLabel('Give the same grants').check();
  await button(dialog(owner), 'Share').click();
  await dialog(owner).waitFor({ state: 'detached' });
}

async function twoUsers(level: string) {
  const server = await startServer('secret');
  await server.sql(`CREATE STREAM s (v int); CREATE ROLE bo LOGIN PASSWORD 'other'; GRANT SELECT ON s TO bo`);
  const route = await draftOf(server, network);
  const owner = await visit(server, route);
  await logIn(owner, 'aurora', 'secret');
  await grant(owner, level, true);
  const bo = await visit(server, route);
  await logIn(bo, 'bo', 'other');
  return { owner, bo };
}

async function setPredicate(page: Page, box: string, predicate: string) {
  await card(page, box).click();
  await type(page, 'Predicate', predicate);
  await see(card(page, box), predicate);
}

test('a wrong password is refused, and logging out ends the session', async () => {
  const page = await visit(await startServer('secret'));
  await logIn(page, 'aurora', 'wrong');
  await see(page.getByRole('alert'), 'password authentication failed');
  await logIn(page, 'aurora', 'secret');
  await button(page, 'Log out').click();
  await see(page, 'Log in to aurora-sql');
});

test('a reader cannot edit until the owner grants it', async () => {
  const { owner, bo } = await twoUsers('read');
  await card(bo, 'superbox low').dblclick();
  await see(bo, 'You may read this sheet but not change it');
  await card(bo, 'filter least').click();
  expect(await field(inspector(bo), 'Name').isDisabled()).toBe(true);
  await bo.keyboard.press('Delete');
  await see(bo, 'You may not change "low"');

  await card(owner, 'superbox low').dblclick();
  await card(owner, 'filter least').waitFor();
  await grant(owner, 'edit');
  await setPredicate(bo, 'filter least', 'v > 2');
  await see(card(owner, 'filter least'), 'v > 2');
});

test('two people edit different superboxes at once, and a stale save is refused with what changed', async () => {
  const { owner, bo } = await twoUsers('edit');
  await card(owner, 'superbox low').dblclick();
  await card(bo, 'superbox high').dblclick();
  await Promise.all([setPredicate(owner, 'filter least', 'v > 2'), setPredicate(bo, 'filter most', 'v < 8')]);
  await Promise.all([saved(owner), saved(bo)]);
  await leave(bo);
  await card(bo, 'superbox low').dblclick();
  await see(card(bo, 'filter least'), 'v > 2');

  const race = async (theirs: string, ours: string) => {
    await bo.context().setOffline(true);
    await setPredicate(bo, 'filter least', ours);
    await setPredicate(owner, 'filter least', theirs);
    await saved(owner);
    await bo.context().setOffline(false);
    await see(dialog(bo), 'changed box least');
    await see(dialog(bo), /^aurora, /);
  };
  await race('v > 3', 'v > 4');
  await button(bo, 'Discard mine, take theirs').click();
  await see(card(bo, 'filter least'), 'v > 3');
  await race('v > 5', 'v > 6');
  await button(bo, 'Replace theirs with mine').click();
  await see(card(owner, 'filter least'), 'v > 6');
});
