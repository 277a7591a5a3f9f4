import type { QoS, UtilityPoint } from '../drawing/model';
import { isNumeric } from '../rows/series';
import { Checkbox, Section, SelectField } from '../ui/fields';
import type { Form } from './form';
import { ValueField } from './parts';
import { OptionFields, SinceField } from './relation';
import { UtilityGraph } from './UtilityGraph';

const points = (...pairs: [number, number][]): UtilityPoint[] => pairs.map(([x, utility]) => ({ x, utility }));

const graphs = [
  { name: 'latency', title: 'By delay', axis: 'Delay, ms', least: 0, first: points([0, 1], [200, 1], [2000, 0]) },
  {
    name: 'loss',
    title: 'By share delivered, which permits shedding',
    axis: 'Delivered, %',
    least: 0,
    most: 100,
    first: points([0, 0], [50, 0.8], [100, 1]),
  },
  { name: 'value', title: 'By the value of a column', axis: 'Value', first: points([0, 0.1], [100, 1]) },
] as const;

export function OutputForm({ form }: { form: Form }) {
  const { qos = {}, as, emit, since, options } = form.modifier;
  const storage = as ?? form.report?.as;
  const numbers = form.offers.filter(isNumeric).map(({ name }) => name);
  const setQoS = (change: QoS) => form.set({ qos: { ...qos, ...change } });
  const automatic = as === undefined && storage ? `Automatic: a ${storage}` : 'Automatic';
  return (
    <>
      <SelectField
        label="Deploy as"
        value={as}
        choices={[
          ['', automatic],
          ['stream', 'A stream'],
          ['materialized view', 'A materialized view'],
          ['view', 'A view'],
          ['query', 'Nothing: it is a bare query'],
        ]}
        onChange={(choice) => form.set({ as: choice || undefined })}
      />
      <Section title="Quality of service">
        <small>What the rows are worth. Under overload, the least useful are served last or dropped.</small>
        {graphs.map(({ name, title, first, ...axis }) => {
          const graph = qos[name]?.length ? qos[name] : undefined;
          const toggle = (on: boolean) =>
            setQoS({ [name]: on ? first : undefined, ...(name === 'value' && { column: on ? numbers[0] : undefined }) });
          return (
            <div key={name} className="field">
              <Checkbox label={title} checked={graph !== undefined} onChange={toggle} />
              {graph && name === 'value' && (
                <SelectField label="Column" value={qos.column} choices={numbers} onChange={(column) => setQoS({ column })} />
              )}
              {graph && (
                <UtilityGraph
                  name={name}
                  {...axis}
                  points={graph}
                  onChange={form.editable ? (changed) => setQoS({ [name]: changed }) : undefined}
                />
              )}
            </div>
          );
        })}
      </Section>
      <Section title="More options" open={Boolean(since ?? emit ?? form.modifier.for ?? options)}>
        <SinceField form={form} />
        <OptionFields
          form={form}
          usual={
            storage === 'materialized view'
              ? { retention: 'for ever', change_retention: '1 hour', on_error: 'fail' }
              : { retention: 'for ever', max_bytes: 'no cap' }
          }
        />
        {(as === 'query' || emit) && (
          <SelectField
            label="Emit"
            value={emit}
            choices={[['', 'rows'], 'changes', ['progress', 'changes, with progress']]}
            onChange={(choice) => form.set({ emit: choice || undefined })}
          />
        )}
        {(as === 'query' || form.modifier.for) && <ValueField form={form} name="for" label="Run for" placeholder="ever" />}
      </Section>
    </>
  );
}
