import { useState } from 'react';
import { currentSheet, editSheet, mayEdit, useEditor } from '../editor/store';
import { rename } from '../editor/sync';
import { Field, Section, TextField } from '../ui/fields';
import { moment } from '../ui/format';
import { toastError } from '../ui/Toasts';
import { modifierKey as mod } from '../ui/useShortcuts';
import { Panel } from './Panel';
import { TypedNames } from './TypedNames';

const shortcuts = [
  ['Select several', 'Shift drag'],
  ['Undo', `${mod} Z`],
  ['Redo', `${mod} Shift Z`],
  ['Copy', `${mod} C`],
  ['Paste', `${mod} V`],
  ['Duplicate', `${mod} D`],
  ['Group', `${mod} G`],
  ['Open a superbox', 'O'],
  ['Leave it', 'Esc'],
  ['Find a box', '/'],
  ['Delete', 'Del'],
] as const;

function DraftName({ name }: { name: string }) {
  const [typed, setTyped] = useState<string>();
  const commit = async () => {
    if (typed && typed !== name) await rename(typed).catch(toastError);
    setTyped(undefined);
  };
  return (
    <TextField
      label="Name"
      value={typed ?? name}
      onChange={setTyped}
      onBlur={() => void commit()}
      onKeyDown={(event) => event.key === 'Enter' && event.currentTarget.blur()}
    />
  );
}

/** What the inspector shows while nothing is selected. */
export function SheetPanel() {
  const state = useEditor();
  const sheet = currentSheet(state);
  const stored = state.stored.get(sheet.id);
  const isRoot = sheet.id === state.drawing.root;
  const errors = state.report?.errors?.filter((error) => error.sheet === sheet.id && !error.box && !error.arc);
  return (
    <Panel kind={isRoot ? 'more' : 'superbox'} title={isRoot ? 'This draft' : 'This superbox'} errors={errors}>
      <fieldset className="stack" disabled={!mayEdit(state)}>
        {isRoot ? (
          <DraftName name={state.name} />
        ) : (
          <>
            <TextField
              label="Deployed as"
              value={sheet.name}
              onChange={(name) => editSheet((current) => ({ ...current, name }), { key: `${sheet.id} name` })}
            />
            <Field label="Parameters" help="Each use of the superbox gives them values, and its boxes can name them.">
              <TypedNames
                noun="parameter"
                items={sheet.parameters}
                onChange={(parameters) => editSheet((current) => ({ ...current, parameters }), { key: `${sheet.id} parameters` })}
              />
            </Field>
          </>
        )}
      </fieldset>
      {stored && (
        <small>
          Owned by {stored.owner}. Saved by {stored.saved_by}, {moment(stored.saved_at)}.
        </small>
      )}
      <Section title="Keys">
        <dl className="shortcuts">
          {shortcuts.map(([action, keys]) => (
            <div key={action} className="row">
              <dt className="spacer">{action}</dt>
              <dd>
                {keys.split(' ').map((key) => (
                  <kbd key={key}>{key}</kbd>
                ))}
              </dd>
            </div>
          ))}
        </dl>
      </Section>
    </Panel>
  );
}
