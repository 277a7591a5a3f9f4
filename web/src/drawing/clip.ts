import type { Point } from '../canvas/layout';
import { cornerOf, namesOf, newArc, newId, Refusal, sheetOf, sheetsWithin, shifted, takeName, withSheets } from './basics';
import type { Edited } from './group';
import type { Arc, Box, Drawing, Sheet } from './model';

/** Boxes apart from any drawing: with the arcs between them, and the sheets inside them. */
export interface Clip {
  boxes: Box[];
  arcs: Arc[];
  sheets: Sheet[];
}

export function copy(drawing: Drawing, sheetId: string, ids: ReadonlySet<string>): Clip {
  const sheet = sheetOf(drawing, sheetId);
  const boxes = sheet.boxes.filter(({ id }) => ids.has(id));
  return {
    boxes,
    arcs: sheet.arcs.filter(({ from, to }) => ids.has(from.box) && ids.has(to.box)),
    sheets: [...sheetsWithin(drawing, boxes)],
  };
}

const isPort = ({ kind }: Box) => kind === 'inlet' || kind === 'outlet';

/** Adds a copy that shares nothing with the original. All but inputs, which name what they read, get names of their own. */
export function paste(drawing: Drawing, sheetId: string, clip: Clip, at: Point): Edited {
  const sheet = sheetOf(drawing, sheetId);
  if (sheetId === drawing.root && clip.boxes.some(isPort)) throw new Refusal('Inlets and outlets belong inside a superbox.');
  const sheetNames = namesOf(drawing.sheets.values());
  const copies = new Map(clip.sheets.map(({ id, name }) => [id, { id: newId(), name: takeName(name, sheetNames) }]));
  const relinked = (box: Box): Box => {
    const inner = copies.get(box.modifier.sheet ?? '');
    return inner ? { ...box, name: inner.name, modifier: { ...box.modifier, sheet: inner.id } } : box;
  };

  const names = new Set([...namesOf(sheet.boxes), ...sheet.arcs.flatMap(({ name }) => name ?? [])]);
  const ids = new Map(clip.boxes.map(({ id }) => [id, newId()]));
  const renamed = (id: string) => ids.get(id) ?? id;
  const corner = cornerOf(clip.boxes);
  const boxes = clip.boxes.map(relinked).map((box) => ({
    ...shifted(box, at.x - corner.x, at.y - corner.y),
    id: renamed(box.id),
    name: box.kind === 'input' ? box.name : takeName(box.name, names),
    // New ports come after those that are there.
    modifier: isPort(box) ? { ...box.modifier, port: sheet.boxes.length + (box.modifier.port ?? 0) } : box.modifier,
  }));
  const arcs = clip.arcs.map(({ from, to, name }) =>
    newArc({ ...from, box: renamed(from.box) }, { ...to, box: renamed(to.box) }, name && takeName(name, names)),
  );
  const inner = clip.sheets.map((original) => ({ ...original, ...copies.get(original.id), boxes: original.boxes.map(relinked) }));
  return {
    drawing: withSheets(drawing, { ...sheet, boxes: [...sheet.boxes, ...boxes], arcs: [...sheet.arcs, ...arcs] }, ...inner),
    selection: [...ids.values()],
  };
}
