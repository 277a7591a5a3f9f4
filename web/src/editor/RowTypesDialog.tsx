import { Pencil, Plus, Rows3, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { refreshCatalog, useCatalog } from '../api/catalog';
import { path, request } from '../api/client';
import type { Column } from '../api/types';
import { TypedNames } from '../forms/TypedNames';
import { Button, IconButton } from '../ui/Button';
import { Dialog, FormDialog } from '../ui/Dialog';
import { Field, TextField } from '../ui/fields';
import { Empty, ProblemNote } from '../ui/Note';
import { useAction } from '../ui/useAction';

interface Definition {
  name: string;
  columns: Column[];
}

export function RowTypesDialog({ onClose }: { onClose: () => void }) {
  const types = useCatalog((catalog) => catalog.row_types);
  const [editing, setEditing] = useState<Definition>();
  const { run, problem } = useAction();
  if (editing) return <RowTypeForm initial={editing} onClose={() => setEditing(undefined)} />;
  const footer = (
    <Button look="primary" icon={Plus} onClick={() => setEditing({ name: '', columns: [{ name: '', type: 'text' }] })}>
      New row type
    </Button>
  );
  return (
    <Dialog title="Row types" onClose={onClose} footer={footer}>
      <ProblemNote problem={problem} />
      {types.length === 0 && (
        <Empty icon={Rows3} title="No row types yet">
          <p>A row type names a list of columns. Set one on a port, and the box can be defined before anything is plugged in.</p>
        </Empty>
      )}
      {types.map(({ name, columns, owned, used_by }) => (
        <div key={name} className="row">
          <div className="fill">
            <strong className="clip">{name}</strong>
            <code className="muted">{columns.map((column) => `${column.name} ${column.type}`).join(', ')}</code>
            {used_by.length > 0 && <small>Used by {used_by.join(', ')}, and so fixed</small>}
          </div>
          <IconButton
            icon={Pencil}
            label={`Edit ${name}`}
            disabled={!owned || used_by.length > 0}
            onClick={() => setEditing({ name, columns })}
          />
          <IconButton
            icon={Trash2}
            label={`Delete ${name}`}
            disabled={!owned || used_by.length > 0}
            onClick={() => run(() => request('DELETE', path`/row-types/${name}`).then(refreshCatalog))}
          />
        </div>
      ))}
    </Dialog>
  );
}

function RowTypeForm({ initial, onClose }: { initial: Definition; onClose: () => void }) {
  const [name, setName] = useState(initial.name);
  const [columns, setColumns] = useState(initial.columns);
  const save = async () => {
    if (!initial.name && useCatalog.getState().row_types.some((type) => type.name === name))
      throw new Error(`The row type "${name}" already exists.`);
    await request('PUT', path`/row-types/${name}`, {
      columns: columns.map((column) => ({ name: column.name, type: column.type })),
    });
    await refreshCatalog();
  };
  return (
    <FormDialog title={initial.name ? 'Edit a row type' : 'New row type'} verb="Save" action={save} onClose={onClose}>
      <TextField label="Name" value={name} onChange={setName} disabled={initial.name !== ''} required />
      <Field label="Columns">
        <TypedNames noun="column" items={columns} onChange={setColumns} />
      </Field>
    </FormDialog>
  );
}
