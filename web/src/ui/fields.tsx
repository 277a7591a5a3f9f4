import { Search } from 'lucide-react';
import { useId, useState, type ComponentProps, type ReactNode } from 'react';

interface Labelled {
  label: string;
  help?: string;
}

/** The caption and the help around a control, which names itself for screen readers. */
export function Field({ label, help, children }: Labelled & { children: ReactNode }) {
  return (
    <div className="field">
      <span className="caption">{label}</span>
      {children}
      {help && <small>{help}</small>}
    </div>
  );
}

interface InputProps extends Omit<ComponentProps<'input'>, 'onChange' | 'value'> {
  label: string;
  value: string | undefined;
  onChange: (value: string) => void;
  suggestions?: string[];
}

const mostSuggestions = 200;

export function Input({ label, value = '', onChange, suggestions, ...rest }: InputProps) {
  const list = useId();
  const all = suggestions ?? [];
  const offered = all.length > mostSuggestions ? all.filter((s) => s.includes(value)).slice(0, mostSuggestions) : all;
  return (
    <>
      <input
        aria-label={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        list={suggestions && list}
        spellCheck={false}
        autoComplete="off"
        {...rest}
      />
      {suggestions && (
        <datalist id={list}>
          {offered.map((suggestion) => (
            <option key={suggestion} value={suggestion} />
          ))}
        </datalist>
      )}
    </>
  );
}

export function TextField({ help, ...input }: InputProps & Labelled) {
  return (
    <Field label={input.label} help={help}>
      <Input {...input} />
    </Field>
  );
}

export function SearchInput(props: InputProps) {
  return (
    <div className="search">
      <Search />
      <Input type="search" placeholder={props.label} {...props} />
    </div>
  );
}

/** A value, or a value and what it is called. */
export type Choice = string | readonly [value: string, title: string];

interface SelectProps {
  label: string;
  value: string | undefined;
  choices: readonly Choice[];
  onChange: (value: string) => void;
}

export function Select({ label, value = '', choices, onChange }: SelectProps) {
  const pairs = choices.map((choice) => (typeof choice === 'string' ? ([choice, choice] as const) : choice));
  // A value that is no longer on offer is still shown, so that the form never hides what it holds.
  if (!pairs.some(([offered]) => offered === value)) pairs.unshift([value, value]);
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
      {pairs.map(([offered, title]) => (
        <option key={offered} value={offered}>
          {title}
        </option>
      ))}
    </select>
  );
}

export function SelectField({ help, ...select }: SelectProps & Labelled) {
  return (
    <Field label={select.label} help={help}>
      <Select {...select} />
    </Field>
  );
}

export function Checkbox({
  label,
  checked = false,
  onChange,
}: {
  label: string;
  checked?: boolean;
  onChange: (on: boolean) => void;
}) {
  return (
    <label className="checkbox">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.target.checked)} />
      {label}
    </label>
  );
}

export function Section({ title, open = true, children }: { title: string; open?: boolean; children: ReactNode }) {
  // Only the first value counts: after that, the user opens and closes it.
  const [initially] = useState(open);
  return (
    <details className="section" open={initially}>
      <summary>{title}</summary>
      <div className="stack">{children}</div>
    </details>
  );
}
