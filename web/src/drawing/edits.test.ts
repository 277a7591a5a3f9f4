import { describe, expect, test } from 'vitest';
import { connect, nameArc, remove, splice } from './arcs';
import { cornerOf, innerSheet, pathTo, Refusal, sheetOf, withBox, withSheets } from './basics';
import { copy, paste } from './clip';
import { group, ungroup } from './group';
import { forget, noHistory, record, travel } from './history';
import type { Arc, Box, Drawing, Kinds, Sheet } from './model';
import { freePlace, makeRoom, pitch, placed } from './placing';
import { portsIn } from './ports';
import { movePort, settle } from './settle';

const ports = {
  input: [0, 1],
  inlet: [0, 1],
  output: [1, 0],
  outlet: [1, 0],
  filter: [1, 2],
  map: [1, 1],
  join: [2, 1],
  union: [2, 1],
  superbox: [0, 0],
};
const kinds: Kinds = new Map(
  Object.entries(ports).map(([kind, [inputs, outputs]]) => {
    const names = (count = 0) => Array<string>(count).fill('');
    return [
      kind,
      {
        kind,
        title: kind,
        group: '',
        description: '',
        fields: [],
        inputs: names(inputs),
        outputs: names(outputs),
        variadic: kind === 'union',
      },
    ];
  }),
);

/** A drawing from arcs such as "filter.1>map2.0". A box's kind is its name, less any digits. */
function drawingOf(...texts: string[]): Drawing {
  const port = (text = '') => ({ box: text.split('.')[0] ?? '', port: Number(text.split('.')[1] ?? 0) });
  const arcs = texts.map((id) => ({ id, from: port(id.split('>')[0]), to: port(id.split('>')[1]) }));
  const names = new Set(arcs.flatMap(({ from, to }) => [from.box, to.box]));
  const boxes = [...names].map((name) => ({ id: name, name, kind: name.replace(/\d+$/, ''), modifier: { predicate: name } }));
  return placed('root', [{ id: 'root', name: 'main', boxes, arcs }], kinds);
}

/** A sheet's arcs, in the notation of drawingOf. */
function arcsOf({ boxes, arcs }: Sheet): string[] {
  const end = ({ box, port }: { box: string; port: number }) =>
    `${boxes.find(({ id }) => id === box)?.name}${port ? `.${port}` : ''}`;
  return arcs.map(({ from, to, name }) => `${end(from)}>${end(to)}${name ? ` as ${name}` : ''}`).sort();
}

const root = (drawing: Drawing) => sheetOf(drawing, 'root');
const named = (sheet: Sheet, name: string) => sheet.boxes.find((box) => box.name === name) as Box;
const inside = (drawing: Drawing, name: string, sheet = root(drawing)) => innerSheet(drawing, named(sheet, name)) as Sheet;
const ids = (sheet: Sheet, names: string[]) => new Set(names.map((name) => named(sheet, name).id));
const grouped = (drawing: Drawing, ...names: string[]) =>
  settle(drawing, group(drawing, 'root', ids(root(drawing), names), kinds).drawing);
const ungrouped = (drawing: Drawing, name: string) =>
  settle(drawing, ungroup(drawing, 'root', named(root(drawing), name).id).drawing);
const changed = (drawing: Drawing, sheet: Sheet) => settle(drawing, withSheets(drawing, sheet));

const withPoint = (drawing: Drawing, arc: string, name: string) => withSheets(drawing, nameArc(root(drawing), arc, name));

const forked = drawingOf(
  'input>filter',
  'input>join.1',
  'input2>map2',
  'filter>map',
  'filter.1>join',
  'map>output',
  'map>output2',
  'join>output3',
  'map2>output4',
);

