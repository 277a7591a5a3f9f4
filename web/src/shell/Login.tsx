import { useState } from 'react';
import { logIn } from '../api/session';
import { Button } from '../ui/Button';
import { TextField } from '../ui/fields';
import { ProblemNote } from '../ui/Note';
import { useAction } from '../ui/useAction';
import logo from './logo.svg';

export function Login({ expired }: { expired: boolean }) {
  const [user, setUser] = useState('');
  const [password, setPassword] = useState('');
  const { run, busy, problem } = useAction();
  return (
    <main className="login">
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          run(() => logIn(user, password));
        }}
      >
        <img src={logo} alt="" width={40} height={40} />
        <h1>Log in to aurora-sql</h1>
        <p className="muted">
          {expired
            ? 'Your session has ended. Your unsaved changes are kept.'
            : 'Use the role and password that you would give psql.'}
        </p>
        <TextField label="Role" value={user} onChange={setUser} placeholder="aurora" autoComplete="username" autoFocus required />
        <TextField label="Password" type="password" value={password} onChange={setPassword} autoComplete="current-password" />
        <ProblemNote problem={problem} />
        <Button type="submit" look="primary" disabled={busy}>
          Log in
        </Button>
      </form>
    </main>
  );
}
