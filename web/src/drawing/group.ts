import { typedName } from '../sql/completion';
import { downstream } from './arcs';
import {
  cornerOf,
  innerSheet,
  namesOf,
  newArc,
  newId,
  portBoxes,
  Refusal,
  samePort,
  sheetOf,
  shifted,
  takeName,
  withSheets,
} from './basics';
import type { Arc, Box, Drawing, Kinds, Port, Sheet } from './model';
import { pitch } from './placing';
import { neededInputs, portsIn } from './ports';

/** An edit's outcome, and what it leaves selected. */
export interface Edited {
  drawing: Drawing;
  selection: string[];
}

const ends = new Set(['input', 'output', 'sink', 'inlet', 'outlet']);
export const isGroupable = (box: Box) => !ends.has(box.kind);

/** Gathers the inlets or the outlets of a new sheet, one for each key, in a column. */
function portColumn(kind: 'inlet' | 'outlet', x: number, y: number, names: Set<string>) {
  const boxes = new Map<string, Box>();
  const at = (key: unknown[], row_type?: string) => {
    const port = boxes.size;
    const box = boxes.get(JSON.stringify(key)) ?? {
      id: newId(),
      kind,
      name: takeName(kind === 'inlet' ? 'input' : 'output', names),
      x,
      y: y + port * pitch.y,
      modifier: { port, ...(row_type && { row_type }) },
    };
    const isNew = boxes.set(JSON.stringify(key), box).size > port;
    return { inside: { box: box.id, port: 0 }, port: box.modifier.port ?? 0, isNew };
  };
  return { at, boxes };
}

/** Moves boxes into a new superbox, which has a port for each arc that crosses its edge and for each loose end. */
export function group(
  drawing: Drawing,
  sheetId: string,
  ids: ReadonlySet<string>,
  kinds: Kinds,
  reserved: Iterable<string> = [],
): Edited {
  const sheet = sheetOf(drawing, sheetId);
  const members = sheet.boxes.filter((box) => ids.has(box.id) && isGroupable(box));
  if (members.length === 0) throw new Refusal('Select the boxes to group.', 'Inputs, outputs and ports stay outside a superbox.');
  const inside = new Set(members.map(({ id }) => id));
  const point = sheet.arcs.find(({ from, to, name }) => name && inside.has(from.box) && inside.has(to.box));
  if (point) {
    throw new Refusal(
      `The connection point "${point.name}" cannot be inside a superbox.`,
      'Group the boxes on each side of it separately, or clear its name.',
    );
  }
  const leaving = sheet.arcs.filter(({ from, to }) => inside.has(from.box) && !inside.has(to.box));
  if (
    [
      ...downstream(
        sheet.arcs,
        leaving.map(({ to }) => to.box),
      ),
    ].some((id) => inside.has(id))
  ) {
    throw new Refusal(
      'Rows would leave this superbox and come back into it, which is a cycle.',
      'Select the boxes in between too.',
    );
  }

  const corner = cornerOf(members);
  const right = members.reduce((most, box) => Math.max(most, box.x ?? 0), corner.x);
  const names = namesOf(members);
  const inlets = portColumn('inlet', corner.x - pitch.x, corner.y, names);
  const outlets = portColumn('outlet', right + pitch.x, corner.y, names);
  const id = newId();
  const outer: Arc[] = [];
  const inner: Arc[] = [];
  for (const arc of sheet.arcs) {
    if (inside.has(arc.from.box) === inside.has(arc.to.box)) {
      (inside.has(arc.to.box) ? inner : outer).push(arc);
    } else if (inside.has(arc.to.box)) {
      const inlet = inlets.at([arc.from.box, arc.from.port, arc.name]);
      if (inlet.isNew) outer.push({ ...arc, to: { box: id, port: inlet.port } });
      inner.push(newArc(inlet.inside, arc.to));
    } else {
      const outlet = outlets.at([arc.from.box, arc.from.port]);
      if (outlet.isNew) inner.push(newArc(arc.from, outlet.inside));
      outer.push({ ...arc, from: { box: id, port: outlet.port } });
    }
  }

  const ports = portsIn(drawing, sheet, kinds);
  const fed = new Set(inner.map(({ to }) => `${to.port} ${to.box}`));
  const read = new Set(inner.map(({ from }) => from.box));
  for (const box of members) {
    neededInputs(ports(box)).forEach((_, port) => {
      if (!fed.has(`${port} ${box.id}`))
        inner.push(newArc(inlets.at([box.id, port], box.port_types?.[port]).inside, { box: box.id, port }));
    });
    if (!read.has(box.id) && ports(box).outputs.length > 0)
      inner.push(newArc({ box: box.id, port: 0 }, outlets.at([box.id, 0]).inside));
  }

  // The boxes may name their old sheet's parameters, so those are handed on.
  const { parameters } = sheet;
  const name = takeName('superbox', new Set([...namesOf(drawing.sheets.values()), ...reserved]));
  const contents: Sheet = {
    id: newId(),
    name,
    boxes: [...inlets.boxes.values(), ...members, ...outlets.boxes.values()],
    arcs: inner,
    parameters,
  };
  const handedOn = parameters && Object.fromEntries(parameters.map((parameter) => [parameter.name, typedName(parameter.name)]));
  const superbox: Box = { id, kind: 'superbox', name, ...corner, modifier: { sheet: contents.id, arguments: handedOn } };
  const boxes = [...sheet.boxes.filter((box) => !inside.has(box.id)), superbox];
  return { drawing: withSheets(drawing, { ...sheet, boxes, arcs: outer }, contents), selection: [id] };
}

