import { expect, test } from 'vitest';
import { button, card, clickArc, field, see, tab, tableRows, visit } from './support/browser';
import { startServer } from './support/server';

const plant = `
  CREATE STREAM readings (sensor text, ts timestamptz, temp float8);
  CREATE STREAM hot WITH (qos_latency = '0 ms:1, 10 min:1, 20 min:0') AS SELECT sensor, temp * 2 AS twice FROM readings WHERE temp > 50;
  CREATE STREAM minutes AS SELECT window_start, count(*) AS n FROM readings WINDOW TUMBLE (SIZE '1 minute');
  CREATE MATERIALIZED VIEW totals AS SELECT sensor, sum(temp) AS total FROM readings GROUP BY sensor;
  INSERT INTO readings VALUES ('attic', '2025-06-01 09:00:10', 20), ('boiler', '2025-06-01 09:05:00', 70);`;

test('an empty server tells a newcomer what to do, and its example runs', async () => {
  const page = await visit(await startServer());
  await see(page, 'Nothing is running yet');
  await button(page, 'Start from an example in SQL').click();
  await button(page, 'Run').click();
  await page.getByRole('cell', { name: 's1' }).first().waitFor();
  await page.getByRole('link', { name: 'Network' }).click();
  await card(page, 'source sensors')
    .getByText(/^[1-9][\d.]*\/s$/)
    .waitFor();
});

test('the network runs from left to right, and shows the rows of an output, an arc and a view', async () => {
  const server = await startServer();
  await server.sql(plant);
  const page = await visit(server);
  await card(page, 'Filter of hot').waitFor();
  const lefts = await Promise.all(
    ['stream readings', 'Filter of hot', 'derived stream hot'].map(
      async (name) => (await card(page, name).boundingBox())?.x ?? NaN,
    ),
  );
  expect(lefts).toEqual(lefts.toSorted((a, b) => a - b));
  await see(card(page, 'stream readings'), '09:05:00');
  await see(card(page, 'derived stream hot'), 'utility 100%');

  await card(page, 'derived stream hot').click();
  await expect.poll(() => tableRows(page)).toEqual([['boiler', '140']]);
  await server.sql(`INSERT INTO readings VALUES ('boiler', '2025-06-01 09:05:01', 80)`);
  await expect
    .poll(() => tableRows(page))
    .toEqual([
      ['boiler', '160'],
      ['boiler', '140'],
    ]);
  await field(page, 'Chart').locator('canvas').waitFor();

  await clickArc(page, 'Filter of hot', 'Map of hot');
  await expect.poll(async () => (await tableRows(page)).map((row) => row.at(-1))).toEqual(['80', '70']);

  await card(page, 'materialized view totals').click();
  await expect
    .poll(() => tableRows(page))
    .toEqual([
      ['attic', '20'],
      ['boiler', '150'],
    ]);
  await server.sql(`INSERT INTO readings VALUES ('attic', '2025-06-01 09:05:02', 1)`);
  await expect
    .poll(() => tableRows(page))
    .toEqual([
      ['attic', '21'],
      ['boiler', '150'],
    ]);

  await tab(page, 'Details').click();
  await see(field(page, 'Definition'), 'GROUP BY sensor');
  await Promise.all([page.waitForResponse('**/layouts/network'), button(page, 'Collapse queries').click()]);
  await card(page, 'Filter of hot').waitFor({ state: 'detached' });
  await page.reload();
  await button(page, 'Show the boxes of hot').click();
  await card(page, 'Filter of hot').waitFor();
});

test('late rows are one click away', async () => {
  const server = await startServer();
  await server.sql(plant);
  await server.sql(`INSERT INTO readings VALUES ('straggler', '2025-06-01 09:00:20', 1)`);
  const page = await visit(server);
  await button(card(page, 'derived stream minutes'), '1 late').click();
  await expect.poll(async () => (await tableRows(page)).map((row) => row[1])).toEqual(['late']);
  await see(page, '09:00:20');
});

test('a generator is paused and retuned as it runs', async () => {
  const server = await startServer();
  await server.sql(`CREATE STREAM s (n bigint); CREATE SOURCE g INTO s FROM generator WITH (rate = 5) AS SELECT n`);
  const page = await visit(server, 'network/g');
  await field(page, 'Rows a second').fill('25');
  await button(page, 'Retune').click();
  await expect.poll(async () => String(await server.sql('SHOW CREATE SOURCE g'))).toMatch(/rate = '?25/);
  await button(page, 'Pause the source').click();
  await see(card(page, 'source g'), 'paused');
});

test('the page says when the server is away, and carries on when it is back', async () => {
  const server = await startServer();
  await server.sql(plant);
  const page = await visit(server, 'network/hot');
  await expect.poll(() => tableRows(page)).toHaveLength(1);
  await server.stop();
  await see(page, 'The connection to the server is lost');
  await server.start();
  await server.sql(`INSERT INTO readings VALUES ('boiler', '2025-06-01 09:05:01', 80)`);
  await expect.poll(() => tableRows(page)).toHaveLength(2);
  expect(await page.getByText('The connection to the server is lost').count()).toBe(0);
});

test('a large network is folded, and search reaches any query', async () => {
  const server = await startServer();
  const queries = Array.from({ length: 300 }, (_, i) => `CREATE STREAM q${i} AS SELECT v + ${i} AS v FROM s WHERE v > 0;`);
  await server.sql(`CREATE STREAM s (v int); ${queries.join('')} INSERT INTO s VALUES (1000)`);
  const page = await visit(server);
  await card(page, '294 more').waitFor();
  await page.keyboard.press('/');
  await page.keyboard.type('q277');
  await page.keyboard.press('Enter');
  await card(page, 'derived stream q277').waitFor();
  await expect.poll(() => tableRows(page)).toEqual([['1277']]);
  expect(await page.locator('.card').count()).toBeLessThan(20);
});
