import { Activity, LogOut, PencilRuler, SquareTerminal, UserRound } from 'lucide-react';
import { useState } from 'react';
import { logIn, logOut } from '../api/session';
import type { Session } from '../api/types';
import { Button, IconButton } from '../ui/Button';
import { FormDialog } from '../ui/Dialog';
import { TextField } from '../ui/fields';
import { toastError } from '../ui/Toasts';
import { useCatalog } from '../api/catalog';
import logo from './logo.svg';
import { href } from './route';
import { ThemeButton } from './ThemeButton';

const pages = [
  { page: 'network', title: 'Network', Icon: Activity },
  { page: 'drafts', title: 'Drafts', Icon: PencilRuler },
  { page: 'console', title: 'Console', Icon: SquareTerminal },
];

export function TopBar({ current, session }: { current: string; session: Session }) {
  const [switching, setSwitching] = useState(false);
  return (
    <header className="bar top-bar">
      <a className="brand" href={href('network')}>
        <img src={logo} alt="" width={22} height={22} />
        aurora-sql
      </a>
      <nav aria-label="Pages">
        {pages.map(({ page, title, Icon }) => (
          <a key={page} href={href(page)} aria-current={page === current ? 'page' : undefined}>
            <Icon />
            {title}
          </a>
        ))}
      </nav>
      <span className="spacer" />
      <ThemeButton />
      {session.passwordless ? (
        <Button look="quiet" icon={UserRound} title="Act as another role" onClick={() => setSwitching(true)}>
          <span className="clip">{session.role}</span>
        </Button>
      ) : (
        <>
          <span className="clip muted">{session.role}</span>
          <IconButton icon={LogOut} label="Log out" onClick={() => void logOut().catch(toastError)} />
        </>
      )}
      {switching && <RoleDialog onClose={() => setSwitching(false)} />}
    </header>
  );
}

function RoleDialog({ onClose }: { onClose: () => void }) {
  const [role, setRole] = useState('');
  const roles = useCatalog((catalog) => catalog.roles);
  return (
    <FormDialog title="Act as another role" verb="Switch" action={() => logIn(role, '')} onClose={onClose}>
      <TextField
        label="Role"
        help="This server asks for no passwords."
        value={role}
        onChange={setRole}
        suggestions={roles}
        required
      />
    </FormDialog>
  );
}
