import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useRef, type ComponentProps, type ReactNode } from 'react';
import { classes } from './format';

interface Props<T> extends Omit<ComponentProps<'div'>, 'children'> {
  items: readonly T[];
  /** A guess: each row is measured. */
  rowHeight: number;
  header?: ReactNode;
  /** The index of an item to keep in view. */
  reveal?: number;
  children: (item: T, index: number) => ReactNode;
}

/** A list of any length, of which only the rows in view exist. */
export function VirtualList<T>({ items, rowHeight, header, reveal, className, children, ...rest }: Props<T>) {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 6,
    useFlushSync: false,
  });
  useEffect(() => {
    if (reveal !== undefined && reveal >= 0) list.scrollToIndex(reveal);
  }, [list, reveal]);
  const rows = list.getVirtualItems();
  return (
    <div ref={scroller} className={classes('virtual-list', className)} {...rest}>
      {header}
      <div role="none" style={{ height: list.getTotalSize(), paddingTop: rows[0]?.start }}>
        {rows.map(({ index }) => (
          <div key={index} role="none" data-index={index} ref={list.measureElement}>
            {children(items[index] as T, index)}
          </div>
        ))}
      </div>
    </div>
  );
}
