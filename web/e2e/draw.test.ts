import { expect, test } from 'vitest';
import { button, card, centre, clickArc, dialog, field, see, tab, tableRows, visit } from './support/browser';
import { clickTool, deploy, draftOf, drawArc, dropTool, expectState, inspector, saved, type } from './support/editor';
import { startServer } from './support/server';

const readings = 'CREATE STREAM readings (sensor text, ts timestamptz, temp float8);';
const hot = 'CREATE STREAM hot AS WITH warm AS (SELECT * FROM readings WHERE temp > 50) SELECT * FROM warm;';

test('a network with a superbox is drawn, mended, deployed, watched, altered and reloaded', async () => {
  const server = await startServer();
  const page = await visit(server);
  await button(page, 'Draw a network').click();

  await dropTool(page, 'Input', 100, 200);
  await type(page, 'Name', 'readings');
  await field(page, 'Reads').selectOption('defined');
  await button(page, 'Generate rows').click();
  await type(page, 'Value of temp', 'n % 10');
  await dropTool(page, 'Filter', 310, 200);
  await type(page, 'Predicate', 'sensor > 5');
  await expectState(page, 'filter filter', 'Untyped');
  await dropTool(page, 'Map', 520, 200);
  await button(page, 'Add column').click();
  await type(page, 'Expression 1', "'high'");
  await type(page, 'Name of column 1', 'level');
  await dropTool(page, 'Output', 730, 200);
  await type(page, 'Name', 'alerts');
  await drawArc(page, 'input readings', 'filter filter');
  await drawArc(page, 'filter filter', 'map map');
  await drawArc(page, 'map map', 'output alerts');

  await card(page, 'filter filter').click();
  await card(page, 'map map').click({ modifiers: ['ControlOrMeta'] });
  await page.keyboard.press('ControlOrMeta+g');
  await type(page, 'Name', 'classify');
  await expectState(page, 'superbox classify', 'Wrong');

  // The panel of errors leads into the superbox, to the box at fault.
  await tab(page, 'Errors').click();
  await see(page.locator('.errors'), 'Untitled › classify');
  await button(page.locator('.errors'), /^filter operator does not exist: text > integer/).click();
  await expectState(page, 'filter filter', 'Wrong');
  await type(page, 'Predicate', 'temp > 5');
  await expectState(page, 'map map', 'Ready');
  await button(field(page, 'Where this sheet is'), 'Untitled').click();
  await expectState(page, 'output alerts', 'Ready');

  const first = await deploy(page);
  expect(first).toMatch(/CREATE SUPERBOX classify[^]*CREATE STREAM alerts/);
  await card(page, 'output alerts').click();
  await tab(page, 'Rows').click();
  const newest = async () => (await tableRows(page))[0]?.slice(2).join();
  await expect.poll(newest).toMatch(/^[6-9],high$/);

  await card(page, 'superbox classify').dblclick();
  await card(page, 'map map').click();
  await type(page, 'Expression 1', "'severe'");
  const second = await deploy(page);
  expect(second).toContain('CREATE OR REPLACE SUPERBOX classify');
  expect(second).not.toContain('CREATE STREAM readings');
  await button(field(page, 'Where this sheet is'), 'Untitled').click();
  await card(page, 'output alerts').click();
  await expect.poll(newest).toMatch(/^[6-9],severe$/);

  await card(page, 'input readings').click();
  await type(page, 'Rows a second', '40');
  await button(page, 'Retune').click();
  await expect.poll(async () => String(await server.sql('SHOW CREATE SOURCE readings_generator'))).toMatch(/rate = '?40/);
  await button(page, 'Pause the source').click();
  await button(page, 'Start the source').waitFor();

  await saved(page);
  const placeOf = (name: string) => card(page, name).evaluate((node) => node.style.transform);
  const place = await placeOf('superbox classify');
  await server.stop();
  await server.start();
  await page.reload();
  await expectState(page, 'superbox classify', 'Ready');
  expect(await placeOf('superbox classify')).toBe(place);
  await button(page, 'Deploy…').click();
  await see(dialog(page), 'Nothing to deploy');
});

test('arcs keep to the rules of ports, and the keyboard edits', async () => {
  const server = await startServer();
  await server.sql(readings);
  const page = await visit(server);
  await page.getByRole('link', { name: 'Drafts' }).click();
  await button(page, 'New draft').click();
  await clickTool(page, 'Input');
  await type(page, 'Name', 'readings');
  await clickTool(page, 'Filter');
  await button(inspector(page), 'temp').click();
  await page.keyboard.type(' > 1');
  await clickTool(page, 'Union');
  await drawArc(page, 'filter filter', 'union merged', 1, 1);
  await expectState(page, 'union merged', 'Ready');
  expect(await card(page, 'union merged').locator('.target').count()).toBe(3);

  await drawArc(page, 'input readings', 'union merged');
  await see(page, 'That input already has an arc');
  await clickArc(page, 'readings', 'filter');
  await page.keyboard.press('Delete');
  await expectState(page, 'filter filter', 'Untyped');
  await see(card(page, 'filter filter'), 'temp > 1');
  await drawArc(page, 'union merged', 'filter filter');
  await see(page, /end the branch in a Sink box/);

  await page.keyboard.press('ControlOrMeta+z');
  await expectState(page, 'filter filter', 'Ready');
  await page.keyboard.press('ControlOrMeta+Shift+z');
  await expectState(page, 'filter filter', 'Untyped');

  await card(page, 'filter filter').focus();
  await page.keyboard.press('Enter');
  await page.keyboard.press('ControlOrMeta+c');
  await page.keyboard.press('ControlOrMeta+v');
  await field(page, 'Input from').selectOption({ label: 'readings' });
  await expectState(page, 'filter filter2', 'Ready');
});

test('a row type defines an unplugged box, which the palette keeps and the tree finds', async () => {
  const page = await visit(await startServer(), 'drafts');
  await button(page, 'New draft').click();
  await button(page, 'Row types').click();
  await button(page, 'New row type').click();
  await field(dialog(page), 'Name').fill('reading');
  await field(page, 'Name of column 1').fill('order');
  await button(page, 'Save').click();
  await see(dialog(page), 'order text');
  await page.keyboard.press('Escape');

  await clickTool(page, 'Filter');
  await field(page, 'Input row type').selectOption('reading');
  await button(inspector(page), '"order"').click();
  await page.keyboard.type(' IS NULL');
  await see(inspector(page), 'Resulting columns');
  await button(page, 'Group').click();
  await tab(page, 'Palette').click();
  await button(page, 'Keep the selected box').click();
  await field(dialog(page), 'Name').fill('Blanks');
  await button(page, 'Keep').click();
  await dialog(page).waitFor({ state: 'detached' });

  await page.getByRole('link', { name: 'Drafts' }).click();
  await button(page, 'New draft').click();
  await tab(page, 'Palette').click();
  await button(page, 'Blanks').click();
  await button(page, 'Group').click();
  await tab(page, 'Tree').click();
  expect(await page.getByRole('treeitem', { name: 'filter' }).getAttribute('aria-level')).toBe('3');
  await field(page, 'Find a box').fill('is null');
  await page.keyboard.press('Enter');
  await see(field(page, 'Predicate'), '"order" IS NULL');
  await button(page, 'Delete filter').click();
  await see(page, 'Nothing matches');
});

test('a running query is edited, and its utility is dragged', async () => {
  const server = await startServer();
  await server.sql(readings + hot);
  const page = await visit(server, 'network/hot');
  await button(page, 'Edit').click();
  await card(page, 'output hot').click();
  await field(page, 'By delay').check();
  const [x, y] = await centre(field(page, 'Point 2 by latency'));
  const [, floor] = await centre(field(page, 'Point 3 by latency'));
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x, (y + floor) / 2, { steps: 3 });
  await page.mouse.up();
  await page.keyboard.press('ArrowUp');
  expect(await deploy(page)).toMatch(/^ALTER STREAM hot SET/);
  expect(String(await server.sql('SHOW CREATE STREAM hot'))).toMatch(/200 ?ms:0\.55/);

  await card(page, 'filter warm').click();
  await type(page, 'Predicate', 'temp > 60');
  await tab(page, 'Rows').click();
  await see(page, 'Waiting for rows');
  await expect
    .poll(async () => {
      await server.sql(`INSERT INTO readings VALUES ('warm', now(), 55), ('boiler', now(), 65)`);
      return [...new Set((await tableRows(page)).map(([sensor]) => sensor))];
    })
    .toEqual(['boiler']);
  expect(await deploy(page)).toMatch(/^CREATE OR REPLACE STREAM hot/);
});

