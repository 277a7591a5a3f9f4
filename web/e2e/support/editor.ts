import type { Page } from 'playwright-core';
import type { Draft } from '../../src/drafts/api';
import { button, card, centre, dialog, field, see } from './browser';
import type { Server } from './server';

export const inspector = (page: Page) => field(page, 'Inspector');

export async function dropTool(page: Page, title: string, x: number, y: number) {
  await button(page.locator('.toolbox'), title).dragTo(page.locator('.react-flow__pane'), { targetPosition: { x, y } });
}

export const clickTool = (page: Page, title: string) => button(page.locator('.toolbox'), title).click();

export async function drawArc(page: Page, from: string, to: string, fromPort = 0, toPort = 0) {
  await page.mouse.move(...(await centre(card(page, from).locator('.source').nth(fromPort))));
  await page.mouse.down();
  await page.mouse.move(...(await centre(card(page, to).locator('.target').nth(toPort))), { steps: 4 });
  await page.mouse.up();
}

export const type = (page: Page, label: string, text: string) => field(inspector(page), label).fill(text);

export const expectState = (page: Page, box: string, state: 'Ready' | 'Untyped' | 'Wrong') =>
  field(card(page, box), state).waitFor();

export const saved = (page: Page) => page.getByText('Saved', { exact: true }).waitFor();

/** Deploys the draft, and gives the SQL that was shown first. */
export async function deploy(page: Page): Promise<string> {
  await button(page, 'Deploy…').click();
  await see(dialog(page), 'applied together');
  const sql = await field(page, 'SQL to be run').innerText();
  await button(dialog(page), 'Deploy').click();
  await see(dialog(page), 'Deployed.');
  await button(dialog(page), 'Done').click();
  return sql;
}

/** Stores the drawing of some SQL as a draft, and gives its route. */
export async function draftOf(server: Server, sql: string): Promise<string> {
  const drawing = await server.post<object>('/open', { sql });
  return `drafts/${(await server.post<Draft>('/drafts', { name: 'plant', ...drawing })).id}`;
}
