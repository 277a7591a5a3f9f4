import type { Column, Line, Notice, Problem, Row } from '../api/types';

/** What has come so far of one statement's answer. */
export interface Result {
  columns?: Column[];
  /** The newest rows, oldest first. */
  rows: Row[];
  /** How many have come, kept or not. */
  received: number;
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

export const emptyResult: Result = { rows: [], received: 0, notices: [] };

/** The last of some rows that fit the bounds on their number and their size. */
function newest(rows: Row[]): Row[] {
  let start = rows.length;
  for (let size = 0; start > 0 && rows.length - start < mostRows && size < mostCharacters; start--) {
    for (const value of rows[start - 1] ?? []) size += value?.length ?? 0;
  }
  return rows.slice(start);
}

function withRows(result: Result, rows: Row[]): Result {
  return { ...result, rows: newest(result.rows.concat(rows)), received: result.received + rows.length };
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

/** The rows that some changes have added and not yet taken back, without _diff and _position. */
export function netRows(changes: Row[]): Row[] {
  const held = new Map<string, Row[]>();
  for (const change of changes) {
    const row = change.slice(0, -2);
    const key = JSON.stringify(row);
    const copies = held.get(key) ?? [];
    if (change.at(-2) === '1') copies.push(row);
    if (change.at(-2) === '-1') copies.pop();
    held.set(key, copies);
  }
  return [...held.values()].flat();
}
