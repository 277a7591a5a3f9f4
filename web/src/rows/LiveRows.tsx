import { Hourglass, Pause, Play, RotateCw } from 'lucide-react';
import { useEffect, useMemo, useState } from 'react';
import { connectionLost, useConnection } from '../api/client';
import type { Column } from '../api/types';
import { Button } from '../ui/Button';
import { count, plural } from '../ui/format';
import { Empty, Pending, ProblemNote } from '../ui/Note';
import { runFeed } from './feed';
import { emptyResult, hasChanges, mostRows, presentRows, type Feed, type Result } from './result';
import { RowChart } from './RowChart';
import { RowTable } from './RowTable';

/** Where to listen, as for POST /rows, or else a query to run. */
export type Tap = { node: string; box?: number; port?: number } | { relation: string } | { sql: string };

const starting: Feed = { results: [], running: true };

/** The rows that pass a place in the running network, as a table and a chart. */
export function LiveRows({ tap, remark }: { tap: Tap; remark?: string }) {
  const [feed, setFeed] = useState(starting);
  const [paused, setPaused] = useState(false);
  const [attempt, setAttempt] = useState(0);
  const lost = useConnection((connection) => connection.lost);
  const route = 'sql' in tap ? '/sql' : '/rows';
  const request = JSON.stringify(tap);

  useEffect(() => {
    if (paused || lost) return;
    const stop = new AbortController();
    let retry: number | undefined;
    setFeed(starting);
    void runFeed(route, JSON.parse(request), stop.signal, (latest) => {
      if (stop.signal.aborted) return;
      setFeed(latest);
      if (latest.problem === connectionLost) retry = window.setTimeout(() => setAttempt((n) => n + 1), 1000);
    });
    return () => {
      stop.abort();
      clearTimeout(retry);
    };
  }, [route, request, paused, lost, attempt]);

  const result = feed.results[0] ?? emptyResult;
  const { columns, rows, received } = result;
  const again = (
    <Button look="quiet" icon={RotateCw} onClick={() => (paused ? setPaused(false) : setAttempt(attempt + 1))}>
      Read again
    </Button>
  );
  if (!columns && !feed.problem) return <Pending />;
  return (
    <>
      <div className="fill">
        {feed.problem && (
          <div className="banner">
            <ProblemNote problem={feed.problem} />
          </div>
        )}
        {columns && received > 0 && <LatestRows columns={columns} result={result} />}
        {received === 0 && <Empty icon={Hourglass} title={feed.running ? 'Waiting for rows' : 'No rows'} />}
        <footer className="rows-footer">
          {feed.running && !paused && <i className="live-dot" />}
          {columns && hasChanges(columns)
            ? `${result.present.size < mostRows ? 'The' : `${count(mostRows)} of the`} present rows, after ${plural(received, 'change')}`
            : `${plural(received, 'row')}, newest first`}
          <span className="spacer clip">{remark && `· ${remark}`}</span>
          {feed.running ? (
            <Button look="quiet" icon={paused ? Play : Pause} onClick={() => setPaused(!paused)}>
              {paused ? 'Resume' : 'Pause'}
            </Button>
          ) : (
            again
          )}
        </footer>
      </div>
      {columns && <RowChart key={JSON.stringify(columns)} columns={columns} rows={rows} />}
    </>
  );
}

const collator = new Intl.Collator('en', { numeric: true });

function LatestRows({ columns, result }: { columns: Column[]; result: Result }) {
  const changes = hasChanges(columns);
  const shown = useMemo(
    () => (changes ? presentRows(result).sort((a, b) => collator.compare(a[0] ?? '', b[0] ?? '')) : result.rows.toReversed()),
    [result, changes],
  );
  return <RowTable columns={changes ? columns.slice(0, -2) : columns} rows={shown} />;
}
