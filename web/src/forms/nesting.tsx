// The forms of a superbox and of its ports.

import { FolderOpen } from 'lucide-react';
import { innerSheet, portBoxes } from '../drawing/basics';
import { movePort } from '../drawing/settle';
import { openSuperbox } from '../editor/commands';
import { currentSheet, editSheet, useEditor } from '../editor/store';
import { Button } from '../ui/Button';
import { Field, SelectField } from '../ui/fields';
import { withEntry, type Form } from './form';
import { Fragment } from './parts';
import { RowDefinition } from './relation';

/** It stands outside the form proper, since a reader may press it too. */
export function OpenButton({ form }: { form: Form }) {
  const inner = useEditor((state) => innerSheet(state.drawing, form.box));
  if (!inner) return <small>This is the deployed superbox {form.modifier.superbox}.</small>;
  return (
    <Button icon={FolderOpen} title="Or double-click it, or press O" onClick={() => openSuperbox(form.box)}>
      Open the superbox
    </Button>
  );
}

export function SuperboxForm({ form }: { form: Form }) {
  const inner = useEditor((state) => innerSheet(state.drawing, form.box));
  const given = form.modifier.arguments;
  const parameters = (inner ? inner.parameters : form.report?.parameters) ?? [];
  // An argument whose parameter has gone stays in view, so that it can be cleared.
  const names = [...new Set([...parameters.map(({ name }) => name), ...Object.keys(given ?? {})])];
  return names.map((name) => {
    const parameter = parameters.find((candidate) => candidate.name === name);
    return (
      <Field key={name} label={name}>
        <Fragment
          form={form}
          path={`arguments.${name}`}
          label={name}
          offers={[]}
          placeholder={parameter?.default ?? parameter?.type}
          value={given?.[name]}
          onChange={(text) => form.set({ arguments: withEntry(given, name, text) })}
        />
      </Field>
    );
  });
}

export function PortForm({ form }: { form: Form }) {
  const kind = form.box.kind === 'inlet' ? 'inlet' : 'outlet';
  const count = useEditor((state) => portBoxes(currentSheet(state), kind).length);
  const places = Array.from({ length: count }, (_, port) => [String(port), `${port + 1} of ${count}`] as const);
  return (
    <>
      {count > 1 && (
        <SelectField
          label="Place among the ports"
          value={String(form.modifier.port ?? 0)}
          choices={places}
          onChange={(port) => editSheet((sheet) => movePort(sheet, form.box.id, Number(port)))}
        />
      )}
      {kind === 'inlet' && <RowDefinition form={form} unnamed="None" />}
      {kind === 'inlet' && <small>With no row type and no columns, it takes those of what is plugged in.</small>}
    </>
  );
}
