import { ChevronDown, ChevronUp, CircleAlert, CircleCheck } from 'lucide-react';
import { useMemo } from 'react';

import { pathTo } from '../drawing/basics';
import type { Drawing, DrawingProblem } from '../drawing/model';

import { IconButton } from '../ui/Button';
import { Dock } from '../ui/Dock';
import { plural } from '../ui/format';
import { Badge, Empty } from '../ui/Note';
import { Tabs } from '../ui/Tabs';
import { VirtualList } from '../ui/VirtualList';
import { SelectedRows } from './SelectedRows';
import { goTo, useEditor } from './store';

const tabs = ['Errors', 'Rows'] as const;
export type DockTab = (typeof tabs)[number];

/** Each sheet that has errors, followed by them. */
function bySheet(drawing: Drawing, errors: DrawingProblem[]): (string | DrawingProblem)[] {
  const groups = new Map<string, DrawingProblem[]>();
  for (const error of errors) {
    const sheet = error.sheet || drawing.root;
    if (!groups.get(sheet)?.push(error)) groups.set(sheet, [error]);
  }
  return [...groups].flatMap(([sheet, list]) => (drawing.sheets.has(sheet) ? [sheet, ...list] : []));
}

function Errors({ errors }: { errors: DrawingProblem[] }) {
  const drawing = useEditor((state) => state.drawing);
  const name = useEditor((state) => state.name);
  const items = useMemo(() => bySheet(drawing, errors), [drawing, errors]);
  if (items.length === 0) return <Empty icon={CircleCheck} title="No errors" />;
  return (
    <VirtualList className="errors" items={items} rowHeight={28}>
      {(item) => {
        if (typeof item === 'string')
          return (
            <h4 className="clip">
              {[
                name,
                ...pathTo(drawing, item)
                  .slice(1)
                  .map((sheet) => sheet.name),
              ].join(' › ')}
            </h4>
          );
        const sheet = item.sheet || drawing.root;
        const box = drawing.sheets.get(sheet)?.boxes.find(({ id }) => id === item.box);
        return (
          <button type="button" className="item" title={item.hint} onClick={() => goTo(sheet, item.arc || item.box)}>
            <CircleAlert color="var(--bad)" />
            {box && <strong className="clip">{box.name || box.kind}</strong>}
            <span className="clip">
              {item.message} <span className="muted">{item.hint}</span>
            </span>
          </button>
        );
      }}
    </VirtualList>
  );
}

const noErrors: DrawingProblem[] = [];

/** With no tab, it is shut. */
export function EditorDock({ tab, onTab }: { tab?: DockTab; onTab: (tab?: DockTab) => void }) {
  const errors = useEditor((state) => state.report?.errors ?? noErrors);
  const checked = useEditor((state) => state.report !== undefined);
  const header = (
    <>
      <Tabs tabs={tabs} current={tab} onChange={onTab} />
      <span className="spacer" />
      {checked && (
        <button type="button" className="row" onClick={() => onTab('Errors')}>
          {errors.length > 0 ? <Badge tone="bad">{plural(errors.length, 'error')}</Badge> : <Badge tone="good">No errors</Badge>}
        </button>
      )}
      <IconButton
        icon={tab ? ChevronDown : ChevronUp}
        label={tab ? 'Hide the panel' : 'Show the panel'}
        onClick={() => onTab(tab ? undefined : 'Errors')}
      />
    </>
  );
  return (
    <Dock label="Errors and rows" height={250} header={header}>
      {tab && (tab === 'Errors' ? <Errors errors={errors} /> : <SelectedRows />)}
    </Dock>
  );
}
