import type { Drawing, Sheet } from './model';

/** What to put in place of some sheets. Undefined removes one. */
export type Patch = ReadonlyMap<string, Sheet | undefined>;

/** The patch that turns one set of sheets into another. */
export function difference(from: Drawing['sheets'], to: Drawing['sheets']): Patch {
  const ids = [...new Set([...from.keys(), ...to.keys()])];
  return new Map(ids.filter((id) => from.get(id) !== to.get(id)).map((id) => [id, to.get(id)]));
}

export function patched(sheets: Drawing['sheets'], patch: Patch): Drawing['sheets'] {
  const result = new Map(sheets);
  for (const [id, sheet] of patch) {
    if (sheet) result.set(id, sheet);
    else result.delete(id);
  }
  return result;
}

interface Step {
  patch: Patch;
  /** Edits that follow each other with the same key, such as typing in one field, are one step. */
  key?: string;
}

/** Steps hold only the sheets that they changed, so undoing leaves other people's sheets alone. */
export interface History {
  undo: Step[];
  redo: Step[];
}

export const noHistory: History = { undo: [], redo: [] };
const mostSteps = 200;

export function record(history: History, before: Drawing, after: Drawing, key?: string): History {
  const patch = difference(after.sheets, before.sheets);
  const last = history.undo.at(-1);
  if (key && last?.key === key && history.redo.length === 0) {
    return { undo: history.undo.with(-1, { key, patch: new Map([...patch, ...last.patch]) }), redo: [] };
  }
  return { undo: [...history.undo, { key, patch }].slice(-mostSteps), redo: [] };
}

export function travel(history: History, drawing: Drawing, way: keyof History): { history: History; drawing: Drawing } {
  const step = history[way].at(-1);
  if (!step) return { history, drawing };
  const back = way === 'undo' ? 'redo' : 'undo';
  const sheets = patched(drawing.sheets, step.patch);
  return {
    drawing: { ...drawing, sheets },
    history: {
      ...history,
      [way]: history[way].slice(0, -1),
      [back]: [...history[back], { patch: difference(sheets, drawing.sheets) }],
    },
  };
}

/** Drops the steps that would wipe out someone else's change to these sheets, and all that lie beyond them. */
export function forget(history: History, changed: Patch): History {
  const safe = (steps: Step[]) =>
    steps.slice(steps.findLastIndex(({ patch }) => [...patch.keys()].some((id) => changed.has(id))) + 1);
  return { undo: safe(history.undo), redo: safe(history.redo) };
}
