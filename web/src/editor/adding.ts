import { deployedNames } from '../api/catalog';
import type { Point } from '../canvas/layout';
import { connect, splice } from '../drawing/arcs';
import { cornerOf, sheetOf, withSheets } from '../drawing/basics';
import { paste, type Clip } from '../drawing/clip';
import type { Arc, Port } from '../drawing/model';
import { freePlace, makeRoom, pitch } from '../drawing/placing';
import { portsIn } from '../drawing/ports';
import { currentSheet, edit, editor, reportsOn, selectedBoxes, useEditor } from './store';

export function revealSelection() {
  const [box] = editor().selection;
  if (box) useEditor.setState({ reveal: { box } });
}

export const addAt = (clip: Clip, at: Point, reserved = deployedNames()) =>
  edit((drawing, sheet) => paste(drawing, sheet.id, clip, at, reserved));

/** Adds a box that reads a port. If it has an output, `arc` from that port is led through it. */
function addAfter(clip: Clip, from: Port, arc?: Arc) {
  edit((drawing, sheet) => {
    const [box] = clip.boxes;
    const ports = box && portsIn(withSheets(drawing, ...clip.sheets), sheet, editor().kinds)(box);
    // The ports of a deployed superbox are not known until it has been checked.
    const reads = Boolean(ports?.inputs.length);
    const through = reads && ports?.outputs.length ? arc : undefined;
    const { x = 0, y = 0 } = sheet.boxes.find(({ id }) => id === from.box) ?? {};
    const roomy = through ? makeRoom(sheet, through.to.box, x + pitch.x) : sheet;
    const at = freePlace(roomy, { x: x + pitch.x, y });
    const pasted = paste(withSheets(drawing, roomy), sheet.id, clip, at, deployedNames());
    const [added] = pasted.selection;
    if (!reads || !added) return pasted;
    const after = sheetOf(pasted.drawing, sheet.id);
    const plugged = through ? splice(after, through, added) : connect(after, from, { box: added, port: 0 });
    return { ...pasted, drawing: withSheets(pasted.drawing, plugged) };
  });
}

export const addOn = (clip: Clip, arc: Arc) => addAfter(clip, arc.from, arc);

/** Adds a box on the selected arc or after the selected box, plugged in, or else under the others. */
export function addNext(clip: Clip) {
  const state = editor();
  const sheet = currentSheet(state);
  const alone = state.selection.size === 1;
  const arc = sheet.arcs.find(({ id }) => state.selection.has(id));
  const [last] = selectedBoxes(state);
  const isSource = clip.boxes[0]?.kind === 'input' || clip.boxes[0]?.kind === 'inlet';
  const follows = alone && !isSource;
  if (follows && arc) addOn(clip, arc);
  else if (follows && last && portsIn(state.drawing, sheet, state.kinds, reportsOn(state))(last).outputs.length > 0)
    addAfter(clip, { box: last.id, port: 0 });
  else addAt(clip, freePlace(sheet, sheet.boxes.length > 0 ? cornerOf(sheet.boxes) : { x: 48, y: 96 }));
  revealSelection();
}
