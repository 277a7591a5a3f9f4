import { SquareTerminal } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { Column } from '../api/types';
import type { Feed, Result } from '../rows/result';
import { RowChart } from '../rows/RowChart';
import { RowTable } from '../rows/RowTable';
import { Dock } from '../ui/Dock';
import { Checkbox, Select } from '../ui/fields';
import { count, plural } from '../ui/format';
import { Badge, Empty, Note, Notices, ProblemNote } from '../ui/Note';
import { useConsole } from './store';

/** Where a position in characters is, for people. */
function lineAndColumn(text: string, position: number): string {
  const lines = [...text]
    .slice(0, position - 1)
    .join('')
    .split('\n');
  return `line ${lines.length}, column ${[...(lines.at(-1) ?? '')].length + 1}`;
}

function Status({ feed, stopped }: { feed: Feed; stopped: boolean }) {
  if (feed.running) return <Badge tone="good">Running</Badge>;
  if (feed.problem) return <Badge tone="bad">Failed</Badge>;
  return <Badge>{stopped ? 'Stopped' : 'Done'}</Badge>;
}

export function Results() {
  const run = useConsole((state) => state.run);
  const [charted, setCharted] = useState(false);
  const [picked, pick] = useState<{ run?: number; index: number }>();
  const results = run?.feed.results ?? [];
  const tables = results.filter((result) => result.columns);
  const index = picked && picked.run === run?.id ? picked.index : tables.length - 1;
  const table = tables[index];
  const problem = run?.feed.problem;
  const commands = results.flatMap((result) => (result.columns ? [] : (result.complete ?? [])));

  const header = (
    <>
      <h3>Results</h3>
      {run && <Status {...run} />}
      {tables.length > 1 && (
        <Select
          label="Result"
          value={String(index)}
          choices={tables.map((_, i) => [String(i), `Result ${i + 1}`])}
          onChange={(value) => pick({ run: run?.id, index: Number(value) })}
        />
      )}
      <span className="spacer" />
      {table && <Checkbox label="Chart" checked={charted} onChange={setCharted} />}
    </>
  );
  return (
    <Dock label="Results" height={Math.round(window.innerHeight * 0.52)} header={header}>
      {run ? (
        <div className="fill">
          <div className="banner console-notes">
            <ProblemNote
              problem={problem}
              where={problem?.position ? lineAndColumn(run.text, problem.position + run.skipped) : undefined}
            />
            {commands.length > 0 && <Note tone="good">{commands.join(' · ')}</Note>}
            <Notices notices={results.flatMap((result) => result.notices).slice(-20)} />
          </div>
          {table?.columns && (
            <Table key={`${run.id} ${index}`} result={table} columns={table.columns} charted={charted} live={run.feed.running} />
          )}
        </div>
      ) : (
        <Empty icon={SquareTerminal} title="Results appear here as they come">
          <p>A SELECT on a stream runs until you stop it. Each run is a session of its own.</p>
        </Empty>
      )}
    </Dock>
  );
}

function Table({ result, columns, charted, live }: { result: Result; columns: Column[]; charted: boolean; live: boolean }) {
  const { rows, received, complete } = result;
  const endless = complete === undefined;
  const shown = useMemo(() => (endless ? rows.toReversed() : rows), [rows, endless]);
  return (
    <div className="dock-body">
      <div className="fill">
        <RowTable columns={columns} rows={shown} />
        <footer className="rows-footer">
          {live && endless && <i className="live-dot" />}
          {plural(received, 'row')}
          {endless && ', newest first'}
          {received > rows.length && `; the last ${count(rows.length)} are kept`}
        </footer>
      </div>
      {charted && <RowChart columns={columns} rows={rows} />}
    </div>
  );
}
