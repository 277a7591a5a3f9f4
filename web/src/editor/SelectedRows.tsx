import { Table2 } from 'lucide-react';
import { useEffect, useState } from 'react';
import { useCatalog } from '../api/catalog';
import { problemOf, request } from '../api/client';
import type { Problem } from '../api/types';
import type { Port } from '../drawing/model';
import { LiveRows } from '../rows/LiveRows';
import { Empty, Pending } from '../ui/Note';
import { currentSheet, selectedBoxes, useEditor } from './store';
import { drawingBody } from './useUpkeep';

/** The rows of the selected box or arc: those of its relation if it has one that is deployed, or else a trial of the draft. */
export function SelectedRows() {
  const state = useEditor();
  const sheet = currentSheet(state);
  const [box] = selectedBoxes(state);
  const arc = box ? undefined : sheet.arcs.find(({ id }) => state.selection.has(id));
  const at = box ? { box: box.id, port: 0 } : arc?.from;
  const source = sheet.boxes.find(({ id }) => id === at?.box);
  const relation = arc?.name ?? (source?.kind === 'input' || source?.kind === 'output' ? source.name : undefined);
  const deployed = useCatalog(({ relations }) => relations.some(({ name }) => name === relation));

  if (relation && deployed) return <LiveRows key={`${state.deployments} ${relation}`} tap={{ relation }} />;
  if (at && sheet.id === state.drawing.root) return <Trial key={`${at.port} ${at.box}`} {...at} />;
  return (
    <Empty
      icon={Table2}
      title={at ? 'The rows of a superbox are seen from outside it' : 'Select a box or an arrow to see its rows'}
    />
  );
}

function Trial({ box, port }: Port) {
  // A new report follows each edit, once the typing has paused.
  const report = useEditor((state) => state.report);
  const deployments = useEditor((state) => state.deployments);
  const [answer, setAnswer] = useState<{ sql?: string; problem?: Problem }>({});
  useEffect(() => {
    const stop = new AbortController();
    request<{ sql: string }>('POST', '/select', { ...drawingBody(), at: { box, port } }, stop.signal).then(
      setAnswer,
      (error) => stop.signal.aborted || setAnswer({ problem: problemOf(error) }),
    );
    return () => stop.abort();
  }, [box, port, report]);
  if (answer.sql === undefined) return <Pending problem={answer.problem} />;
  return <LiveRows key={`${deployments} ${answer.sql}`} tap={{ sql: answer.sql }} remark="a trial, on deployed inputs" />;
}