/** Puts a superbox's contents in its place, and moves what is to the right of it out of their way. */
export function ungroup(drawing: Drawing, sheetId: string, id: string): Edited {
  const sheet = sheetOf(drawing, sheetId);
  const superbox = sheet.boxes.find((box) => box.id === id);
  const contents = superbox && innerSheet(drawing, superbox);
  if (!superbox || !contents) throw new Refusal('Select a superbox of this draft to ungroup.');
  const own = contents.parameters?.find(({ name }) => superbox.modifier.arguments?.[name] !== typedName(name));
  if (own) {
    throw new Refusal(
      `The parameter "${own.name}" would have no value outside this superbox.`,
      'Open it, write the value in its place, and remove the parameter.',
    );
  }

  const members = contents.boxes.filter(({ kind }) => kind !== 'inlet' && kind !== 'outlet');
  const fresh = new Map(members.map((box) => [box.id, newId()]));
  const [inlets, outlets] = [portBoxes(contents, 'inlet'), portBoxes(contents, 'outlet')];
  const renamed = ({ box, port }: Port) => ({ box: fresh.get(box) ?? box, port });
  /** Where an inner arc's rows really come from, and the connection point that they pass. */
  const origin = (arc: Arc): { from: Port; name?: string } | undefined => {
    if (fresh.has(arc.from.box)) return { from: renamed(arc.from), name: arc.name };
    const port = inlets.findIndex((inlet) => inlet.id === arc.from.box);
    return sheet.arcs.find(({ to }) => samePort(to, { box: id, port }));
  };

  const within = contents.arcs.flatMap((arc) => {
    const source = fresh.has(arc.to.box) && origin(arc);
    return source ? newArc(source.from, renamed(arc.to), source.name) : [];
  });
  const around = sheet.arcs.flatMap((arc) => {
    if (arc.from.box !== id) return arc.to.box === id ? [] : arc;
    const last = contents.arcs.find(({ to }) => to.box === outlets[arc.from.port]?.id);
    const source = last && origin(last);
    return source ? { ...arc, from: source.from, name: arc.name ?? source.name } : [];
  });

  const corner = cornerOf(members);
  const { x = 0, y = 0 } = superbox;
  const others = sheet.boxes.filter((box) => box !== superbox);
  const names = namesOf(others);
  const copies = members.map((box) => ({
    ...shifted(box, x - corner.x, y - corner.y),
    id: fresh.get(box.id) ?? box.id,
    name: box.kind === 'input' ? box.name : takeName(box.name, names),
  }));
  const isRight = (box: Box) => (box.x ?? 0) > x + pitch.x / 2;
  const overlap = copies.reduce((most, box) => Math.max(most, box.x ?? 0), x) + pitch.x - cornerOf(others.filter(isRight)).x;
  const boxes = [...others.map((box) => (overlap > 0 && isRight(box) ? shifted(box, overlap, 0) : box)), ...copies];
  return { drawing: withSheets(drawing, { ...sheet, boxes, arcs: [...around, ...within] }), selection: [...fresh.values()] };
}
