import { useRef } from 'react';
import type { ListKey, TextKey } from '../drawing/model';
import { typedOffer } from '../sql/completion';
import { SqlEditor, type SqlEditorHandle, type SqlEditorProps } from '../sql/SqlEditor';
import { Field, Input, TextField } from '../ui/fields';
import { ListEditor } from '../ui/ListEditor';
import type { Form } from './form';

const mostChips = 24;

/** The incoming columns, each a click away. Completion offers them all. */
function Chips({ form, onPick }: { form: Form; onPick: (text: string) => void }) {
  const offers = form.offers.filter(({ name }) => name !== '_time').slice(0, mostChips);
  return (
    <div className="chips">
      {offers.map((offer, i) => (
        <button
          key={i}
          type="button"
          className="clip"
          title={offer.type}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => onPick(typedOffer(offer))}
        >
          {typedOffer(offer)}
        </button>
      ))}
    </div>
  );
}

/** SQL at some path of the modifier, which completes the incoming columns and shows where it is wrong. */
export function Fragment({ form, path, onChange, ...rest }: SqlEditorProps & { form: Form; path: string }) {
  return <SqlEditor offers={form.offers} error={form.errorAt(path)} onChange={form.editable ? onChange : undefined} {...rest} />;
}

export interface Wording {
  label: string;
  placeholder?: string;
  help?: string;
}

export function ExpressionField({
  form,
  name,
  label,
  placeholder,
  help,
  size,
}: Wording & { form: Form; name: TextKey; size?: 'block' }) {
  const editor = useRef<SqlEditorHandle>(null);
  return (
    <Field label={label} help={help}>
      <Fragment
        ref={editor}
        form={form}
        path={name}
        label={label}
        size={size}
        placeholder={placeholder}
        value={form.modifier[name]}
        onChange={(text) => form.set({ [name]: text })}
      />
      <Chips form={form} onPick={(text) => editor.current?.insert(text)} />
    </Field>
  );
}

export function ValueField({ form, name, ...wording }: Wording & { form: Form; name: TextKey; suggestions?: string[] }) {
  return (
    <TextField
      {...wording}
      aria-invalid={form.errorAt(name) !== undefined}
      value={form.modifier[name]}
      onChange={(text) => form.set({ [name]: text || undefined })}
    />
  );
}

export function TermsField({
  form,
  name,
  noun,
  label,
  placeholder,
  help,
}: Wording & { form: Form; name: ListKey; noun: string }) {
  const terms = form.modifier[name] ?? [];
  return (
    <Field label={label} help={help}>
      <ListEditor
        noun={noun}
        items={terms}
        blank=""
        onChange={(list) => form.set({ [name]: list })}
        offers={<Chips form={form} onPick={(text) => form.set({ [name]: [...terms.filter(Boolean), text] })} />}
      >
        {(term, set, i) => (
          <Fragment
            form={form}
            path={`${name}.${i}`}
            label={`${label} ${i + 1}`}
            placeholder={placeholder}
            value={term}
            onChange={set}
          />
        )}
      </ListEditor>
    </Field>
  );
}

export function ColumnsField({ form, label, placeholder, help }: Wording & { form: Form }) {
  const columns = form.modifier.columns ?? [];
  const add = (expression: string) =>
    form.set({ columns: [...columns.filter((column) => column.expression || column.name), { expression }] });
  return (
    <Field label={label} help={columns.length === 0 ? help : undefined}>
      <ListEditor
        noun="column"
        items={columns}
        blank={{ expression: '' }}
        onChange={(list) => form.set({ columns: list })}
        offers={<Chips form={form} onPick={add} />}
      >
        {(column, set, i) => (
          <>
            <Fragment
              form={form}
              path={`columns.${i}.expression`}
              label={`Expression ${i + 1}`}
              placeholder={placeholder}
              value={column.expression}
              onChange={(expression) => set({ ...column, expression })}
            />
            <Input
              label={`Name of column ${i + 1}`}
              placeholder="name"
              aria-invalid={form.errorAt(`columns.${i}.name`) !== undefined}
              value={column.name}
              onChange={(name) => set({ ...column, name })}
            />
          </>
        )}
      </ListEditor>
    </Field>
  );
}
