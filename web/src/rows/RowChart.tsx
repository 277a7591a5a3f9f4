import { ChartLine } from 'lucide-react';
import { useEffect, useMemo, useRef, useState } from 'react';
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import type { Column, Row } from '../api/types';
import { Select } from '../ui/fields';
import { brief } from '../ui/format';
import { Empty } from '../ui/Note';
import { hasChanges } from './result';
import { isNumeric, isTimestamp, mostSeries, toSeries, type Axes, type Series } from './series';

// A canvas cannot follow the theme's variables, so these are legible on both backgrounds.
const colours = ['#6366f1', '#f0803c', '#14a894', '#e0529c', '#3b9cf0', '#c9a015', '#9b6be8', '#7b8798'];
const axis = {
  stroke: '#858ea0',
  font: '11px Inter, sans-serif',
  grid: { stroke: '#858ea022', width: 1 },
  ticks: { show: false },
};

function defaultAxes(columns: Column[]): Axes {
  const fractional = columns.findIndex((column) => isNumeric(column) && !column.type.includes('int'));
  return {
    x: columns.findIndex(isTimestamp),
    y: fractional >= 0 ? fractional : columns.findLastIndex(isNumeric),
    key: columns.findIndex(({ type }) => /^(text|character|varchar)/.test(type)),
  };
}

export function RowChart({ columns: all, rows }: { columns: Column[]; rows: Row[] }) {
  const changes = hasChanges(all);
  const columns = changes ? all.slice(0, -2) : all;
  const [axes, setAxes] = useState(() => defaultAxes(columns));
  const series = useMemo(() => toSeries(changes ? rows.filter((row) => row.at(-2) === '1') : rows, axes), [rows, axes, changes]);
  if (axes.y < 0) return <Empty icon={ChartLine} title="No numbers to chart" />;

  const choose = (label: string, name: keyof Axes, fits: (column: Column) => boolean, none?: string) => (
    <Select
      label={label}
      value={String(axes[name])}
      choices={[
        ...(none ? [['-1', none] as const] : []),
        ...columns.flatMap((c, i) => (fits(c) ? [[String(i), c.name] as const] : [])),
      ]}
      onChange={(value) => setAxes({ ...axes, [name]: Number(value) })}
    />
  );
  return (
    <figure className="chart fill" aria-label="Chart">
      <div className="row muted">
        {choose('Value to chart', 'y', isNumeric)} by {choose('Horizontal axis', 'x', isTimestamp, 'arrival')} for each
        {choose('Column that splits the lines', 'key', (column) => !isTimestamp(column), '—')}
      </div>
      <Plot series={series} time={axes.x >= 0} />
      {axes.key >= 0 && (
        <figcaption>
          {series.names.map((name, i) => (
            <span key={name} className="clip">
              <i style={{ background: colours[i] }} />
              {name}
            </span>
          ))}
          {series.cut && <span>the first {mostSeries} only</span>}
        </figcaption>
      )}
    </figure>
  );
}

function Plot({ series, time }: { series: Series; time: boolean }) {
  const frame = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const lines = series.names.length;
  useEffect(() => {
    const element = frame.current;
    if (!element) return;
    const size = () => ({ width: element.clientWidth, height: element.clientHeight });
    const clock = (_: uPlot, ticks: number[]) => ticks.map((tick) => tickLabel(tick, (ticks[1] ?? tick) - (ticks[0] ?? tick)));
    const chart = new uPlot(
      {
        ...size(),
        legend: { show: false },
        cursor: { show: false },
        padding: [8, 36, 0, 0],
        scales: { x: { time } },
        axes: [
          { ...axis, size: 24, space: 90, ...(time && { values: clock }) },
          {
            ...axis,
            size: 48,
            values: (_, ticks) => ticks.map((tick) => (Math.abs(tick) < 1e5 ? String(+tick.toPrecision(6)) : brief(tick))),
          },
        ],
        series: [
          {},
          ...colours
            .slice(0, Math.max(lines, 1))
            .map((stroke) => ({ stroke, width: 1.5, spanGaps: true, points: { size: 4, fill: stroke } })),
        ],
      },
      [[], ...Array.from({ length: Math.max(lines, 1) }, () => [])],
      element,
    );
    const observer = new ResizeObserver(() => chart.setSize(size()));
    observer.observe(element);
    plot.current = chart;
    return () => {
      observer.disconnect();
      chart.destroy();
    };
  }, [lines, time]);
  useEffect(() => plot.current?.setData([series.xs, ...(lines ? series.ys : [[]])]), [series, lines, time]);
  return <div ref={frame} className="plot" />;
}

/** A time on the axis, as precise as the step between two ticks needs. */
function tickLabel(seconds: number, step: number): string {
  const time = new Date(seconds * 1000);
  if (step >= 86_400) return time.toLocaleDateString();
  return time.toLocaleTimeString('en-GB', { timeStyle: 'medium' }) + (step < 1 ? (seconds % 1).toFixed(3).slice(1) : '');
}
