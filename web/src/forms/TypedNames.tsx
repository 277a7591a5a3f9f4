import { useLanguage } from '../api/catalog';
import { Input } from '../ui/fields';
import { ListEditor } from '../ui/ListEditor';

interface Named {
  name: string;
  type: string;
}

interface Props {
  noun: string;
  items: Named[] | undefined;
  onChange: (items: Named[]) => void;
  isWrong?: (index: number, part: keyof Named) => boolean;
}

/** A list of columns or of parameters. Whatever else an item holds is kept. */
export function TypedNames({ noun, items, onChange, isWrong }: Props) {
  const types = useLanguage((language) => language.types);
  return (
    <ListEditor noun={noun} items={items} blank={{ name: '', type: 'text' }} onChange={onChange}>
      {(item, set, i) => (
        <>
          <Input
            label={`Name of ${noun} ${i + 1}`}
            placeholder="name"
            aria-invalid={isWrong?.(i, 'name')}
            value={item.name}
            onChange={(name) => set({ ...item, name })}
          />
          <Input
            label={`Type of ${noun} ${i + 1}`}
            placeholder="type"
            aria-invalid={isWrong?.(i, 'type')}
            suggestions={types}
            value={item.type}
            onChange={(type) => set({ ...item, type })}
          />
        </>
      )}
    </ListEditor>
  );
}
