import { heightFor } from '../canvas/Card';
import { layOut, type Point } from '../canvas/layout';
import { downstream } from './arcs';
import { cornerOf, shifted } from './basics';
import type { Box, Drawing, Kinds, Sheet } from './model';
import { portsIn } from './ports';

export const boxWidth = 168;
export const boxHeight = 68;
/** From one box to the next, across and down. */
export const pitch = { x: boxWidth + 56, y: boxHeight + 24 };

/** Lays out some boxes of a sheet, by default all, below the others. */
export function arrange(drawing: Drawing, sheet: Sheet, kinds: Kinds, chosen: (box: Box) => boolean = () => true): Sheet {
  const loose = sheet.boxes.filter(chosen);
  if (loose.length === 0) return sheet;
  const ports = portsIn(drawing, sheet, kinds);
  const top = sheet.boxes.reduce((lowest, box) => (chosen(box) ? lowest : Math.max(lowest, (box.y ?? 0) + pitch.y)), 0);
  const places = layOut(
    loose.map((box) => ({
      id: box.id,
      width: boxWidth,
      height: heightFor(ports(box), boxHeight),
      last: box.kind === 'outlet',
    })),
    sheet.arcs.map(({ from, to, name }) => ({
      from: from.box,
      fromPort: from.port,
      to: to.box,
      toPort: to.port,
      labelled: Boolean(name),
    })),
  );
  const boxes = sheet.boxes.map((box) => {
    const place = places.get(box.id);
    return place ? { ...box, x: place.x, y: place.y + top } : box;
  });
  return { ...sheet, boxes };
}

/** Makes a drawing of sheets from the server, and finds a place for each box that has none. */
export function placed(root: string, received: Sheet[], kinds: Kinds): Drawing {
  const sheets = received.map((sheet) => ({ ...sheet, boxes: sheet.boxes ?? [], arcs: sheet.arcs ?? [] }));
  const drawing = { root, sheets: new Map(sheets.map((sheet) => [sheet.id, sheet])) };
  const unplaced = (box: Box) => box.x === undefined || box.y === undefined;
  return { root, sheets: new Map(sheets.map((sheet) => [sheet.id, arrange(drawing, sheet, kinds, unplaced)])) };
}

/** The first place, from a point downwards, where a new box, or some boxes as they are arranged, cover no other. */
export function freePlace(sheet: Sheet, { x, y }: Point, boxes: Box[] = []): Point {
  const corner = cornerOf(boxes);
  const span = (axis: 'x' | 'y') => boxes.reduce((most, box) => Math.max(most, (box[axis] ?? 0) - corner[axis]), 0);
  const [width, height] = [span('x'), span('y')];
  const tops = sheet.boxes
    .filter(({ x: left = 0 }) => left > x - boxWidth && left < x + width + boxWidth)
    .map((box) => box.y ?? 0);
  for (const top of tops.sort((a, b) => a - b)) if (top > y - pitch.y && top < y + height + pitch.y) y = top + pitch.y;
  return { x: Math.round(x), y: Math.round(y) };
}

/** Moves a box, and all that its rows reach, to the right of a new box at `x`. */
export function makeRoom(sheet: Sheet, id: string, x: number): Sheet {
  const lack = x + pitch.x - (sheet.boxes.find((box) => box.id === id)?.x ?? 0);
  if (lack <= 0) return sheet;
  const moved = downstream(sheet.arcs, [id]);
  return { ...sheet, boxes: sheet.boxes.map((box) => (moved.has(box.id) ? shifted(box, lack, 0) : box)) };
}
