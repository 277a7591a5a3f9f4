import { useState } from 'react';
import type { Column, Row } from '../api/types';
import { classes } from '../ui/format';
import { VirtualList } from '../ui/VirtualList';
import { isNumeric } from './series';
import './rows.css';

const longestShown = 2000;
const sampledRows = 50;

/** Widths in characters. They only grow, so that columns stand still as rows pass. */
function useWidths(columns: Column[], rows: Row[]): number[] {
  const [widths, setWidths] = useState<number[]>([]);
  const sample = [...rows.slice(0, sampledRows), ...rows.slice(-sampledRows)];
  const needed = columns.map(({ name }, i) => {
    const longest = Math.max(4, name.length + 1, ...sample.map((row) => row[i]?.length ?? 0));
    return Math.max(widths[i] ?? 0, Math.min(longest, columns.length === 1 ? 200 : 64));
  });
  if (needed.some((width, i) => width !== widths[i])) setWidths(needed);
  return needed;
}

export function RowTable({ columns, rows }: { columns: Column[]; rows: Row[] }) {
  const widths = useWidths(columns, rows);
  const style = { gridTemplateColumns: widths.map((width) => `calc(${width}ch + 25px)`).join(' ') };
  const alignments = columns.map((column) => classes('clip', isNumeric(column) && 'number'));
  const header = (
    <div className="table-row table-head" role="row" style={style}>
      {columns.map(({ name, type }, i) => (
        <div key={i} role="columnheader" className={alignments[i]} title={`${name} ${type}`}>
          <span>{name}</span>
        </div>
      ))}
    </div>
  );
  return (
    <VirtualList
      className="table"
      role="table"
      aria-label="Rows"
      aria-rowcount={rows.length + 1}
      tabIndex={0}
      items={rows}
      rowHeight={25}
      header={header}
    >
      {(row) => (
        <div className="table-row" role="row" style={style}>
          {row.map((value, i) => {
            const text = value?.slice(0, longestShown);
            return (
              <div key={i} role="cell" className={classes(alignments[i], value === null && 'null')} title={text}>
                {text ?? 'NULL'}
              </div>
            );
          })}
        </div>
      )}
    </VirtualList>
  );
}
