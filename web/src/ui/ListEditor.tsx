import { ArrowUp, Plus, X } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { Button, IconButton } from './Button';

interface Props<T> {
  /** What one item is called. */
  noun: string;
  items: T[] | undefined;
  blank: T;
  onChange: (items: T[]) => void;
  /** Other ways to add an item. */
  offers?: ReactNode;
  children: (item: T, set: (item: T) => void, index: number) => ReactNode;
}

/** Rows that can be added, moved and removed. */
export function ListEditor<T>({ noun, items = [], blank, onChange, offers, children }: Props<T>) {
  const raise = (item: T, i: number) => onChange(items.toSpliced(i, 1).toSpliced(i - 1, 0, item));
  const list = useRef<HTMLDivElement>(null);
  const add = () => {
    flushSync(() => onChange([...items, blank]));
    list.current?.children[items.length]?.querySelector<HTMLElement>('input, select, [contenteditable]')?.focus();
  };
  return (
    <div ref={list} className="list-editor">
      {items.map((item, i) => (
        <div key={i} className="list-editor-row">
          {children(item, (changed) => onChange(items.with(i, changed)), i)}
          <IconButton icon={ArrowUp} label={`Move ${noun} ${i + 1} up`} disabled={i === 0} onClick={() => raise(item, i)} />
          <IconButton icon={X} label={`Remove ${noun} ${i + 1}`} onClick={() => onChange(items.toSpliced(i, 1))} />
        </div>
      ))}
      <div className="list-editor-add">
        <Button look="quiet" icon={Plus} onClick={add}>
          Add {noun}
        </Button>
        {offers}
      </div>
    </div>
  );
}
