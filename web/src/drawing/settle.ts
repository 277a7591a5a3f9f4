import { portBoxes, sheetOf, sheetsWithin, withSheets } from './basics';
import type { Arc, Drawing, Sheet } from './model';

/** Completes an edit with what follows from it elsewhere in the drawing. */
export function settle(before: Drawing, edited: Drawing): Drawing {
  let drawing = dropUnused(before, edited);
  for (const { id } of [...drawing.sheets.values()].filter((sheet) => sheet !== before.sheets.get(sheet.id))) {
    const sheet = numberPorts(sheetOf(drawing, id));
    const old = before.sheets.get(id);
    drawing = withSheets(drawing, closeUpUnions(sheet));
    if (old) drawing = followPorts(drawing, old, sheet);
  }
  return drawing;
}

/** A sheet goes with the last superbox that used it. */
export function dropUnused(before: Drawing, after: Drawing): Drawing {
  const used = (drawing: Drawing) =>
    new Set([...sheetsWithin(drawing, sheetOf(drawing, drawing.root).boxes)].map(({ id }) => id));
  const [was, is] = [used(before), used(after)];
  return { ...after, sheets: new Map([...after.sheets].filter(([id]) => id === after.root || is.has(id) || !was.has(id))) };
}

/** Numbers the inlets, and the outlets, from 0 with no gaps. */
function numberPorts(sheet: Sheet): Sheet {
  const numbers = new Map(
    (['inlet', 'outlet'] as const).flatMap((kind) => portBoxes(sheet, kind).map((box, port) => [box, port] as const)),
  );
  if ([...numbers].every(([box, port]) => (box.modifier.port ?? 0) === port)) return sheet;
  return {
    ...sheet,
    boxes: sheet.boxes.map((box) => (numbers.has(box) ? { ...box, modifier: { ...box.modifier, port: numbers.get(box) } } : box)),
  };
}

/** A union's inputs have no gaps between them. */
function closeUpUnions(sheet: Sheet): Sheet {
  const unions = new Map(sheet.boxes.filter(({ kind }) => kind === 'union').map(({ id }) => [id, [] as Arc[]]));
  for (const arc of sheet.arcs) unions.get(arc.to.box)?.push(arc);
  const moved = new Map<Arc, Arc>();
  for (const arcs of unions.values()) {
    // The first two ports are always there, and may be plugged in either order.
    if (arcs.every(({ to }) => to.port < Math.max(2, arcs.length))) continue;
    arcs.sort((a, b) => a.to.port - b.to.port).forEach((arc, port) => moved.set(arc, { ...arc, to: { ...arc.to, port } }));
  }
  return moved.size === 0 ? sheet : { ...sheet, arcs: sheet.arcs.map((arc) => moved.get(arc) ?? arc) };
}

/** Keeps the arcs outside a superbox on the inlets and outlets that they were on, and removes those whose port has gone. */
function followPorts(drawing: Drawing, old: Sheet, sheet: Sheet): Drawing {
  const moves = (kind: 'inlet' | 'outlet') => {
    const now = portBoxes(sheet, kind).map(({ id }) => id);
    return portBoxes(old, kind).map(({ id }) => now.indexOf(id));
  };
  const [inlets, outlets] = [moves('inlet'), moves('outlet')];
  if ([inlets, outlets].every((ports) => ports.every((port, i) => port === i))) return drawing;

  const parents = [...drawing.sheets.values()].flatMap((parent) => {
    const uses = new Set(parent.boxes.filter((box) => box.modifier.sheet === sheet.id).map(({ id }) => id));
    const arcs = parent.arcs.map((arc) => {
      const from = uses.has(arc.from.box) ? (outlets[arc.from.port] ?? -1) : arc.from.port;
      const to = uses.has(arc.to.box) ? (inlets[arc.to.port] ?? -1) : arc.to.port;
      return from === arc.from.port && to === arc.to.port
        ? arc
        : { ...arc, from: { ...arc.from, port: from }, to: { ...arc.to, port: to } };
    });
    if (arcs.every((arc, i) => arc === parent.arcs[i])) return [];
    return { ...parent, arcs: arcs.filter(({ from, to }) => from.port >= 0 && to.port >= 0) };
  });
  return withSheets(drawing, ...parents);
}

/** Gives an inlet or an outlet another place among its fellows. */
export function movePort(sheet: Sheet, id: string, to: number): Sheet {
  const box = sheet.boxes.find((candidate) => candidate.id === id);
  if (box?.kind !== 'inlet' && box?.kind !== 'outlet') return sheet;
  const order = portBoxes(sheet, box.kind)
    .filter((other) => other !== box)
    .toSpliced(to, 0, box);
  return {
    ...sheet,
    boxes: sheet.boxes.map((b) => (order.includes(b) ? { ...b, modifier: { ...b.modifier, port: order.indexOf(b) } } : b)),
  };
}