describe('arcs', () => {
  const sheet = root(drawingOf('input>map', 'map>map2', 'map2>join'));

  test.each(['join', 'map2'])('a cycle from %s is refused, with a pointer to sinks', (box) => {
    const unplugged = remove(sheet, new Set(['map>map2']));
    expect(() => connect(unplugged, { box, port: 0 }, { box: 'map2', port: 0 })).toThrow(
      expect.objectContaining({ hint: expect.stringContaining('Sink') as string }),
    );
  });

  test('an output fans out, and an input takes one arc', () => {
    expect(arcsOf(connect(sheet, { box: 'map', port: 0 }, { box: 'join', port: 1 }))).toContain('map>join.1');
    expect(() => connect(sheet, { box: 'map', port: 0 }, { box: 'join', port: 0 })).toThrow('already has an arc');
  });

  test('a box keeps its modifier when what fed it is deleted', () => {
    const after = remove(sheet, new Set(['map']));
    expect(arcsOf(after)).toEqual(['map2>join']);
    expect(named(after, 'map2')).toBe(named(sheet, 'map2'));
  });

  test('a box is put on an arc, after its connection point, and what follows makes room', () => {
    const before = root(withPoint(drawingOf('input>map', 'map>output', 'filter>map2'), 'input>map', 'tap'));
    const x = named(before, 'map').x ?? NaN;
    const after = splice(makeRoom(before, 'map', x), before.arcs[0] as Arc, 'filter');
    expect(arcsOf(after)).toEqual(['filter>map', 'filter>map2', 'input>filter as tap', 'map>output']);
    expect(['map', 'output', 'map2'].map((name) => named(after, name).x)).toEqual([x + pitch.x, x + 2 * pitch.x, x]);
  });

  test('a union always has a spare input, and closes its gaps', () => {
    const three = drawingOf('input>union', 'input2>union.1', 'input3>union.2');
    expect(portsIn(three, root(three), kinds)(named(root(three), 'union')).inputs).toHaveLength(4);
    expect(arcsOf(root(changed(three, remove(root(three), new Set(['input'])))))).toEqual(['input2>union', 'input3>union.1']);
  });
});

