import { useCatalog } from '../api/catalog';
import type { Figures, NetworkNode, RunningBox, RunningQuery } from '../api/types';
import { usePoll } from '../api/usePoll';
import { path } from '../api/client';
import { RunningGenerator } from '../generator/RunningGenerator';
import { ColumnList } from '../rows/ColumnList';
import { SqlEditor } from '../sql/SqlEditor';
import { bytes, count, milliseconds, percent, rate } from '../ui/format';
import { Note } from '../ui/Note';
import { useBox, useFigures } from './cards';

type Entry = [label: string, value: string | undefined | false];

function nodeEntries(node: NetworkNode, figures: Figures): Entry[] {
  const isQuery = Boolean(node.boxes);
  const { rows, queued = 0, lag = 0, delay_ms = 0, state_bytes = 0, late_rows = 0, error_rows = 0, shed_rows = 0 } = figures;
  return [
    ['Rate in', isQuery && rate(figures.rate_in)],
    [isQuery ? 'Rate out' : 'Rate', rate(figures.rate)],
    ['Rows', rows !== undefined && count(rows)],
    ['Stored', figures.bytes !== undefined && bytes(figures.bytes)],
    ['Queued rows', isQuery && count(queued)],
    ['Lag, in commits', isQuery && count(lag)],
    ['Delay', isQuery && milliseconds(delay_ms)],
    ['State', isQuery && bytes(state_bytes)],
    ['Late rows', isQuery && count(late_rows)],
    ['Failed rows', count(error_rows)],
    ['Shed rows', isQuery && count(shed_rows)],
    ['Utility', figures.utility !== undefined && percent(figures.utility)],
    ['Owner', node.owner],
    ['Watermark', figures.watermark],
    ['Waiting for', figures.waiting_for],
  ];
}

function boxEntries(box: RunningBox): Entry[] {
  return [
    ['Rate in', rate(box.rate_in)],
    ['Rate out', rate(box.rate)],
    ['Rows in', count(box.rows_in)],
    ['Rows out', count(box.rows_out)],
    ['Queued rows', count(box.queued ?? 0)],
    ['Cost of a row', `${count(Math.round(box.cost_ns ?? 0))} ns`],
    ['State', bytes(box.state_bytes ?? 0)],
  ];
}

function QueryText({ node }: { node: string }) {
  const { data } = usePoll<{ nodes: Record<string, RunningQuery> }>(path`/network/boxes?node=${node}`, 10_000);
  return <SqlEditor label="Definition" size="block" value={data?.nodes[node]?.sql} />;
}

/** All the figures of a node or a box, its columns and its definition. */
export function Details({ node, box: boxId }: { node: NetworkNode; box?: number }) {
  const figures = useFigures(node.id);
  const box = useBox(node.id, boxId);
  const relation = useCatalog(({ relations }) => relations.find(({ name }) => name === node.name));
  const connector = useCatalog(({ connectors }) => connectors.find(({ name }) => name === node.name));
  const columns = (box ?? relation)?.columns;
  const text = box ? box.modifier : connector?.sql;
  const entries = box ? boxEntries(box) : nodeEntries(node, figures);
  return (
    <div className="details">
      <dl>
        {entries.map(
          ([label, value]) =>
            value && (
              <div key={label} className={value.length > 16 ? 'long' : undefined}>
                <dt>{label}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
      {columns && <ColumnList columns={columns} />}
      {connector && <RunningGenerator connector={connector} />}
      <div className="stack">
        {figures.error && <Note tone="bad">{figures.error}</Note>}
        {text && <SqlEditor label="Definition" size="block" value={text} />}
        {!box && node.boxes ? <QueryText node={node.id} /> : undefined}
      </div>
    </div>
  );
}
