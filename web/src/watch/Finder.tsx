import { useId, useMemo, useRef, useState, type KeyboardEvent } from 'react';
import type { NetworkNode } from '../api/types';
import { KindIcon } from '../canvas/KindIcon';
import { SearchInput } from '../ui/fields';
import { contains } from '../ui/format';
import { useShortcuts } from '../ui/useShortcuts';
import { VirtualList } from '../ui/VirtualList';

/** Finds any node, shown or folded away, by its name, its kind or a superbox that it uses. */
export function Finder({ nodes, onPick }: { nodes: NetworkNode[]; onPick: (node: NetworkNode) => void }) {
  const [search, setSearch] = useState('');
  const [active, setActive] = useState<number>();
  const input = useRef<HTMLInputElement>(null);
  const list = useId();
  useShortcuts({ '/': () => input.current?.focus() });

  const found = useMemo(() => {
    const matches = nodes.filter(({ name, kind, superboxes = [] }) =>
      [name, kind, ...superboxes].some((text) => contains(text, search)),
    );
    return matches.sort((a, b) => Number(b.name === search) - Number(a.name === search));
  }, [nodes, search]);

  const pick = (node?: NetworkNode) => {
    if (node) onPick(node);
    input.current?.blur();
  };
  const press = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) setActive(Math.max(0, Math.min((active ?? 0) + step, found.length - 1)));
    else if (event.key === 'Enter') pick(found[active ?? 0]);
    else if (event.key === 'Escape') pick();
    else return;
    event.preventDefault();
  };
  return (
    <div className="finder">
      <SearchInput
        ref={input}
        label="Find a stream or a query"
        role="combobox"
        aria-expanded={active !== undefined}
        aria-controls={list}
        aria-activedescendant={`${list}${active}`}
        value={search}
        onChange={(text) => {
          setSearch(text);
          setActive(0);
        }}
        onFocus={() => setActive(0)}
        onBlur={() => setActive(undefined)}
        onKeyDown={press}
      />
      {active !== undefined && (
        <div className="finder-results" onMouseDown={(event) => event.preventDefault()}>
          {found.length === 0 && <p className="side-note">Nothing matches.</p>}
          <VirtualList id={list} role="listbox" tabIndex={-1} items={found} rowHeight={28} reveal={active}>
            {(node, i) => (
              <div id={`${list}${i}`} className="item" role="option" aria-selected={i === active} onClick={() => pick(node)}>
                <KindIcon kind={node.kind} />
                <span className="clip">{node.name}</span>
                <small>{node.kind}</small>
              </div>
            )}
          </VirtualList>
        </div>
      )}
    </div>
  );
}
