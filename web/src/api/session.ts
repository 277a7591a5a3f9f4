import { create } from 'zustand';
import { get, request, useConnection } from './client';
import type { Session } from './types';

export const useSession = create<{ session?: Session }>(() => ({}));

export const currentRole = () => useSession.getState().session?.role ?? '';

function adopt(session: Session) {
  const before = useSession.getState().session;
  // Starting afresh leaves nothing of one role in the page for the next.
  if (before && before.role !== session.role) location.reload();
  else if (!before) useSession.setState({ session });
  useConnection.setState({ loggedOut: false });
}

export async function refreshSession(signal: AbortSignal) {
  adopt(await get<Session>('/session', signal));
}

export async function logIn(user: string, password: string) {
  adopt(await request<Session>('POST', '/session', { user, password }));
}

export async function logOut() {
  await request('DELETE', '/session');
  location.reload();
}
