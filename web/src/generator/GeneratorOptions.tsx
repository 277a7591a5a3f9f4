import type { Connector } from '../api/types';
import { SelectField, TextField } from '../ui/fields';

export type Options = Record<string, string>;

export function optionsOf(generator: NonNullable<Connector['generator']>): Options {
  return Object.fromEntries(Object.entries(generator).map(([option, value]) => [option, String(value)]));
}

export function GeneratorOptions({ options, onChange }: { options: Options; onChange: (option: string, value: string) => void }) {
  const arrivals = options.arrivals ?? 'periodic';
  const field = (option: string, label: string, placeholder: string) => (
    <TextField
      label={label}
      placeholder={placeholder}
      inputMode="decimal"
      value={options[option]}
      onChange={(value) => onChange(option, value)}
    />
  );
  return (
    <div className="pair">
      {field('rate', 'Rows a second', '10')}
      <SelectField
        label="Arrivals"
        value={arrivals}
        choices={['periodic', 'poisson', 'normal', 'uniform']}
        onChange={(value) => onChange('arrivals', value)}
      />
      {field('sources', 'Sources', '1')}
      {field('rows', 'Stop after', 'never')}
      {(arrivals === 'normal' || arrivals === 'uniform') && field('variance', 'Variance', '0.1')}
      {field('seed', 'Seed', 'any')}
    </div>
  );
}