describe('superboxes', () => {
  test('there is one port for each source that crosses the edge, and the ends stay outside', () => {
    const drawing = grouped(forked, 'input', 'filter', 'map', 'join', 'map2', 'output');
    expect(arcsOf(root(drawing))).toEqual([
      'input2>superbox.1',
      'input>superbox',
      'superbox.1>output3',
      'superbox.2>output4',
      'superbox>output',
      'superbox>output2',
    ]);
    expect(arcsOf(inside(drawing, 'superbox'))).toEqual([
      'filter.1>join',
      'filter>map',
      'input2>map2',
      'input>filter',
      'input>join.1',
      'join>output2',
      'map2>output3',
      'map>output',
    ]);
  });

  test('loose ends become ports', () => {
    expect(arcsOf(inside(grouped(drawingOf('map>join'), 'map', 'join'), 'superbox'))).toEqual([
      'input2>join.1',
      'input>map',
      'join>output',
      'map>join',
    ]);
  });

  test('a group that rows would leave and come back to is refused', () => {
    expect(() => grouped(drawingOf('map>map2', 'map2>map3'), 'map', 'map3')).toThrow('cycle');
  });

  test('ungrouping undoes any grouping', () => {
    const names = ['filter', 'map', 'join', 'map2'];
    for (let subset = 1; subset < 2 ** names.length; subset++) {
      const after = ungrouped(grouped(forked, ...names.filter((_, i) => subset & (1 << i))), 'superbox');
      expect(arcsOf(root(after))).toEqual(arcsOf(root(forked)));
      expect(after.sheets.size).toBe(1);
    }
  });

  test('connection points outlast grouping and ungrouping', () => {
    const plain = drawingOf('input>map', 'map>output');
    const drawing = withSheets(plain, { ...root(plain), arcs: root(plain).arcs.map((arc, i) => ({ ...arc, name: `tap${i}` })) });
    expect(arcsOf(root(grouped(drawing, 'map')))).toEqual(['input>superbox as tap0', 'superbox>output as tap1']);
    expect(arcsOf(root(ungrouped(grouped(drawing, 'map'), 'superbox')))).toEqual(arcsOf(root(drawing)));
  });

  test('a group with a connection point inside it is refused', () => {
    expect(() => grouped(withPoint(forked, 'filter>map', 'tap'), 'filter', 'map')).toThrow('"tap" cannot be inside');
  });

  test('ungrouped boxes do not take the names of their new neighbours', () => {
    const drawing = grouped(drawingOf('map>filter'), 'map');
    const clashing = withSheets(
      drawing,
      withBox(root(drawing), 'filter', (box) => ({ ...box, name: 'map' })),
    );
    expect(arcsOf(root(ungrouped(clashing, 'superbox')))).toEqual(['map2>map']);
  });

  test('they nest, and a deleted one takes its sheets with it', () => {
    const drawing = grouped(grouped(forked, 'filter'), 'superbox', 'map');
    const innermost = inside(drawing, 'superbox', inside(drawing, 'superbox2'));
    expect(pathTo(drawing, innermost.id).map(({ name }) => name)).toEqual(['main', 'superbox2', 'superbox']);
    expect(arcsOf(root(ungrouped(ungrouped(drawing, 'superbox2'), 'superbox')))).toEqual(arcsOf(root(forked)));
    expect([...changed(drawing, remove(root(drawing), ids(root(drawing), ['superbox2']))).sheets.keys()]).toEqual(['root']);
  });

  test('the arcs outside follow ports that are moved or deleted', () => {
    const drawing = grouped(drawingOf('input>join', 'input2>join.1'), 'join');
    const contents = inside(drawing, 'superbox');
    const first = named(contents, 'input').id;
    expect(arcsOf(root(changed(drawing, movePort(contents, first, 1))))).toEqual(['input2>superbox', 'input>superbox.1']);
    expect(arcsOf(root(changed(drawing, remove(contents, new Set([first])))))).toEqual(['input2>superbox']);
  });

  test('one with a parameter of its own is not ungrouped', () => {
    const drawing = grouped(forked, 'map');
    const withParameter = withSheets(drawing, {
      ...inside(drawing, 'superbox'),
      parameters: [{ name: 'span', type: 'interval' }],
    });
    expect(() => ungrouped(withParameter, 'superbox')).toThrow(Refusal);
  });
});

