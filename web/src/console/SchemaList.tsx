import { useState } from 'react';
import { useCatalog } from '../api/catalog';
import { KindIcon } from '../canvas/KindIcon';
import { ColumnList } from '../rows/ColumnList';
import { typedName } from '../sql/completion';
import { SearchInput } from '../ui/fields';
import { contains } from '../ui/format';
import { VirtualList } from '../ui/VirtualList';

/** The relations and their columns. */
export function SchemaList({ onPick }: { onPick: (text: string) => void }) {
  const relations = useCatalog((catalog) => catalog.relations);
  const [search, setSearch] = useState('');
  const found = relations.filter(({ name }) => contains(name, search));
  return (
    <aside className="side schema" aria-label="Relations">
      <SearchInput label="Find a relation" value={search} onChange={setSearch} />
      {found.length === 0 && <p className="side-note">{search ? 'Nothing matches.' : 'There are no streams or tables yet.'}</p>}
      <VirtualList items={found} rowHeight={110}>
        {({ name, kind, columns }) => (
          <>
            <button
              type="button"
              className="item"
              title={`Type the name of this ${kind}`}
              onClick={() => onPick(typedName(name))}
            >
              <KindIcon kind={kind} />
              <strong className="clip">{name}</strong>
            </button>
            <ColumnList columns={columns} />
          </>
        )}
      </VirtualList>
    </aside>
  );
}
