import { Zap } from 'lucide-react';
import { useCatalog } from '../api/catalog';
import type { Column } from '../api/types';
import type { Generator } from '../drawing/model';
import { GeneratorOptions } from '../generator/GeneratorOptions';
import { RunningGenerator } from '../generator/RunningGenerator';
import { isNumeric, isTimestamp } from '../rows/series';
import { Button } from '../ui/Button';
import { Checkbox, Field, Section, SelectField } from '../ui/fields';
import { withEntry, withItem, type Form } from './form';
import { Fragment, ValueField } from './parts';
import { OptionFields, RowDefinition, SinceField } from './relation';

const streamOptions = {
  event_time: 'automatic',
  slack: '0 seconds',
  idle_timeout: 'off',
  max_ahead: '5 minutes',
  retention: 'for ever',
  max_bytes: 'no cap',
};

const firstFields = [
  { name: 'sensor', type: 'text' },
  { name: 'ts', type: 'timestamptz' },
  { name: 'temp', type: 'float8' },
];

export function InputForm({ form }: { form: Form }) {
  const { fields, row_type } = form.modifier;
  const existing = useCatalog(({ relations }) => relations.find(({ name }) => name === form.box.name));
  const defines = fields !== undefined || row_type !== undefined;
  const choose = (choice: string) => {
    if (choice === 'defined')
      form.set({ fields: existing?.columns.map(({ name, type }) => ({ name, type })) ?? firstFields, schema: undefined });
    else form.set({ fields: undefined, row_type: undefined, options: undefined });
  };
  return (
    <>
      <SelectField
        label="Reads"
        value={defines ? 'defined' : 'existing'}
        choices={[
          ['existing', 'An existing stream, table or view'],
          ['defined', 'A stream that is defined here'],
        ]}
        onChange={choose}
      />
      {defines && <RowDefinition form={form} unnamed="None: the columns below" />}
      {(defines || existing?.kind === 'stream' || form.modifier.generator) && <GeneratorSection form={form} />}
      <Section title="More options" open={Boolean(form.modifier.since ?? form.modifier.schema)}>
        <SinceField form={form} />
        {defines ? (
          <OptionFields form={form} usual={streamOptions} />
        ) : (
          <ValueField
            form={form}
            name="schema"
            label="Schema"
            placeholder="public"
            suggestions={['history']}
            help="In history, a stream is the rows that it retains now."
          />
        )}
      </Section>
    </>
  );
}

/** Something plausible to generate for a column. */
function sample(column: Column): string {
  if (isTimestamp(column)) return 'now()';
  if (isNumeric(column)) return column.type.includes('int') ? 'n' : 'random_walk(20, 0.5, 0, 40)';
  return column.type.startsWith('bool') ? 'random() < 0.5' : /^(text|char|varchar)/.test(column.type) ? "'s' || source" : 'NULL';
}

const generatorColumns = ['n', 'source'].map((name) => ({ name, type: 'bigint' }));

function GeneratorSection({ form }: { form: Form }) {
  const { box, modifier, report } = form;
  const { generator } = modifier;
  const connectors = useCatalog((catalog) => catalog.connectors);
  const sources = connectors.filter(({ driver, into }) => driver === 'generator' && into === box.name);
  const columns = modifier.fields ?? report?.outputs?.[0]?.filter(({ hidden }) => !hidden) ?? [];
  const set = (change: Partial<Generator>) => generator && form.set({ generator: { ...generator, ...change } });
  const own = generator && sources.find(({ name }) => name === (generator.name ?? `${box.name}_generator`));

  return (
    <Section title="Generator">
      {sources.map((source) => (
        <RunningGenerator
          key={source.name}
          connector={source}
          onApplied={({ paused = generator?.paused, options }) =>
            source === own && set({ paused, options: { ...generator?.options, ...options } })
          }
        />
      ))}
      {generator && !own && (
        <>
          <GeneratorOptions
            options={generator.options ?? {}}
            onChange={(option, value) => set({ options: withEntry(generator.options, option, value) })}
          />
          <Checkbox label="Start it on deployment" checked={!generator.paused} onChange={(on) => set({ paused: !on })} />
        </>
      )}
      {generator &&
        columns.map(({ name }, i) => (
          <Field key={i} label={`Value of ${name}`}>
            <Fragment
              form={form}
              path={`generator.expressions.${i}`}
              label={`Value of ${name}`}
              offers={generatorColumns}
              value={generator.expressions[i]}
              onChange={(text) => set({ expressions: withItem(generator.expressions, i, text).slice(0, columns.length) })}
            />
          </Field>
        ))}
      {generator && <Button onClick={() => form.set({ generator: undefined })}>Remove the generator</Button>}
      {!generator && sources.length === 0 && (
        <Button
          icon={Zap}
          onClick={() => form.set({ generator: { options: { rate: '10', sources: '3' }, expressions: columns.map(sample) } })}
        >
          Generate rows
        </Button>
      )}
    </Section>
  );
}
