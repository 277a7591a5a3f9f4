// Parts that the forms of inputs, outputs and inlets share.

import { useCatalog } from '../api/catalog';
import { Field, SelectField, TextField } from '../ui/fields';
import { withEntry, type Form } from './form';
import { ValueField } from './parts';
import { TypedNames } from './TypedNames';

/** The options of WITH (…): those that are usual, with their defaults, and any others that are set. */
export function OptionFields({ form, usual }: { form: Form; usual: Record<string, string> }) {
  const { options } = form.modifier;
  return (
    <div className="pair">
      {Object.keys({ ...usual, ...options }).map((option) => (
        <TextField
          key={option}
          label={option.charAt(0).toUpperCase() + option.slice(1).replaceAll('_', ' ')}
          placeholder={usual[option]}
          aria-invalid={form.errorAt(`options.${option}`) !== undefined}
          value={options?.[option]}
          onChange={(text) => form.set({ options: withEntry(options, option, text) })}
        />
      ))}
    </div>
  );
}

export function SinceField({ form }: { form: Form }) {
  return (
    <ValueField
      form={form}
      name="since"
      label="Start from"
      placeholder="all retained history"
      suggestions={['BEGINNING', 'NOW', '10 minutes AGO']}
    />
  );
}

/** Columns, given as a named row type or one by one. `unnamed` says what the choice of no row type means. */
export function RowDefinition({ form, unnamed }: { form: Form; unnamed: string }) {
  const types = useCatalog((catalog) => catalog.row_types);
  const { row_type, fields } = form.modifier;
  return (
    <>
      {(types.length > 0 || row_type) && (
        <SelectField
          label="Row type"
          value={row_type}
          choices={[['', unnamed], ...types.map(({ name }) => name)]}
          onChange={(name) =>
            form.set({
              row_type: name || undefined,
              fields: name
                ? undefined
                : types.find((type) => type.name === row_type)?.columns.map(({ name, type }) => ({ name, type })),
            })
          }
        />
      )}
      {!row_type && (
        <Field label="Columns">
          <TypedNames
            noun="column"
            items={fields}
            onChange={(list) => form.set(withFields(form, list))}
            isWrong={(i, part) => form.errorAt(`fields.${i}.${part}`) !== undefined}
          />
        </Field>
      )}
    </>
  );
}

/** A change of columns, in which each keeps its generator's expression wherever it moves. */
function withFields({ modifier: { fields: old = [], generator } }: Form, fields: NonNullable<Form['modifier']['fields']>) {
  if (!generator) return { fields };
  const expressions = fields.map((field, i) => generator.expressions[old.includes(field) ? old.indexOf(field) : i] ?? 'NULL');
  return { fields, generator: { ...generator, expressions } };
}
