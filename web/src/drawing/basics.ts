import type { Problem } from '../api/types';
import type { Arc, Box, Drawing, Port, Sheet } from './model';

/** Why an edit cannot be made. */
export class Refusal extends Error implements Problem {
  constructor(
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}

/** Random, so that two people's new sheets never clash. */
export const newId = () => crypto.getRandomValues(new Uint32Array(2)).reduce((id, n) => id + n.toString(36), '');

export const newArc = (from: Port, to: Port, name?: string): Arc => ({ id: newId(), from, to, ...(name && { name }) });

export const samePort = (a: Port, b: Port) => a.box === b.box && a.port === b.port;

/** A name that is not yet taken, which then is. */
export function takeName(wanted: string, taken: Set<string>): string {
  const stem = wanted.replace(/\d+$/, '');
  let name = wanted;
  for (let n = 2; taken.has(name); n++) name = `${stem}${n}`;
  taken.add(name);
  return name;
}

export const namesOf = (things: Iterable<{ name: string }>) => new Set([...things].map(({ name }) => name));

export function sheetOf(drawing: Drawing, id: string): Sheet {
  const sheet = drawing.sheets.get(id);
  if (!sheet) throw new Refusal('This superbox no longer exists.');
  return sheet;
}

export function withSheets(drawing: Drawing, ...changed: Sheet[]): Drawing {
  const sheets = new Map(drawing.sheets);
  for (const sheet of changed) sheets.set(sheet.id, sheet);
  return { ...drawing, sheets };
}

export function withBox(sheet: Sheet, id: string, change: (box: Box) => Box): Sheet {
  return { ...sheet, boxes: sheet.boxes.map((box) => (box.id === id ? change(box) : box)) };
}

/** The sheet inside a box, if it is a superbox of this drawing. */
export const innerSheet = (drawing: Drawing, box: Box) =>
  box.kind === 'superbox' ? drawing.sheets.get(box.modifier.sheet ?? '') : undefined;

/** A sheet's inlets or outlets, in the order of their ports. */
export function portBoxes(sheet: Sheet, kind: 'inlet' | 'outlet'): Box[] {
  return sheet.boxes.filter((box) => box.kind === kind).sort((a, b) => (a.modifier.port ?? 0) - (b.modifier.port ?? 0));
}

/** The sheets inside some boxes, at any depth. */
export function sheetsWithin(drawing: Drawing, boxes: Box[]): Set<Sheet> {
  const inside = (boxes: Box[]) => boxes.flatMap((box) => innerSheet(drawing, box) ?? []);
  const found = new Set(inside(boxes));
  for (const sheet of found) for (const inner of inside(sheet.boxes)) found.add(inner);
  return found;
}

/** The sheets that lead from the root to a sheet, both included. */
export function pathTo(drawing: Drawing, id: string): Sheet[] {
  const root = sheetOf(drawing, drawing.root);
  const paths = new Map([[root, [root]]]);
  for (const [sheet, path] of paths) {
    if (sheet.id === id) return path;
    for (const box of sheet.boxes) {
      const inner = innerSheet(drawing, box);
      if (inner && !paths.has(inner)) paths.set(inner, [...path, inner]);
    }
  }
  return [root, sheetOf(drawing, id)];
}

/** The top left corner of some boxes. */
export function cornerOf(boxes: Box[]) {
  const least = (axis: 'x' | 'y') => boxes.reduce((so, box) => Math.min(so, box[axis] ?? 0), Infinity);
  return { x: least('x'), y: least('y') };
}

export const shifted = (box: Box, dx: number, dy: number): Box => ({ ...box, x: (box.x ?? 0) + dx, y: (box.y ?? 0) + dy });
