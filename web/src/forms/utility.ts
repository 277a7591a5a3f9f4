import type { UtilityPoint } from '../drawing/model';

export interface Bounds {
  least?: number;
  most?: number;
}

export interface Scale {
  from: number;
  to: number;
  /** The least difference in x that a drag or a key makes. */
  step: number;
}

const clamp = (n: number, low: number, high: number) => Math.min(Math.max(n, low), high);
const roundTo = (n: number, step: number) => Number((Math.round(n / step) * step).toPrecision(12));

/** An axis with round ends, and room to drag the outer points further out. */
export function scaleFor(points: UtilityPoint[], { least, most }: Bounds): Scale {
  const low = least ?? points[0]?.x ?? 0;
  const high = most ?? points.at(-1)?.x ?? 1;
  const span = high - low || 1;
  const unit = 10 ** Math.floor(Math.log10(span / 2));
  const outwards = (end: number, way: number) => roundTo(end + way * (span / 10 + unit / 2), unit);
  return { from: least ?? outwards(low, -1), to: most ?? outwards(high, 1), step: unit / (span / unit >= 10 ? 10 : 100) };
}

/** Moves a point as near to a place as its neighbours and the bounds allow. */
export function movePoint(
  points: UtilityPoint[],
  index: number,
  to: UtilityPoint,
  { least = -Infinity, most = Infinity }: Bounds,
  step: number,
): UtilityPoint[] {
  const low = Math.max(least, (points[index - 1]?.x ?? -Infinity) + step);
  const high = Math.min(most, (points[index + 1]?.x ?? Infinity) - step);
  const x = low > high ? (points[index]?.x ?? to.x) : Number(clamp(roundTo(to.x, step), low, high).toPrecision(12));
  return points.with(index, { x, utility: clamp(roundTo(to.utility, 0.01), 0, 1) });
}

/** Adds a point on the line, in the middle of its longest stretch, or else after the only one. */
export function addPoint(points: UtilityPoint[], scale: Scale): { points: UtilityPoint[]; index: number } {
  const gap = (i: number) => (points[i + 1]?.x ?? -Infinity) - (points[i]?.x ?? 0);
  const widest = points.reduce((best, _, i) => (gap(i) > gap(best) ? i : best), 0);
  const left = points[widest] ?? { x: scale.from, utility: 1 };
  const right = points[widest + 1] ?? { ...left, x: left.x < scale.to ? scale.to : scale.from };
  const added = {
    x: Number(((left.x + right.x) / 2).toPrecision(12)),
    utility: roundTo((left.utility + right.utility) / 2, 0.01),
  };
  const sorted = [...points, added].sort((a, b) => a.x - b.x);
  return { points: sorted, index: sorted.indexOf(added) };
}
