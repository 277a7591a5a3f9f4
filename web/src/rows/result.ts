import type { Column, Line, Notice, Problem, Row } from '../api/types';

/** What has come so far of one statement's answer. */
export interface Result {
  columns?: Column[];
  /** The newest rows, oldest first. */
  rows: Row[];
  /** How many have come, kept or not. */
  received: number;
  /** If the rows are changes: what they add up to, without _diff and _position. */
  present: ReadonlyMap<string, { row: Row; copies: number }>;
  notices: Notice[];
  /** The command tag, once it has ended. */
  complete?: string;
}

export interface Feed {
  results: Result[];
  running: boolean;
  problem?: Problem;
}

export const mostRows = 5000;
const mostCharacters = 20_000_000;
const mostNotices = 50;
const mostResults = 200;

export const emptyResult: Result = { rows: [], received: 0, present: new Map(), notices: [] };

/** The last of some rows that fit the bounds on their number and their size. */
function newest(rows: Row[]): Row[] {
  let start = rows.length;
  for (let size = 0; start > 0 && rows.length - start < mostRows && size < mostCharacters; start--) {
    for (const value of rows[start - 1] ?? []) size += value?.length ?? 0;
  }
  return rows.slice(start);
}

function withRows(result: Result, rows: Row[]): Result {
  const present = hasChanges(result.columns ?? []) ? applyChanges(result.present, rows) : result.present;
  return { ...result, present, rows: newest(result.rows.concat(rows)), received: result.received + rows.length };
}

function extend(result: Result, line: Line): Result {
  if (line.columns) return { ...result, columns: line.columns };
  if (line.rows) return withRows(result, line.rows);
  if (line.notice) return { ...result, notices: [...result.notices, line.notice].slice(-mostNotices) };
  if (line.copy === undefined) return { ...result, complete: line.complete };
  const texts = line.copy.replace(/\n$/, '').split('\n');
  return withRows(
    { ...result, columns: [{ name: 'COPY', type: 'text' }] },
    texts.map((text) => [text]),
  );
}

/** Adds a line to the last result, or to a new one if that has ended. */
export function addLine(results: Result[], line: Line): Result[] {
  const last = results.at(-1);
  if (last && last.complete === undefined) return results.with(-1, extend(last, line));
  return [...results, extend(emptyResult, line)].slice(-mostResults);
}

export const hasChanges = (columns: Column[]) => columns.at(-2)?.name === '_diff' && columns.at(-1)?.name === '_position';

/** Applies changes to the rows that are present. Rows that find no room are left out, as are their retractions. */
function applyChanges(before: Result['present'], changes: Row[]): Result['present'] {
  const present = new Map(before);
  for (const change of changes) {
    const row = change.slice(0, -2);
    const key = JSON.stringify(row);
    const copies = (present.get(key)?.copies ?? 0) + Number(change.at(-2));
    if (!(copies > 0)) present.delete(key);
    else if (present.size < mostRows || present.has(key)) present.set(key, { row, copies });
  }
  return present;
}

export function presentRows({ present }: Result): Row[] {
  const rows: Row[] = [];
  for (const { row, copies } of present.values()) rows.push(...Array<Row>(Math.min(copies, mostRows - rows.length)).fill(row));
  return rows;
}
