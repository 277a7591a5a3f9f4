import { GitBranchPlus, Trash2 } from 'lucide-react';
import { nameArc } from '../drawing/arcs';
import { clipOf } from '../drawing/blanks';
import type { Arc } from '../drawing/model';
import { freePlace, pitch } from '../drawing/placing';
import { addAt } from '../editor/adding';
import { deleteSelection } from '../editor/commands';
import { currentSheet, editSheet, mayEdit, reportsOn, useEditor } from '../editor/store';
import { ColumnList } from '../rows/ColumnList';
import { Button, IconButton } from '../ui/Button';
import { Section, TextField } from '../ui/fields';
import { Panel } from './Panel';

export function ArcPanel({ arc }: { arc: Arc }) {
  const state = useEditor();
  const sheet = currentSheet(state);
  const editable = mayEdit(state);
  const nameable = sheet.id === state.drawing.root || arc.name !== undefined;
  const columns = reportsOn(state)?.[arc.from.box]?.outputs?.[arc.from.port];
  const errors = state.report?.errors?.filter((error) => error.sheet === sheet.id && error.arc === arc.id);
  const attach = (name: string) => {
    const { x = 0, y = 0 } = sheet.boxes.find(({ id }) => id === arc.from.box) ?? {};
    addAt(clipOf({ id: name, kind: 'input', name, modifier: { since: 'BEGINNING' } }), freePlace(sheet, { x, y: y + pitch.y }));
  };
  const corner = <IconButton icon={Trash2} label="Delete the arc" keys="Delete" disabled={!editable} onClick={deleteSelection} />;
  return (
    <Panel kind="derived stream" title={arc.name ? 'Connection point' : 'Arc'} corner={corner} errors={errors}>
      {editable && <small>Click a tool to put a box on this arc.</small>}
      {nameable && (
        <fieldset className="stack" disabled={!editable}>
          <TextField
            label="Name"
            help="A name makes it a connection point: a derived stream that keeps its history, so that new branches can attach to it at any time."
            value={arc.name}
            onChange={(name) => editSheet((current) => nameArc(current, arc.id, name), { key: `${arc.id} name` })}
          />
          <Button icon={GitBranchPlus} disabled={!arc.name} onClick={() => attach(arc.name ?? '')}>
            Attach a branch from history
          </Button>
        </fieldset>
      )}
      {columns && (
        <Section title="Columns">
          <ColumnList columns={columns.filter(({ hidden }) => !hidden)} />
        </Section>
      )}
    </Panel>
  );
}
