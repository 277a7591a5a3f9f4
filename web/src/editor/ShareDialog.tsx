import { useState } from 'react';
import { useCatalog } from '../api/catalog';
import { path, request } from '../api/client';
import type { Grant, Stored } from '../drafts/api';
import { sheetOf, sheetsWithin } from '../drawing/basics';
import { FormDialog } from '../ui/Dialog';
import { Checkbox, Field, Select, SelectField } from '../ui/fields';
import { ListEditor } from '../ui/ListEditor';
import { Note } from '../ui/Note';
import { editor } from './store';
import { refresh } from './sync';

/** The stored sheets inside a sheet that are ours to share. */
function ownedWithin(id: string): string[] {
  const { drawing, stored } = editor();
  return [...sheetsWithin(drawing, sheetOf(drawing, id).boxes)]
    .map((sheet) => sheet.id)
    .filter((inner) => stored.get(inner)?.access === 'own');
}

export function ShareDialog({ title, stored, onClose }: { title: string; stored: Stored; onClose: () => void }) {
  const roles = useCatalog((catalog) => catalog.roles);
  const [owner, setOwner] = useState(stored.owner);
  const [grants, setGrants] = useState(stored.grants ?? []);
  const [inner] = useState(() => ownedWithin(stored.id));
  const [deep, setDeep] = useState(false);
  const share = async () => {
    const put = (sheet: string, access: object) => request('PUT', path`/drafts/${editor().id}/sheets/${sheet}/access`, access);
    for (const sheet of deep ? inner : []) await put(sheet, { grants });
    await put(stored.id, { owner, grants });
    await refresh();
  };
  return (
    <FormDialog title={`Share ${title}`} verb="Share" action={share} onClose={onClose}>
      {stored.access !== 'own' && <Note>Only its owner can change this.</Note>}
      <fieldset className="stack" disabled={stored.access !== 'own'}>
        <SelectField label="Owner" value={owner} choices={roles} onChange={setOwner} />
        <Field label="Grants" help="Each superbox has an owner and grants of its own.">
          <ListEditor<Grant> noun="grant" items={grants} blank={{ role: 'public', level: 'read' }} onChange={setGrants}>
            {(grant, set, i) => (
              <>
                <Select
                  label={`Role ${i + 1}`}
                  value={grant.role}
                  choices={[['public', 'Everyone'], ...roles]}
                  onChange={(role) => set({ ...grant, role })}
                />
                <Select
                  label={`Level ${i + 1}`}
                  value={grant.level}
                  choices={[
                    ['read', 'may read'],
                    ['edit', 'may edit'],
                  ]}
                  onChange={(level) => set({ ...grant, level: level as Grant['level'] })}
                />
              </>
            )}
          </ListEditor>
        </Field>
        {inner.length > 0 && (
          <Checkbox label="Give the same grants on your superboxes inside it" checked={deep} onChange={setDeep} />
        )}
      </fieldset>
    </FormDialog>
  );
}
