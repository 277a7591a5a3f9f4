import { ChevronDown, ChevronRight, Trash2 } from 'lucide-react';
import { useId, useMemo, useState, type KeyboardEvent } from 'react';
import { KindIcon } from '../canvas/KindIcon';
import { innerSheet, sheetOf } from '../drawing/basics';
import type { Box, Drawing, Sheet } from '../drawing/model';
import { IconButton } from '../ui/Button';
import { SearchInput } from '../ui/fields';
import { contains } from '../ui/format';
import { VirtualList } from '../ui/VirtualList';
import { deleteFrom } from './commands';
import { StateMark } from './StateMark';
import { currentSheet, goTo, mayEdit, reportsOn, useEditor } from './store';
import { summary } from './summary';

interface Entry {
  sheet: Sheet;
  box: Box;
  depth: number;
  /** Whether its contents follow it, if it has any. */
  open?: boolean;
}

const keyOf = ({ sheet, box }: Entry) => `${sheet.id} ${box.id}`;

/** All the boxes in order. A sheet that several superboxes use is listed under the first that is open. */
function outline(drawing: Drawing, closed: ReadonlySet<string>): Entry[] {
  const entries: Entry[] = [];
  const listed = new Set([drawing.root]);
  const list = (sheet: Sheet, depth: number) => {
    for (const box of sheet.boxes) {
      const entry: Entry = { sheet, box, depth };
      const inner = innerSheet(drawing, box);
      entries.push(entry);
      if (!inner || listed.has(inner.id)) continue;
      entry.open = !closed.has(keyOf(entry));
      if (!entry.open) continue;
      listed.add(inner.id);
      list(inner, depth + 1);
    }
  };
  list(sheetOf(drawing, drawing.root), 0);
  return entries;
}

function find(drawing: Drawing, search: string): Entry[] {
  const matches = (box: Box) => [box.name, box.kind, summary(box)].some((text) => contains(text, search));
  return [...drawing.sheets.values()].flatMap((sheet) => sheet.boxes.filter(matches).map((box) => ({ sheet, box, depth: 0 })));
}

/** The whole hierarchy of boxes. */
export function Tree() {
  const state = useEditor();
  const { drawing, selection } = state;
  const [search, setSearch] = useState('');
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const id = useId();
  const entries = useMemo(() => (search ? find(drawing, search) : outline(drawing, closed)), [drawing, search, closed]);
  const isSelected = ({ sheet, box }: Entry) => sheet === currentSheet(state) && selection.has(box.id);
  const active = entries.findIndex(isSelected);

  const visit = (entry?: Entry) => entry && goTo(entry.sheet.id, entry.box.id);
  const setOpen = (entry: Entry | undefined, open: boolean) => {
    if (entry) setClosed(new Set(open ? [...closed].filter((key) => key !== keyOf(entry)) : [...closed, keyOf(entry)]));
  };
  const press = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const open = { ArrowRight: true, ArrowLeft: false }[event.key];
    if (step) visit(entries[active + step]);
    else if (open !== undefined) setOpen(entries[active], open);
    else return;
    event.preventDefault();
  };

  return (
    <>
      <SearchInput
        label="Find a box"
        value={search}
        onChange={setSearch}
        onKeyDown={(event) => event.key === 'Enter' && visit(entries[active + 1] ?? entries[0])}
        autoFocus
      />
      {entries.length === 0 && <p className="side-note">{search ? 'Nothing matches.' : 'There are no boxes yet.'}</p>}
      <VirtualList
        className="tree"
        role="tree"
        aria-label="Boxes"
        aria-activedescendant={`${id}${active}`}
        tabIndex={0}
        onKeyDown={press}
        items={entries}
        rowHeight={28}
        reveal={active}
      >
        {(entry, i) => {
          const { sheet, box, depth, open } = entry;
          const boxState = reportsOn(state, sheet.id)?.[box.id]?.state;
          return (
            <div
              id={`${id}${i}`}
              className="item"
              role="treeitem"
              aria-label={box.name}
              aria-level={depth + 1}
              aria-expanded={open}
              aria-selected={isSelected(entry)}
              style={{ paddingLeft: Math.min(depth, 6) * 12 }}
            >
              {open === undefined ? (
                <span className="twist" />
              ) : (
                <IconButton
                  className="twist"
                  tabIndex={-1}
                  icon={open ? ChevronDown : ChevronRight}
                  label={open ? 'Collapse' : 'Expand'}
                  onClick={() => setOpen(entry, !open)}
                />
              )}
              <div className="row spacer" onClick={() => visit(entry)}>
                <KindIcon kind={box.kind} />
                <span className="clip">{box.name || 'unnamed'}</span>
                {search && sheet.id !== drawing.root && <small className="clip">in {sheet.name}</small>}
              </div>
              {mayEdit(state, sheet.id) && (
                <IconButton
                  className="on-hover"
                  tabIndex={-1}
                  icon={Trash2}
                  label={`Delete ${box.name}`}
                  onClick={() => deleteFrom(sheet.id, new Set([box.id]))}
                />
              )}
              {boxState !== 'ready' && <StateMark state={boxState} />}
            </div>
          );
        }}
      </VirtualList>
    </>
  );
}
