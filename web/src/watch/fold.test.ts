import { expect, test } from 'vitest';
import type { NetworkNode } from '../api/types';
import { branchesPerOpening, fold } from './fold';

const node = (id: string, ...inputs: string[]): NetworkNode => ({
  id,
  name: id,
  kind: 'stream',
  inputs,
  owner: '',
  readable: true,
});
const many = (make: (i: number) => NetworkNode) => Array.from({ length: 5000 }, (_, i) => make(i));
const times = new Map<string, number>();

test('a wide network shows its first branches, and more at each opening', () => {
  const all = [node('s'), ...many((i) => node(`q${i}`, 's'))];
  expect(fold(all, { times }).folds).toEqual([{ parent: 's', hidden: 4994 }]);
  expect(fold(all, { times: new Map([['s', 1]]) }).folds).toEqual([{ parent: 's', hidden: 4994 - branchesPerOpening }]);
});

test.each([
  ['a long chain', many((i) => (i ? node(`q${i}`, `q${i - 1}`) : node('q0')))],
  ['a tree', many((i) => (i ? node(`q${i}`, `q${Math.floor((i - 1) / 4)}`) : node('q0')))],
  ['many inputs', many((i) => (i % 2 ? node(`q${i}`, `q${i - 1}`) : node(`q${i}`)))],
])('in %s, what is sought is shown with its input, and little else', (_, all) => {
  const shown = fold(all, { sought: 'q4321', times }).nodes.map(({ id }) => id);
  expect(shown).toEqual(expect.arrayContaining(['q4321', ...(all[4321]?.inputs ?? [])]));
  expect(shown.length).toBeLessThan(100);
});
