import { newArc } from './basics';
import type { Clip } from './clip';
import type { Box, Modifier } from './model';
import { pitch } from './placing';

const count = [{ expression: 'count(*)', name: 'n' }];

/** What a new box starts with, where there is a usual choice. */
const modifiers: Record<string, Modifier> = {
  map: { keep: true },
  over: { keep: true },
  drop: { percent: '10' },
  tumble: { size: '1 minute' },
  slide: { size: '1 minute', advance: '10 seconds' },
  session: { gap: '30 seconds' },
  grid: { every: '1 second', within: '1 second' },
  resample: { within: '1 second', columns: count },
  sql: { sql: 'SELECT * FROM input' },
  topn: { limit: '10' },
};

/** Where the kind's own name would be a reserved word, or would say little. */
const names: Record<string, string> = {
  input: '',
  output: 'result',
  inlet: 'input',
  outlet: 'output',
  union: 'merged',
  join: 'joined',
  distinct: 'uniques',
  intersect: 'common',
  except: 'rest',
  over: 'running',
  sql: 'query',
};

const blankBox = (kind: string, x = 0): Box => ({
  id: kind,
  kind,
  name: names[kind] ?? kind,
  x,
  y: 0,
  modifier: modifiers[kind] ?? {},
});

export const clipOf = (box: Box, sheets: Clip['sheets'] = []): Clip => ({ boxes: [box], arcs: [], sheets });

/** A new box, to be pasted. A new superbox passes its rows straight through. */
export function blank(kind: string): Clip {
  if (kind !== 'superbox') return clipOf(blankBox(kind));
  const boxes = [blankBox('inlet'), blankBox('outlet', 3 * pitch.x)];
  const arcs = [newArc({ box: 'inlet', port: 0 }, { box: 'outlet', port: 0 })];
  return clipOf({ ...blankBox(kind), modifier: { sheet: kind } }, [{ id: kind, name: kind, boxes, arcs }]);
}
