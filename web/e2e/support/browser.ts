import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type Browser, type Locator, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import type { Server } from './server';

let browser: Browser;

beforeAll(async () => {
  const places = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((directory) => ['chromium', 'google-chrome'].map((name) => join(directory, name)));
  const executablePath = process.env.AURORA_TEST_CHROMIUM ?? places.find(existsSync);
  if (!executablePath) throw new Error('These tests need chromium on PATH, or its path in AURORA_TEST_CHROMIUM.');
  browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
});

afterAll(() => browser.close());

/**
 * Opens the editor as a new user, with cookies of their own. The test fails if the page throws,
 * breaks its content security policy, opens an alert, or asks for anything from elsewhere.
 */
export async function visit(server: Server, route = ''): Promise<Page> {
  const context = await browser.newContext({ viewport: { width: 1366, height: 768 }, reducedMotion: 'reduce' });
  context.setDefaultTimeout(Number(process.env.AURORA_TEST_PATIENCE_MS ?? 60_000));
  const page = await context.newPage();
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.stack ?? error.message));
  page.on('request', (request) => request.url().startsWith(`${server.url}/`) || faults.push(`request for ${request.url()}`));
  page.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
  page.on('dialog', (dialog) => {
    if (dialog.type() !== 'beforeunload') faults.push(`alert: ${dialog.message()}`);
    void dialog.accept();
  });
  onTestFinished(async ({ task }) => {
    const directory = process.env.AURORA_TEST_SCREENSHOTS;
    if (directory)
      await page.screenshot({ path: join(directory, `${task.name.slice(0, 30)} ${browser.contexts().indexOf(context)}.png`) });
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(`${server.url}/#/${route}`);
  return page;
}

type Scope = Page | Locator;

export const button = (scope: Scope, name: string | RegExp) => scope.getByRole('button', { name, exact: true });
export const field = (scope: Scope, label: string) => scope.getByLabel(label, { exact: true });
export const tab = (page: Page, name: string) => page.getByRole('tab', { name, exact: true });
export const dialog = (page: Page) => page.getByRole('dialog');

/** A box or a node on the canvas, by its kind and name. */
export const card = (page: Page, label: string) => field(page.locator('.react-flow__nodes'), label);

export const see = (scope: Scope, text: string | RegExp) => scope.getByText(text).first().waitFor();

/** The cells of the rows that are in view. */
export function tableRows(page: Page): Promise<string[][]> {
  return page
    .locator('[role=row]:has([role=cell])')
    .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));
}

export async function centre(target: Locator): Promise<[x: number, y: number]> {
  await target.waitFor({ state: 'attached' });
  const box = await target.boundingBox();
  if (!box) throw new Error('it is not on the screen');
  return [box.x + box.width / 2, box.y + box.height / 2];
}

/** Clicks the middle of an arrow. A level one has no height, so Playwright would take it to be hidden. */
export async function clickArc(page: Page, from: string, to: string) {
  await page.mouse.click(...(await centre(field(page, `Arc from ${from} to ${to}`))));
}

export async function logIn(page: Page, role: string, password: string) {
  await field(page, 'Role').fill(role);
  await field(page, 'Password').fill(password);
  await button(page, 'Log in').click();
}
