import { deployedNames } from '../api/catalog';
import { currentRole } from '../api/session';
import { remove } from '../drawing/arcs';
import { cornerOf, innerSheet, Refusal, sheetOf, withSheets } from '../drawing/basics';
import { catalogNamesOf, copy, type Clip } from '../drawing/clip';
import { group, ungroup } from '../drawing/group';
import type { Box } from '../drawing/model';
import { arrange, freePlace } from '../drawing/placing';
import { recall, remember } from '../ui/storage';
import { addAt, revealSelection } from './adding';
import { accessTo, attempt, currentSheet, edit, editor, editSheet, goTo, select, selectedBoxes, useEditor } from './store';

export function selectionClip(): Clip {
  const state = editor();
  const clip = copy(state.drawing, currentSheet(state).id, state.selection);
  const hidden = clip.sheets.find(({ id }) => accessTo(state, id) === 'none');
  if (hidden) throw new Refusal(`You may not see inside "${hidden.name}".`);
  return clip;
}

// In the browser's storage, so that it reaches other drafts and other tabs.
const clipboardKey = () => `clipboard ${currentRole()}`;

export function copySelection(): boolean {
  return selectedBoxes(editor()).length > 0 && attempt(() => remember('localStorage', clipboardKey(), selectionClip()));
}

function pasteNear(clip: Clip | undefined) {
  if (!clip?.boxes.length) return;
  // What is cut and pasted is still the thing that was deployed, and keeps its name.
  const own = catalogNamesOf(clip);
  const reserved = deployedNames().filter((name) => !own.has(name));
  if (addAt(clip, freePlace(currentSheet(editor()), cornerOf(clip.boxes), clip.boxes), reserved)) revealSelection();
}

export const pasteClipboard = () => pasteNear(recall<Clip>('localStorage', clipboardKey()));
export const duplicateSelection = () => attempt(() => pasteNear(selectionClip()));

export function deleteFrom(sheetId: string, ids: ReadonlySet<string>) {
  if (ids.size > 0) edit((drawing) => ({ drawing: withSheets(drawing, remove(sheetOf(drawing, sheetId), ids)), selection: [] }));
}

export const deleteSelection = () => deleteFrom(currentSheet(editor()).id, editor().selection);

export function cutSelection() {
  if (copySelection()) deleteSelection();
}

export const selectAll = () => select(currentSheet(editor()).boxes.map(({ id }) => id));

export const groupSelection = () =>
  edit((drawing, sheet) => group(drawing, sheet.id, editor().selection, editor().kinds, deployedNames()));

export function ungroupSelection() {
  edit((drawing, sheet) => {
    selectionClip(); // refuses a superbox that we cannot see inside
    return ungroup(drawing, sheet.id, selectedBoxes(editor()).find((box) => innerSheet(drawing, box))?.id ?? '');
  });
}

export function openSuperbox(box: Box | undefined) {
  const inner = box && innerSheet(editor().drawing, box);
  if (inner) goTo(inner.id);
}

export function tidy() {
  editSheet((sheet) => arrange(editor().drawing, sheet, editor().kinds), { onlyMoves: true });
  useEditor.setState({ reveal: {} });
}
