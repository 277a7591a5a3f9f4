import { Clock } from 'lucide-react';
import type { Column } from '../api/types';

export function ColumnList({ columns }: { columns: Column[] }) {
  return (
    <ul className="columns">
      {columns.map(({ name, type, is_time }, i) => (
        <li key={i} className="row">
          <code className="clip">{name}</code>
          {is_time && <Clock aria-label="Event time" />}
          <span className="spacer" />
          <small className="clip">{type}</small>
        </li>
      ))}
    </ul>
  );
}
