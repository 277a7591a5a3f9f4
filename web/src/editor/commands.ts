import { currentRole } from '../api/session';
import type { Point } from '../canvas/layout';
import { connect, remove } from '../drawing/arcs';
import { cornerOf, innerSheet, Refusal, sheetOf, withSheets } from '../drawing/basics';
import { copy, paste, type Clip } from '../drawing/clip';
import { group, ungroup } from '../drawing/group';
import type { Box } from '../drawing/model';
import { arrange, freePlace, pitch } from '../drawing/placing';
import { portsIn } from '../drawing/ports';
import { recall, remember } from '../ui/storage';
import {
  accessTo,
  attempt,
  currentSheet,
  edit,
  editor,
  editSheet,
  goTo,
  reportsOn,
  select,
  selectedBoxes,
  useEditor,
} from './store';

function revealSelection() {
  const [box] = editor().selection;
  if (box) useEditor.setState({ reveal: { box } });
}

export const addAt = (clip: Clip, at: Point) => edit((drawing, sheet) => paste(drawing, sheet.id, clip, at));

/** Adds a box after the selected one, plugged into it, or else under the others. */
export function addNext(clip: Clip) {
  const state = editor();
  const [last, ...more] = selectedBoxes(state);
  edit((drawing, sheet) => {
    const ports = portsIn(drawing, sheet, state.kinds, reportsOn(state));
    const takesInput = clip.boxes[0]?.kind !== 'input' && clip.boxes[0]?.kind !== 'inlet';
    const follows = takesInput && last && more.length === 0 && ports(last).outputs.length > 0;
    const start = sheet.boxes.length > 0 ? cornerOf(sheet.boxes) : { x: 48, y: 96 };
    const pasted = paste(
      drawing,
      sheet.id,
      clip,
      freePlace(sheet, follows ? { x: (last.x ?? 0) + pitch.x, y: last.y ?? 0 } : start),
    );
    const after = sheetOf(pasted.drawing, sheet.id);
    const added = after.boxes.at(-1);
    if (!follows || !added || portsIn(pasted.drawing, after, state.kinds)(added).inputs.length === 0) return pasted;
    return {
      ...pasted,
      drawing: withSheets(pasted.drawing, connect(after, { box: last.id, port: 0 }, { box: added.id, port: 0 })),
    };
  });
  revealSelection();
}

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
  if (clip?.boxes.length && addAt(clip, freePlace(currentSheet(editor()), cornerOf(clip.boxes)))) revealSelection();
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

export const groupSelection = () => edit((drawing, sheet) => group(drawing, sheet.id, editor().selection, editor().kinds));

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
