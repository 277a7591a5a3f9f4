import { useEffect } from 'react';
import { loadLanguage, refreshCatalog, useLanguage } from '../api/catalog';
import { useConnection } from '../api/client';
import { refreshSession, useSession } from '../api/session';
import type { Session } from '../api/types';
import { useRepeat } from '../api/usePoll';
import { ConsolePage } from '../console/ConsolePage';
import { DraftsPage } from '../drafts/DraftsPage';
import { EditorPage } from '../editor/EditorPage';
import { Note, Pending } from '../ui/Note';
import { Toasts } from '../ui/Toasts';
import { NetworkPage } from '../watch/NetworkPage';
import { Boundary } from './Boundary';
import { Login } from './Login';
import { useRoute } from './route';
import { TopBar } from './TopBar';
import './shell.css';

export function App() {
  const { session } = useSession();
  const { lost, loggedOut } = useConnection();
  const problem = useRepeat(
    async (signal) => {
      await refreshSession(signal);
      if (useLanguage.getState().keywords.length === 0) await loadLanguage();
    },
    lost ? 1000 : 10_000,
    loggedOut,
  );
  if (loggedOut) return <Login expired={session !== undefined} />;
  if (!session) return <Pending problem={problem} />;
  return <Pages session={session} lost={lost} />;
}

function Pages({ session, lost }: { session: Session; lost: boolean }) {
  const [first, id, sheet] = useRoute();
  const page = first === 'drafts' || first === 'console' ? first : 'network';
  useEffect(() => void refreshCatalog(), [page, lost]);
  return (
    <div className="app">
      <TopBar current={page} session={session} />
      {lost && (
        <div className="banner">
          <Note tone="warn">The connection to the server is lost. Trying again…</Note>
        </div>
      )}
      <Boundary key={page}>
        {page === 'network' && <NetworkPage name={id} />}
        {page === 'drafts' && (id ? <EditorPage key={id} draft={id} sheet={sheet} /> : <DraftsPage />)}
        {page === 'console' && <ConsolePage />}
      </Boundary>
      <Toasts />
    </div>
  );
}
