import { Code, PencilRuler, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { path, request } from '../api/client';
import { usePoll } from '../api/usePoll';
import { href } from '../shell/route';
import { SqlEditor } from '../sql/SqlEditor';
import { Button, IconButton } from '../ui/Button';
import { FormDialog } from '../ui/Dialog';
import { SearchInput } from '../ui/fields';
import { contains, moment } from '../ui/format';
import { Empty, Pending } from '../ui/Note';
import { toastError } from '../ui/Toasts';
import { createBlankDraft, openAsDraft, type DraftSummary } from './api';
import './drafts.css';

export function DraftsPage() {
  const { data, problem, refresh } = usePoll<{ drafts: DraftSummary[] }>('/drafts', 5000);
  const [search, setSearch] = useState('');
  const [doomed, setDoomed] = useState<DraftSummary>();
  const [sql, setSql] = useState<string>();
  if (!data) return <Pending problem={problem} />;
  const drafts = data.drafts
    .filter(({ name }) => contains(name, search))
    .sort((a, b) => Date.parse(b.saved_at) - Date.parse(a.saved_at));
  return (
    <main className="drafts">
      <header className="row">
        <div className="spacer">
          <h1>Drafts</h1>
          <p className="muted">Networks that are drawn here. Nothing in a draft runs until you deploy it.</p>
        </div>
        {data.drafts.length > 8 && <SearchInput label="Find a draft" value={search} onChange={setSearch} />}
        <Button icon={Code} onClick={() => setSql('')}>
          From SQL
        </Button>
        <Button look="primary" icon={Plus} onClick={() => void createBlankDraft().catch(toastError)}>
          New draft
        </Button>
      </header>
      <ul>
        {drafts.map((draft) => (
          <li key={draft.id} className="row">
            <a className="row spacer" href={href('drafts', draft.id)}>
              <PencilRuler />
              <strong className="clip spacer">{draft.name}</strong>
              <span className="clip muted">Owned by {draft.owner}</span>
              <span className="clip muted">
                Saved by {draft.saved_by}, {moment(draft.saved_at)}
              </span>
            </a>
            <IconButton icon={Trash2} label={`Delete ${draft.name}`} onClick={() => setDoomed(draft)} />
          </li>
        ))}
        {drafts.length === 0 && (
          <Empty icon={PencilRuler} title={search ? 'Nothing matches' : 'No drafts yet'}>
            <p>
              Start with an empty sheet or with some SQL. To change a query that is running, select it under Network and press
              Edit.
            </p>
          </Empty>
        )}
      </ul>
      {doomed && (
        <FormDialog
          title={`Delete ${doomed.name}?`}
          verb="Delete"
          danger
          action={() => request('DELETE', path`/drafts/${doomed.id}`).then(refresh)}
          onClose={() => setDoomed(undefined)}
        >
          <p>The draft cannot be brought back. Whatever was deployed from it keeps running.</p>
        </FormDialog>
      )}
      {sql !== undefined && (
        <FormDialog
          title="Open SQL as a graph"
          verb="Open"
          wide
          action={() => openAsDraft({ sql })}
          onClose={() => setSql(undefined)}
        >
          <SqlEditor
            label="SQL"
            size="block"
            placeholder="A query, or a script of CREATE statements"
            value={sql}
            onChange={setSql}
          />
        </FormDialog>
      )}
    </main>
  );
}
