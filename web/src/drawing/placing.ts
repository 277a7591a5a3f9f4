import { heightFor } from '../canvas/Card';
import { layOut, type Point } from '../canvas/layout';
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
      last: box.kind === 'output' || box.kind === 'outlet',
    })),
    sheet.arcs.map(({ from, to }) => ({ from: from.box, fromPort: from.port, to: to.box, toPort: to.port })),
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

/** The first place, from a point downwards, where a new box covers no other. */
export function freePlace(sheet: Sheet, { x, y }: Point): Point {
  const column = sheet.boxes.filter((box) => Math.abs((box.x ?? 0) - x) < boxWidth).map((box) => box.y ?? 0);
  for (const top of column.sort((a, b) => a - b)) if (Math.abs(top - y) < pitch.y) y = top + pitch.y;
  return { x: Math.round(x), y: Math.round(y) };
}
