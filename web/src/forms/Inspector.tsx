import { CopyPlus, Group, Trash2 } from 'lucide-react';
import { deleteSelection, duplicateSelection, groupSelection } from '../editor/commands';
import { currentSheet, mayEdit, selectedBoxes, useEditor } from '../editor/store';
import { Button } from '../ui/Button';
import { plural } from '../ui/format';
import { ArcPanel } from './ArcPanel';
import { BoxPanel } from './BoxPanel';
import { Panel } from './Panel';
import { SheetPanel } from './SheetPanel';
import './forms.css';

/** The form of whatever is selected. */
export function Inspector() {
  const state = useEditor();
  const sheet = currentSheet(state);
  const boxes = selectedBoxes(state);
  const arc = sheet.arcs.find(({ id }) => state.selection.has(id));
  if (boxes.length > 1) {
    return (
      <Panel kind="more" title={plural(boxes.length, 'box', 'boxes')}>
        <fieldset className="stack" disabled={!mayEdit(state)}>
          <Button icon={Group} onClick={groupSelection}>
            Group into a superbox
          </Button>
          <Button icon={CopyPlus} onClick={duplicateSelection}>
            Duplicate
          </Button>
          <Button icon={Trash2} onClick={deleteSelection}>
            Delete
          </Button>
        </fieldset>
      </Panel>
    );
  }
  if (boxes[0]) return <BoxPanel key={`${sheet.id} ${boxes[0].id}`} box={boxes[0]} />;
  return arc ? <ArcPanel key={arc.id} arc={arc} /> : <SheetPanel key={sheet.id} />;
}