describe('copy and paste', () => {
  test('the copy has the arcs among its boxes, and names of its own', () => {
    const drawing = drawingOf('input>map', 'map>output', 'map>output2');
    const pasted = paste(drawing, 'root', copy(drawing, 'root', new Set(['input', 'map', 'output'])), { x: 0, y: 500 });
    expect(arcsOf(root(pasted.drawing))).toEqual(['input>map', 'input>map2', 'map2>output3', 'map>output', 'map>output2']);
    expect(new Set(root(pasted.drawing).boxes.map(({ id }) => id)).size).toBe(7);
    expect(pasted.selection).toHaveLength(3);
  });

  const everything = (drawing: Drawing) => copy(drawing, 'root', new Set(root(drawing).boxes.map(({ id }) => id)));
  const origin = { x: 0, y: 0 };

  test('a stream has one new name in the copy, and that is not a reserved one', () => {
    const drawing = withPoint(drawingOf('input>map', 'map>output', 'map>filter'), 'map>filter', 'output');
    const after = paste(drawing, 'root', everything(drawing), origin, ['output2']).drawing;
    expect(arcsOf(root(after))).toEqual(expect.arrayContaining(['map2>filter2 as output3', 'map2>output3']));
  });

  test('the copy of an input that defines its stream only reads it', () => {
    const plain = drawingOf('input>map');
    const modifier = { fields: [{ name: 'v', type: 'int' }], generator: { expressions: ['n'] }, since: 'BEGINNING' };
    const drawing = withSheets(
      plain,
      withBox(root(plain), 'input', (box) => ({ ...box, modifier })),
    );
    const pastedInto = (target: Drawing) =>
      root(paste(target, 'root', everything(drawing), origin).drawing).boxes.at(-2)?.modifier;
    expect(pastedInto(drawing)).toEqual({ since: 'BEGINNING' });
    expect(pastedInto(drawingOf('map>output'))).toEqual(modifier);
  });

  test('a superbox takes no outputs, and no connection points', () => {
    const drawing = grouped(withPoint(forked, 'filter>map', 'tap'), 'map2');
    const { id } = inside(drawing, 'superbox');
    expect(() => paste(drawing, id, everything(drawing), origin)).toThrow('belong on the top sheet');
    const after = paste(drawing, id, copy(drawing, 'root', new Set(['filter', 'map'])), origin).drawing;
    expect(arcsOf(sheetOf(after, id))).toContain('filter>map');
  });

  test('there is a place for a copy of many boxes that is clear of them all', () => {
    const { boxes } = root(forked);
    expect(freePlace(root(forked), cornerOf(boxes), boxes).y).toBe(Math.max(...boxes.map(({ y = 0 }) => y)) + pitch.y);
  });

  test('a superbox is copied to its full depth, even into itself', () => {
    const drawing = grouped(grouped(forked, 'map'), 'superbox');
    const outer = inside(drawing, 'superbox2');
    const after = paste(drawing, outer.id, copy(drawing, 'root', ids(root(drawing), ['superbox2'])), { x: 0, y: 0 }).drawing;
    const deepest = inside(after, 'superbox4', inside(after, 'superbox3', sheetOf(after, outer.id)));
    expect(pathTo(after, deepest.id).map(({ name }) => name)).toEqual(['main', 'superbox2', 'superbox3', 'superbox4']);
  });
});

describe('undo', () => {
  const first = grouped(forked, 'map');
  const retyped = (drawing: Drawing, predicate: string) =>
    withSheets(
      drawing,
      withBox(root(drawing), 'filter', (box) => ({ ...box, modifier: { predicate } })),
    );

  test('it goes back and forth over an edit of several sheets', () => {
    const back = travel(record(noHistory, forked, first), first, 'undo');
    expect(back.drawing).toEqual(forked);
    expect(travel(back.history, back.drawing, 'redo').drawing).toEqual(first);
    expect(record(back.history, forked, retyped(forked, 'x')).redo).toEqual([]);
  });

  test('typing in one field is one step', () => {
    const [a, ab] = [retyped(forked, 'a'), retyped(forked, 'ab')];
    expect(travel(record(record(noHistory, forked, a, 'key'), a, ab, 'key'), ab, 'undo').drawing).toEqual(forked);
  });

  test("it leaves someone else's changes alone", () => {
    const ours = retyped(first, 'a');
    const theirs = { ...inside(first, 'superbox'), name: 'theirs' };
    let history = record(record(noHistory, forked, first), first, ours);
    history = forget(history, new Map([[theirs.id, theirs]]));
    expect(history.undo).toHaveLength(1);
    expect(travel(history, withSheets(ours, theirs), 'undo').drawing).toEqual(withSheets(first, theirs));
  });
});

test('10,000 boxes are laid out from left to right, each in a place of its own', () => {
  const { boxes, arcs } = root(
    drawingOf(...Array.from({ length: 5000 }, (_, i) => [`input>map${i}`, `map${i}>output${i}`]).flat()),
  );
  const lefts = new Map(boxes.map(({ id, x }) => [id, x ?? NaN]));
  expect(arcs.every(({ from, to }) => Number(lefts.get(from.box)) < Number(lefts.get(to.box)))).toBe(true);
  expect(new Set(boxes.map(({ x, y }) => `${x} ${y}`)).size).toBe(10_001);
});
