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
const isResult = ({ kind }: Box) => kind === 'output' || kind === 'sink';
const definesStream = ({ kind, modifier }: Box) => kind === 'input' && Boolean(modifier.fields ?? modifier.row_type);
const pointsOf = (arcs: Arc[]) => arcs.flatMap(({ name }) => name ?? []);

/** The names under which a clip's outputs and connection points deploy. */
const resultsOf = ({ boxes, arcs }: Clip) => new Set([...namesOf(boxes.filter(isResult)), ...pointsOf(arcs)]);

/** The names that a clip would put in the catalog. */
export const catalogNamesOf = (clip: Clip) => new Set([...resultsOf(clip), ...namesOf(clip.sheets)]);

/**
 * Adds a copy that shares nothing with the original. All but inputs, which name what they read, get names of their own.
 * What would deploy keeps clear of the `reserved` names too.
 */
export function paste(drawing: Drawing, sheetId: string, clip: Clip, at: Point, reserved: Iterable<string> = []): Edited {
  const sheet = sheetOf(drawing, sheetId);
  const atRoot = sheetId === drawing.root;
  if (atRoot && clip.boxes.some(isPort)) throw new Refusal('Inlets and outlets belong inside a superbox.');
  if (!atRoot && clip.boxes.some(isResult))
    throw new Refusal('Outputs and sinks belong on the top sheet.', 'Rows leave a superbox through an Outlet.');

  const names = new Set([...namesOf(sheet.boxes), ...pointsOf(sheet.arcs)]);
  const sheetNames = new Set([...namesOf(drawing.sheets.values()), ...reserved]);
  const copies = new Map(clip.sheets.map(({ id, name }) => [id, { id: newId(), name: takeName(name, sheetNames) }]));
  const relinked = (box: Box): Box => {
    const inner = copies.get(box.modifier.sheet ?? '');
    return inner ? { ...box, name: inner.name, modifier: { ...box.modifier, sheet: inner.id } } : box;
  };
  // An output, the arcs of that name and the inputs that read it are one stream, and stay so.
  const resultNames = new Set([...names, ...sheetNames]);
  const results = new Map(atRoot ? [...resultsOf(clip)].map((name) => [name, takeName(name, resultNames)]) : []);
  const defined = namesOf(sheetOf(drawing, drawing.root).boxes.filter(definesStream));
  const adapted = (box: Box): Partial<Box> => {
    if (isResult(box)) return { name: results.get(box.name) };
    if (box.kind === 'input') {
      // A stream is defined and generated once, so a second input only reads it.
      const modifier = defined.has(box.name) ? { since: box.modifier.since, schema: box.modifier.schema } : box.modifier;
      return { name: results.get(box.name) ?? box.name, modifier };
    }
    // New ports come after those that are there.
    const modifier = isPort(box) ? { ...box.modifier, port: sheet.boxes.length + (box.modifier.port ?? 0) } : box.modifier;
    return { name: takeName(box.name, names), modifier };
  };

  const ids = new Map(clip.boxes.map(({ id }) => [id, newId()]));
  const renamed = (id: string) => ids.get(id) ?? id;
  const corner = cornerOf(clip.boxes);
  const boxes = clip.boxes
    .map(relinked)
    .map((box) => ({ ...shifted(box, at.x - corner.x, at.y - corner.y), ...adapted(box), id: renamed(box.id) }));
  const arcs = clip.arcs.map(({ from, to, name }) =>
    newArc({ ...from, box: renamed(from.box) }, { ...to, box: renamed(to.box) }, name && results.get(name)),
  );
  const inner = clip.sheets.map((original) => ({ ...original, ...copies.get(original.id), boxes: original.boxes.map(relinked) }));
  return {
    drawing: withSheets(drawing, { ...sheet, boxes: [...sheet.boxes, ...boxes], arcs: [...sheet.arcs, ...arcs] }, ...inner),
    selection: [...ids.values()],
  };
}
