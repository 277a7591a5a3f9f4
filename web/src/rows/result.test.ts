import { expect, test } from 'vitest';
import type { Line } from '../api/types';
import { addLine, emptyResult, mostRows, presentRows, type Result } from './result';
import { seconds, toSeries } from './series';

const resultsOf = (...lines: Line[]) => lines.reduce<Result[]>(addLine, []);
const columns = (...names: string[]) => ({ columns: names.map((name) => ({ name, type: 'text' })) });

test('each statement has a result of its own', () => {
  const results = resultsOf(
    { complete: 'CREATE STREAM' },
    columns('a'),
    { rows: [['1']] },
    { rows: [[null]] },
    { complete: 'SELECT 2' },
  );
  expect(results.map(({ complete, rows }) => [complete, rows])).toEqual([
    ['CREATE STREAM', []],
    ['SELECT 2', [['1'], [null]]],
  ]);
});

test('only the newest rows are kept, and all are counted', () => {
  const [result] = resultsOf(columns('n'), { rows: Array.from({ length: mostRows + 2 }, (_, i) => [String(i)]) });
  expect([result?.rows.length, result?.rows[0], result?.received]).toEqual([mostRows, ['2'], mostRows + 2]);
});

test('a row of a view stays present however many changes pass it', () => {
  const churn = Array.from({ length: mostRows }, (_, i) => [
    [`busy ${i}`, '-1', '2'],
    [`busy ${i + 1}`, '1', '2'],
  ]).flat();
  const [result = emptyResult] = resultsOf(
    columns('a', '_diff', '_position'),
    {
      rows: [
        ['quiet', '1', '1'],
        ['quiet', '1', '1'],
      ],
    },
    { rows: churn },
  );
  expect(presentRows(result)).toEqual([['quiet'], ['quiet'], [`busy ${mostRows}`]]);
});

test("PostgreSQL's timestamps are read in any zone", () => {
  expect(['1970-01-01 00:00:01.5+00', '1970-01-01 05:30:02+05:30', '1969-12-31 16:00:03-08', 'infinity'].map(seconds)).toEqual([
    1.5,
    2,
    3,
    NaN,
  ]);
});

test('a chart has a line for each key, and skips what is no number', () => {
  const series = toSeries(
    [
      ['b', '1'],
      ['a', '2'],
      ['a', null],
      ['b', 'NaN'],
    ],
    { x: -1, y: 1, key: 0 },
  );
  expect(series).toEqual({
    names: ['a', 'b'],
    xs: [1, 2],
    ys: [
      [null, 2],
      [1, null],
    ],
    cut: false,
  });
});
