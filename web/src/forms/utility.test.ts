import { expect, test } from 'vitest';
import { addPoint, movePoint, scaleFor } from './utility';

const points = [
  { x: 0, utility: 1 },
  { x: 200, utility: 1 },
  { x: 2000, utility: 0 },
];

test('a point stays between its neighbours, and its utility between 0 and 1', () => {
  expect(movePoint(points, 1, { x: 5000, utility: 7 }, {}, 10)[1]).toEqual({ x: 1990, utility: 1 });
  expect(movePoint(points, 0, { x: -50, utility: 0.333 }, { least: 0 }, 10)[0]).toEqual({ x: 0, utility: 0.33 });
});

test('an open end of the axis leaves room to drag further', () => {
  expect(scaleFor(points, { least: 0 })).toEqual({ from: 0, to: 3000, step: 10 });
});

test('a new point leaves the line as it is', () => {
  expect(addPoint(points, scaleFor(points, {}))).toEqual({ index: 2, points: points.toSpliced(2, 0, { x: 1100, utility: 0.5 }) });
});
