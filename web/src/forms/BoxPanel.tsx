import { Trash2 } from 'lucide-react';
import type { ComponentType } from 'react';
import { useCatalog } from '../api/catalog';
import { innerSheet, withBox, withSheets } from '../drawing/basics';
import type { Box } from '../drawing/model';
import { neededInputs, portsIn } from '../drawing/ports';
import { deleteSelection } from '../editor/commands';
import { currentSheet, edit, editor, mayEdit, reportsOn, useEditor } from '../editor/store';
import { ColumnList } from '../rows/ColumnList';
import { IconButton } from '../ui/Button';
import { Section, TextField } from '../ui/fields';
import { Badge } from '../ui/Note';
import { formOf, type Form } from './form';
import { InputForm } from './InputForm';
import { ModifierForm } from './ModifierForm';
import { OpenButton, PortForm, SuperboxForm } from './nesting';
import { OutputForm } from './OutputForm';
import { Panel } from './Panel';
import { Plugs } from './Plugs';

const ownForms: Record<string, ComponentType<{ form: Form }>> = {
  input: InputForm,
  output: OutputForm,
  superbox: SuperboxForm,
  inlet: PortForm,
  outlet: PortForm,
};

const states = {
  ready: <Badge tone="good">Ready</Badge>,
  untyped: <Badge title="An input is unplugged, or comes from a box that is not ready">Untyped</Badge>,
  wrong: <Badge tone="bad">Wrong</Badge>,
};

/** A superbox's sheet, whose name it deploys under, follows the name of its box. */
function rename(box: Box, name: string) {
  edit(
    (drawing, sheet) => {
      const inner = innerSheet(drawing, box);
      const follows = inner?.name === box.name && mayEdit(editor(), inner.id);
      return withSheets(
        drawing,
        withBox(sheet, box.id, (current) => ({ ...current, name })),
        ...(follows ? [{ ...inner, name }] : []),
      );
    },
    { key: `${box.id} name` },
  );
}

export function BoxPanel({ box }: { box: Box }) {
  const state = useEditor();
  const relations = useCatalog((catalog) => catalog.relations);
  const kind = state.kinds.get(box.kind);
  const report = reportsOn(state)?.[box.id];
  const portsOf = portsIn(state.drawing, currentSheet(state), state.kinds, reportsOn(state));
  const ports = portsOf(box);
  const form = formOf(box, report, neededInputs(ports).length, mayEdit(state));
  const OwnForm = ownForms[box.kind];
  const results =
    ports.outputs.length === 0 ? report?.inputs : box.kind === 'superbox' ? report?.outputs : report?.outputs?.slice(0, 1);
  const corner = (
    <>
      {states[report?.state ?? 'untyped']}
      <IconButton icon={Trash2} label="Delete the box" keys="Delete" disabled={!form.editable} onClick={deleteSelection} />
    </>
  );
  return (
    <Panel kind={box.kind} title={kind?.title ?? box.kind} corner={corner} errors={report?.errors}>
      <small>{kind?.description}</small>
      {box.kind === 'superbox' && <OpenButton form={form} />}
      <fieldset className="stack" disabled={!form.editable}>
        <TextField
          label="Name"
          aria-invalid={form.errorAt('name') !== undefined}
          suggestions={box.kind === 'input' ? relations.map(({ name }) => name) : undefined}
          value={box.name}
          onChange={(name) => rename(box, name)}
        />
        {OwnForm ? <OwnForm form={form} /> : kind && <ModifierForm form={form} kind={kind} />}
        <Plugs box={box} portsOf={portsOf} />
      </fieldset>
      {results?.map(
        (columns, port) =>
          columns && (
            <Section key={port} title={results.length > 1 ? `Columns of ${ports.outputs[port]}` : 'Resulting columns'}>
              <ColumnList columns={columns.filter(({ hidden }) => !hidden)} />
              {report?.retracts && <small>Its rows may be taken back, and so cannot make a stream.</small>}
            </Section>
          ),
      )}
    </Panel>
  );
}
