import { newArc, Refusal, samePort } from './basics';
import type { Arc, Port, Sheet } from './model';

/** Some boxes, and all that their rows reach. */
export function downstream(arcs: Arc[], starts: Iterable<string>): Set<string> {
  const next = new Map<string, string[]>();
  for (const { from, to } of arcs) {
    if (!next.get(from.box)?.push(to.box)) next.set(from.box, [to.box]);
  }
  const reached = new Set(starts);
  for (const box of reached) for (const target of next.get(box) ?? []) reached.add(target);
  return reached;
}

export function connect(sheet: Sheet, from: Port, to: Port): Sheet {
  if (downstream(sheet.arcs, [to.box]).has(from.box)) {
    throw new Refusal(
      'That arc would make a cycle.',
      'To feed rows back, end the branch in a Sink box, which writes them to an input stream.',
    );
  }
  if (sheet.arcs.some((arc) => samePort(arc.to, to))) {
    throw new Refusal('That input already has an arc.', 'Delete the arc first, or merge the two with a Union box.');
  }
  return { ...sheet, arcs: [...sheet.arcs, newArc(from, to)] };
}

/** Gives an input another source, or none. */
export function replug(sheet: Sheet, from: Port | undefined, to: Port): Sheet {
  const unplugged = { ...sheet, arcs: sheet.arcs.filter((arc) => !samePort(arc.to, to)) };
  return from ? connect(unplugged, from, to) : unplugged;
}

/** Leads an arc through a box. A connection point stays before it, and so keeps the rows that it had. */
export function splice(sheet: Sheet, arc: Arc, box: string): Sheet {
  const port = { box, port: 0 };
  return { ...sheet, arcs: [...sheet.arcs.filter(({ id }) => id !== arc.id), { ...arc, to: port }, newArc(port, arc.to)] };
}

/** Removes boxes and arcs by their ids. The boxes that they fed keep their modifiers. */
export function remove(sheet: Sheet, ids: ReadonlySet<string>): Sheet {
  return {
    ...sheet,
    boxes: sheet.boxes.filter(({ id }) => !ids.has(id)),
    arcs: sheet.arcs.filter(({ id, from, to }) => !ids.has(id) && !ids.has(from.box) && !ids.has(to.box)),
  };
}

export function nameArc(sheet: Sheet, id: string, name: string): Sheet {
  return { ...sheet, arcs: sheet.arcs.map((arc) => (arc.id === id ? { ...arc, name: name || undefined } : arc)) };
}
