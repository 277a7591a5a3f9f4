import { create } from 'zustand';
import type { Problem } from '../api/types';
import type { Conflict, Stored } from '../drafts/api';
import { Refusal, sheetOf, withBox, withSheets } from '../drawing/basics';
import type { Edited } from '../drawing/group';
import { difference, noHistory, record, travel, type History } from '../drawing/history';
import type { Box, Drawing, Kinds, Report, Sheet } from '../drawing/model';
import { settle } from '../drawing/settle';
import { navigate } from '../shell/route';
import { toast } from '../ui/Toasts';

/** The draft that is open. */
export interface Editor {
  id: string;
  name: string;
  kinds: Kinds;
  drawing: Drawing;
  history: History;
  /** Counts the changes that can alter a type, which moving a box cannot. */
  revision: number;
  report?: Report;
  /** Counts the deployments from this page, each of which may change a relation's columns. */
  deployments: number;

  /** Each sheet as the server last had it, and its version and grants then. A sheet that differs is unsaved. */
  saved: Drawing['sheets'];
  stored: ReadonlyMap<string, Stored>;
  saveProblem?: Problem;
  conflicts?: Conflict[];

  sheet: string;
  /** The ids of boxes and arcs of that sheet. */
  selection: ReadonlySet<string>;
  /** What the canvas is to bring into view: a box, or else the whole sheet. */
  reveal?: { box?: string };
}

export const closed: Editor = {
  id: '',
  name: '',
  kinds: new Map(),
  drawing: { root: '', sheets: new Map() },
  history: noHistory,
  revision: 0,
  deployments: 0,
  saved: new Map(),
  stored: new Map(),
  sheet: '',
  selection: new Set(),
};

export const useEditor = create<Editor>(() => closed);
export const editor = useEditor.getState;

/** The sheet on show. If someone has deleted it, that is the root. */
export const currentSheet = ({ drawing, sheet }: Editor) => drawing.sheets.get(sheet) ?? sheetOf(drawing, drawing.root);
export const accessTo = ({ stored }: Editor, sheet: string) => stored.get(sheet)?.access ?? 'own';
export const mayEdit = (state: Editor, sheet = currentSheet(state).id) => ['edit', 'own'].includes(accessTo(state, sheet));
export const unsaved = ({ saved, drawing }: Editor) => difference(saved, drawing.sheets);
export const selectedBoxes = (state: Editor) => currentSheet(state).boxes.filter(({ id }) => state.selection.has(id));
export const reportsOn = (state: Editor, sheet = currentSheet(state).id) => state.report?.boxes?.[sheet];

export const select = (ids: Iterable<string>) => useEditor.setState({ selection: new Set(ids) });

/** Goes to a sheet, and to a box or an arc in it. */
export function goTo(sheet: string, id?: string) {
  const { drawing, id: draft } = editor();
  const box = drawing.sheets.get(sheet)?.arcs.find((arc) => arc.id === id)?.to.box ?? id;
  useEditor.setState({ sheet, selection: new Set(id ? [id] : []), reveal: box ? { box } : undefined });
  navigate('drafts', draft, ...(sheet === drawing.root ? [] : [sheet]));
}

/** Runs something that may be refused, and then tells the user why. */
export function attempt(action: () => void): boolean {
  try {
    action();
    return true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    toast('warn', error);
    return false;
  }
}

function requireAccess(state: Editor, after: Drawing) {
  for (const [id, sheet] of difference(state.drawing.sheets, after.sheets)) {
    const stored = state.stored.get(id);
    if (sheet && stored && !mayEdit(state, id))
      throw new Refusal(`You may not change "${stored.name}".`, `Ask its owner, ${stored.owner}, to let you edit it.`);
  }
}

interface EditOptions {
  /** See History. */
  key?: string;
  onlyMoves?: boolean;
}

/** The one way in which the user changes the drawing. It reports whether the edit was made. */
export function edit(
  change: (drawing: Drawing, sheet: Sheet) => Drawing | Edited,
  { key, onlyMoves }: EditOptions = {},
): boolean {
  return attempt(() => {
    const state = editor();
    const outcome = change(state.drawing, currentSheet(state));
    const drawing = settle(state.drawing, 'drawing' in outcome ? outcome.drawing : outcome);
    requireAccess(state, drawing);
    useEditor.setState({
      drawing,
      history: record(state.history, state.drawing, drawing, key),
      revision: state.revision + (onlyMoves ? 0 : 1),
      selection: 'selection' in outcome ? new Set(outcome.selection) : state.selection,
    });
  });
}

export const editSheet = (change: (sheet: Sheet) => Sheet, options?: EditOptions) =>
  edit((drawing, sheet) => withSheets(drawing, change(sheet)), options);

export const editBox = (id: string, field: string, change: (box: Box) => Box) =>
  editSheet((sheet) => withBox(sheet, id, change), { key: `${id} ${field}` });

export function undoOrRedo(way: keyof History) {
  attempt(() => {
    const state = editor();
    const { history, drawing } = travel(state.history, state.drawing, way);
    requireAccess(state, drawing);
    useEditor.setState({ history, drawing, revision: state.revision + 1 });
    // Show the user what has changed.
    const changed = [...difference(state.drawing.sheets, drawing.sheets)].flatMap(([, sheet]) => sheet?.id ?? []);
    if (changed[0] && !changed.includes(currentSheet(state).id)) goTo(changed[0]);
  });
}