test('a named arc keeps history, from which a new branch starts', async () => {
  const server = await startServer();
  await server.sql(`${readings} INSERT INTO readings VALUES ('boiler', now(), 70), ('attic', now(), 20)`);
  const page = await visit(server, await draftOf(server, hot));
  await expectState(page, 'output hot', 'Ready');
  await clickArc(page, 'warm', 'hot');
  await type(page, 'Name', 'tap');
  expect(await deploy(page)).toContain('CREATE STREAM tap');

  await button(page, 'Attach a branch from history').click();
  await clickTool(page, 'Output');
  expect(await deploy(page)).toMatch(/^CREATE STREAM result/);
  expect(await server.sql('SELECT sensor FROM history.result')).toEqual([['boiler']]);

  await type(page, 'Name', 'renamed');
  await button(page, 'Deploy…').click();
  await see(dialog(page), 'stream "result" is no longer in the drawing, and keeps running');
});

test('new outputs and superboxes do not take the names of deployed ones', async () => {
  const server = await startServer();
  await server.sql(`${readings}
    CREATE SUPERBOX superbox (input STREAM (temp float8)) AS SELECT * FROM input;
    CREATE STREAM result AS SELECT * FROM readings`);
  const page = await visit(server, 'drafts');
  await button(page, 'New draft').click();
  await clickTool(page, 'Input');
  await type(page, 'Name', 'readings');
  await expectState(page, 'input readings', 'Ready');
  await clickTool(page, 'Map');
  await button(page, 'Group').click();
  await clickTool(page, 'Output');
  expect(await deploy(page)).toMatch(/^CREATE SUPERBOX superbox2[^]*CREATE STREAM result2/);
});

