import { CircleCheck } from 'lucide-react';
import type { Reject } from '../api/types';
import { usePoll } from '../api/usePoll';
import { count, plural } from '../ui/format';
import { Empty, Pending } from '../ui/Note';
import { RowTable } from './RowTable';

const fields = ['time', 'reason', 'relation', 'query', 'detail', 'data'] as const;
const columns = fields.map((name) => ({ name, type: 'text' }));

export function useRejects(filter: Record<string, string>) {
  return usePoll<{ total: number; rejects: Reject[] }>(`/rejects?${new URLSearchParams(filter)}`, 3000);
}

/** The rows that came too late, failed or could not be read. */
export function Rejects({ filter }: { filter: Record<string, string> }) {
  const { data, problem } = useRejects(filter);
  if (!data) return <Pending problem={problem} />;
  if (data.total === 0) {
    return (
      <Empty icon={CircleCheck} title="No late or rejected rows">
        <p>A row is listed here when it misses its window, makes an expression fail, or cannot be read.</p>
      </Empty>
    );
  }
  return (
    <div className="fill">
      <RowTable columns={columns} rows={data.rejects.map((reject) => fields.map((field) => reject[field] ?? ''))} />
      <footer className="rows-footer">
        {data.total > data.rejects.length && `The newest ${count(data.rejects.length)} of `}
        {plural(data.total, 'row')}
      </footer>
    </div>
  );
}
