import type { Column, Row } from '../api/types';

export const isNumeric = ({ type }: Column) =>
  /^(smallint|integer|bigint|int[248]|numeric|real|double precision|float[48])(\(.*\))?$/.test(type);
export const isTimestamp = ({ type }: Column) => /^(timestamp|date)[^[]*$/.test(type);

export const mostSeries = 8;

/** Seconds since 1970 of PostgreSQL's text for a timestamp, or NaN. */
export function seconds(text: string): number {
  return Date.parse(text.replace(' ', 'T').replace(/(:\d\d(?:\.\d+)?[+-]\d\d)$/, '$1:00')) / 1000;
}

/** Which columns a chart shows, by number. With no x, rows are spaced evenly; with no key, there is one line. */
export interface Axes {
  x: number;
  y: number;
  key: number;
}

export interface Series {
  names: string[];
  xs: number[];
  /** For each name, a value at each x. */
  ys: (number | null)[][];
  /** Whether there were more keys than lines. */
  cut: boolean;
}

export function toSeries(rows: Row[], axes: Axes): Series {
  const lines = new Map<string, Map<number, number>>();
  let cut = false;
  rows.forEach((row, i) => {
    const x = axes.x < 0 ? i + 1 : seconds(row[axes.x] ?? '');
    const y = Number(row[axes.y] ?? NaN);
    if (!Number.isFinite(x) || !Number.isFinite(y)) return;
    const name = axes.key < 0 ? '' : (row[axes.key] ?? 'NULL');
    if (!lines.has(name) && lines.size < mostSeries) lines.set(name, new Map());
    if (!lines.get(name)?.set(x, y)) cut = true;
  });
  const names = [...lines.keys()].sort();
  const xs = [...new Set([...lines.values()].flatMap((line) => [...line.keys()]))].sort((a, b) => a - b);
  return { names, xs, ys: names.map((name) => xs.map((x) => lines.get(name)?.get(x) ?? null)), cut };
}
