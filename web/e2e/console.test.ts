import { expect, test } from 'vitest';
import { button, card, field, see, tableRows, visit } from './support/browser';
import { deploy } from './support/editor';
import { startServer } from './support/server';

const cursors = `SELECT count(*) FROM aurora.queries WHERE pid IS NOT NULL AND sql LIKE '%FROM readings%' AND sql NOT LIKE '%aurora.queries%'`;

test('the console completes names, streams rows, and stops', async () => {
  const server = await startServer();
  await server.sql('CREATE STREAM readings (sensor text, temp float8)');
  const page = await visit(server, 'console');
  await button(page, 'readings').waitFor();
  await field(page, 'SQL').pressSequentially('SELECT * FROM readi');
  await page.getByRole('option', { name: /^readings/ }).click();
  await page.keyboard.type(' SINCE BEGINNING;');
  await page.keyboard.press('ControlOrMeta+Enter');

  await server.sql(`INSERT INTO readings VALUES ('attic', NULL)`);
  await expect.poll(() => tableRows(page)).toEqual([['attic', 'NULL']]);
  expect(await server.sql(cursors)).toEqual([['1']]);
  await button(page, 'Stop').click();
  await see(page, 'Stopped');
  await expect.poll(() => server.sql(cursors)).toEqual([['0']]);

  await page.reload();
  await see(field(page, 'SQL'), 'SELECT * FROM readings SINCE BEGINNING;');
});

test('an error has its place and its hint', async () => {
  const server = await startServer();
  await server.sql('CREATE TABLE readings (temp float8)');
  const page = await visit(server, 'console');
  await field(page, 'SQL').fill(`SELECT '🌡',\n  nosuch(temp) FROM readings`);
  await button(page, 'Run').click();
  await see(page.getByRole('alert'), 'line 2, column 3');
  await see(page.getByRole('alert'), /Hint: No function/);
  expect(await page.locator('.sql-error').innerText()).toBe('nosuch');
});

test('a flood of rows is bounded, and can be stopped', async () => {
  const server = await startServer();
  await server.sql(
    `CREATE STREAM s (n bigint) WITH (max_bytes = '64MB'); CREATE SOURCE g INTO s FROM generator WITH (rate = 200000) AS SELECT n`,
  );
  const page = await visit(server, 'console');
  await field(page, 'SQL').fill('SELECT * FROM s');
  await button(page, 'Run').click();
  await see(page, /\d{3},\d{3} rows, newest first; the last 5,000 are kept/);
  expect((await tableRows(page)).length).toBeLessThan(50);
  await button(page, 'Stop').click();
  await see(page, 'Stopped');
});

test('a query opens as a graph', async () => {
  const server = await startServer();
  await server.sql('CREATE STREAM readings (sensor text, ts timestamptz, temp float8)');
  const page = await visit(server, 'console');
  await field(page, 'SQL').fill(
    `SELECT sensor, avg(temp) FROM readings WHERE temp > 0 GROUP BY sensor WINDOW TUMBLE (SIZE '1 minute')`,
  );
  await button(page, 'Open as a graph').click();
  await card(page, 'input readings').waitFor();
  await expect
    .poll(() => page.locator('.card:has([aria-label=Ready]) small').allInnerTexts())
    .toEqual(['Input', 'Filter', 'Tumble', 'Output']);

  await button(page, 'Deploy…').click();
  await see(page, '"result" is a bare query');
  await button(page, 'Go to the box').click();
  await field(page, 'Deploy as').selectOption('stream');
  expect(await deploy(page)).toMatch(/^CREATE STREAM result/);
});
