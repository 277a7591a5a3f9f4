import { Minus, Plus } from 'lucide-react';
import { useState, type KeyboardEvent, type PointerEvent } from 'react';
import type { UtilityPoint } from '../drawing/model';
import { IconButton } from '../ui/Button';
import { brief } from '../ui/format';
import { addPoint, movePoint, scaleFor, type Bounds, type Scale } from './utility';

const size = { width: 288, height: 112 };
const area = { left: 24, right: 276, top: 9, bottom: 92 };
const finest = 1e-6;

interface Props extends Bounds {
  name: string;
  axis: string;
  points: UtilityPoint[];
  onChange?: (points: UtilityPoint[]) => void;
}

/** A graph of utility, whose points are dragged, moved with the arrow keys, or typed. */
export function UtilityGraph({ name, axis, points: given, onChange, ...bounds }: Props) {
  const points = given.toSorted((a, b) => a.x - b.x);
  const [chosen, choose] = useState(0);
  // The axis stands still during a drag.
  const [held, hold] = useState<Scale>();
  const scale = held ?? scaleFor(points, bounds);
  const index = Math.min(chosen, points.length - 1);
  const point = points[index] ?? { x: 0, utility: 1 };
  const across = (x: number) => area.left + ((x - scale.from) / (scale.to - scale.from)) * (area.right - area.left);
  const up = (utility: number) => area.bottom - utility * (area.bottom - area.top);
  const move = (to: Partial<UtilityPoint>, step = scale.step) =>
    onChange?.(movePoint(points, index, { ...point, ...to }, bounds, step));
  const remove = () => points.length > 1 && onChange?.(points.toSpliced(index, 1));

  const drag = (event: PointerEvent<SVGCircleElement>) => {
    const matrix = event.currentTarget.getScreenCTM();
    if (!held || !matrix) return;
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(matrix.inverse());
    const share = Math.min(Math.max((x - area.left) / (area.right - area.left), 0), 1);
    move({ x: scale.from + share * (scale.to - scale.from), utility: (area.bottom - y) / (area.bottom - area.top) });
  };
  const press = (event: KeyboardEvent) => {
    const dx = { ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? 0;
    const dy = { ArrowDown: -0.05, ArrowUp: 0.05 }[event.key] ?? 0;
    if (dx || dy) move({ x: point.x + dx * scale.step, utility: point.utility + dy });
    else if (event.key === 'Delete' || event.key === 'Backspace') remove();
    else return;
    event.preventDefault();
  };
  const add = () => {
    const added = addPoint(points, scale);
    onChange?.(added.points);
    choose(added.index);
  };

  const level = (x: number, end?: UtilityPoint) => ({ x, utility: end?.utility ?? 0 });
  const line = [level(scale.from, points[0]), ...points, level(scale.to, points.at(-1))]
    .map(({ x, utility }) => `${across(x)},${up(utility)}`)
    .join(' ');
  return (
    <div className="utility">
      <svg viewBox={`0 0 ${size.width} ${size.height}`} role="group" aria-label={`Utility by ${name}`}>
        {[0, 0.5, 1].map((share) => {
          const x = scale.from + share * (scale.to - scale.from);
          return (
            <g key={share}>
              <line x1={area.left} x2={area.right} y1={up(share)} y2={up(share)} />
              <text x={area.left - 11} y={up(share) + 3} textAnchor="end">
                {share === 0.5 ? '' : share}
              </text>
              <text x={across(x)} y={size.height - 5} textAnchor="middle">
                {brief(x)}
              </text>
            </g>
          );
        })}
        <polygon points={`${area.left},${area.bottom} ${line} ${area.right},${area.bottom}`} />
        <polyline points={line} />
        {points.map(({ x, utility }, i) => (
          <circle
            key={i}
            className={i === index ? 'chosen' : undefined}
            cx={across(x)}
            cy={up(utility)}
            r={5}
            tabIndex={0}
            role="slider"
            aria-label={`Point ${i + 1} by ${name}`}
            aria-valuenow={utility}
            aria-valuetext={`${x}: ${utility}`}
            onFocus={() => choose(i)}
            onKeyDown={press}
            onPointerDown={(event) => {
              event.currentTarget.setPointerCapture(event.pointerId);
              choose(i);
              hold(scale);
            }}
            onPointerMove={drag}
            onLostPointerCapture={() => hold(undefined)}
          />
        ))}
      </svg>
      <div className="row">
        <NumberInput label={axis} value={point.x} onChange={(x) => move({ x }, finest)} />
        <NumberInput label="Utility" value={point.utility} onChange={(utility) => move({ utility }, finest)} />
        <IconButton icon={Plus} label={`Add a point by ${name}`} onClick={add} />
        <IconButton icon={Minus} label={`Remove the point by ${name}`} disabled={points.length < 2} onClick={remove} />
      </div>
    </div>
  );
}

/** It reports a number only when the typing ends, since each one is at once held between its neighbours. */
function NumberInput({ label, value, onChange }: { label: string; value: number; onChange: (value: number) => void }) {
  const [typed, setTyped] = useState<string>();
  const commit = () => {
    if (typed?.trim() && Number.isFinite(Number(typed))) onChange(Number(typed));
    setTyped(undefined);
  };
  return (
    <label className="row">
      <small>{label}</small>
      <input
        inputMode="decimal"
        value={typed ?? value}
        onChange={(event) => setTyped(event.target.value)}
        onBlur={commit}
        onKeyDown={(event) => event.key === 'Enter' && commit()}
      />
    </label>
  );
}