test('boxes are put on the arcs of a running query, by a click and by a drop', async () => {
  const server = await startServer();
  await server.sql(readings + hot);
  const page = await visit(server, await draftOf(server, hot));
  await expectState(page, 'output hot', 'Ready');
  await clickArc(page, 'warm', 'hot');
  await clickTool(page, 'Filter');
  await type(page, 'Predicate', 'temp < 90');
  await button(page, 'Fit to the window').click();
  await button(page.locator('.toolbox'), 'Map').hover();
  await page.mouse.down();
  await page.mouse.move(...(await centre(field(page, 'Arc from readings to warm'))), { steps: 4 });
  await page.mouse.up();
  await expectState(page, 'map map', 'Ready');
  await button(page, 'Deploy…').click();
  await see(dialog(page), 'This replaces what is now deployed as "hot".');
  expect(await field(page, 'SQL to be run').innerText()).toMatch(/FROM readings[^]*FROM map[^]*FROM warm\s+WHERE temp < 90/);
});

test('unsaved work outlasts a reload', async () => {
  const server = await startServer();
  await server.sql(readings);
  const page = await visit(server, await draftOf(server, hot));
  await page.route('**/save', (route) => route.abort());
  await card(page, 'filter warm').click();
  await type(page, 'Predicate', 'temp > 99');
  await see(page, 'Not saved');
  await page.reload();
  await see(card(page, 'filter warm'), 'temp > 99');
  await page.unroute('**/save');
  await saved(page);
  await see(await visit(server, page.url().split('#/')[1]), 'temp > 99');
});

test('every kind in the toolbox has a form, and an untouched one can be saved', async () => {
  const page = await visit(await startServer(), 'drafts');
  await button(page, 'New draft').click();
  const tools = page.locator('.toolbox button');
  await tools.first().waitFor();
  const titles = await tools.allInnerTexts();
  expect(titles).toEqual(
    expect.arrayContaining([
      'Filter',
      'Map',
      'Union',
      'WSort',
      'Tumble',
      'XSection',
      'Slide',
      'Join',
      'Resample',
      'Drop',
      'Restream',
    ]),
  );
  for (const title of titles) {
    await clickTool(page, title);
    await inspector(page).getByRole('heading', { name: title, exact: true }).waitFor();
  }
  await saved(page);
});
