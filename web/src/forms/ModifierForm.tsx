import { Fragment, type ReactNode } from 'react';
import { useCatalog } from '../api/catalog';
import type { FlagKey, KindInfo, TextKey } from '../drawing/model';
import { Checkbox, Section, SelectField, TextField } from '../ui/fields';
import { withItem, type Form } from './form';
import { ColumnsField, ExpressionField, TermsField, ValueField } from './parts';

type Part = (form: Form) => ReactNode;

const value =
  (name: TextKey, label: string, placeholder: string, help?: string): Part =>
  (form) => <ValueField {...{ form, name, label, placeholder, help }} />;
const expression =
  (name: TextKey, label: string, placeholder: string, help?: string): Part =>
  (form) => <ExpressionField {...{ form, name, label, placeholder, help }} />;
const flag =
  (name: FlagKey, label: string): Part =>
  (form) => <Checkbox label={label} checked={form.modifier[name]} onChange={(on) => form.set({ [name]: on })} />;
const keys =
  (label: string): Part =>
  (form) => <TermsField form={form} name="keys" noun="key" label={label} />;
const columns =
  (placeholder: string, help?: string): Part =>
  (form) => <ColumnsField form={form} label="Columns" placeholder={placeholder} help={help} />;

function Aliases({ form }: { form: Form }) {
  const usual = form.aliases.length > 0 ? form.aliases : [''];
  return (
    <div className="pair">
      {usual.map((alias, i) => (
        <TextField
          key={i}
          label={usual.length > 1 ? `Alias of input ${i + 1}` : 'Alias of the input'}
          placeholder={alias}
          value={form.modifier.aliases?.[i]}
          onChange={(text) => form.set({ aliases: withItem(form.modifier.aliases, i, text) })}
        />
      ))}
    </div>
  );
}

function Into({ form }: { form: Form }) {
  const relations = useCatalog((catalog) => catalog.relations);
  const streams = relations.filter(({ kind }) => kind === 'stream').map(({ name }) => name);
  return (
    <ValueField
      form={form}
      name="into"
      label="Into the stream"
      help="The rows arrive there in a later commit, which is how a loop is closed."
      suggestions={streams}
    />
  );
}

/** The control for each field of a modifier. One under "kind.field" takes the place of the usual one. */
const parts: Record<string, Part> = {
  predicate: expression('predicate', 'Predicate', 'temp > 50'),
  'expire.predicate': expression('predicate', 'Predicate', "ts > now() - interval '1 hour'", 'A row is kept while this holds.'),
  keep: flag('keep', 'Keep the incoming columns'),
  columns: columns('avg(temp)', 'With none: the keys, the bounds of any window, and a count.'),
  'map.columns': columns('temp * 1.8 + 32'),
  'over.columns': columns('avg(temp) OVER w', 'The window that is set up here is called w.'),
  'join.columns': columns('a.temp', 'With none: all those of both sides.'),
  'resample.columns': columns('avg(b.temp)', 'Those of the right side go inside aggregates.'),
  keys: keys('Group by'),
  'over.keys': keys('Partition by'),
  'distinct.keys': keys('Distinct on'),
  having: expression('having', 'Having', 'count(*) > 1'),
  order: (form) => <TermsField form={form} name="order" noun="term" label="Order by" placeholder="temp DESC" />,
  frame: value('frame', 'Frame', 'ROWS 5 PRECEDING'),
  limit: value('limit', 'Rows to keep', '10'),
  skip: value('skip', 'Rows to skip first', '0'),
  with_ties: flag('with_ties', 'Keep ties with the last row'),
  size: value('size', 'Size', '1 minute, or 10 ROWS'),
  advance: value('advance', 'Advance', '10 seconds'),
  gap: value('gap', 'Gap', '30 seconds'),
  until: expression('until', 'Until', 'sum(amount) > 100'),
  timeout: value('timeout', 'Timeout', '1 minute'),
  every: value('every', 'Every', '1 second'),
  within: value('within', 'Within', '5 seconds'),
  slack: value('slack', 'Slack', '0 seconds', 'How much longer to wait for late rows.'),
  early: flag('early', 'Show open windows early, and revise them'),
  time_zone: value('time_zone', 'Time zone', 'UTC'),
  offset: value('offset', 'Offset', '0 seconds'),
  fill: value('fill', 'Fill', 'off', 'How long to go on sending empty windows.'),
  type: (form) => (
    <SelectField
      label="Type"
      value={form.modifier.type ?? 'inner'}
      choices={['inner', 'left', 'right', 'full']}
      onChange={(type) => form.set({ type })}
    />
  ),
  lookup: flag('lookup', 'Lookup: the table as it is when a row arrives'),
  asof: flag('asof', 'As of: only the latest match'),
  on: expression('on', 'On', 'a.id = b.id'),
  using: (form) => (
    <TermsField
      form={{
        ...form,
        offers: form.offers
          .filter(({ qualifier }) => qualifier === form.aliases[0])
          .map((offer) => ({ ...offer, qualifier: undefined })),
      }}
      name="using"
      noun="name"
      label="Using"
    />
  ),
  all: flag('all', 'Count duplicates'),
  percent: value('percent', 'Percent to keep', '10'),
  seed: value('seed', 'Seed', 'any'),
  sql: (form) => <ExpressionField form={form} name="sql" label="Query" size="block" placeholder="SELECT * FROM input" />,
  aliases: (form) => <Aliases form={form} />,
  into: (form) => <Into form={form} />,
};

const seldomUsed = ['aliases', 'having', 'slack', 'early', 'time_zone', 'offset', 'fill', 'using', 'skip', 'with_ties', 'seed'];

/** The fields that the server lists for a kind, with those that are seldom used folded away. */
export function ModifierForm({ form, kind }: { form: Form; kind: KindInfo }) {
  const isExtra = (field: string) => seldomUsed.includes(field);
  const isSet = (field: string) => [(form.modifier as Record<string, unknown>)[field]].flat().some(Boolean);
  const controls = (fields: string[]) =>
    fields.map((field) => <Fragment key={field}>{(parts[`${kind.kind}.${field}`] ?? parts[field])?.(form)}</Fragment>);
  const extras = kind.fields.filter(isExtra);
  return (
    <>
      {controls(kind.fields.filter((field) => !isExtra(field)))}
      {extras.length > 0 && (
        <Section title="More options" open={extras.some(isSet)}>
          {controls(extras)}
        </Section>
      )}
    </>
  );
}
