import { create } from 'zustand';
import { refreshCatalog } from '../api/catalog';
import { currentRole } from '../api/session';
import { runFeed } from '../rows/feed';
import type { Feed } from '../rows/result';
import { navigate } from '../shell/route';
import { recall, remember } from '../ui/storage';

interface Console {
  /** Undefined until it is first changed. */
  text?: string;
  /** The last run: its answer, the text at the time, and how many characters came before the part that ran. */
  run?: { id: number; feed: Feed; text: string; skipped: number; stopped: boolean };
}

/** It lives outside the page, so that a query goes on while the user looks at the network. */
export const useConsole = create<Console>(() => ({}));

let running: AbortController | undefined;

const storageKey = () => `console ${currentRole()}`;

export const storedText = () => recall<string>('sessionStorage', storageKey()) ?? '';

export function setText(text: string) {
  useConsole.setState({ text });
  remember('sessionStorage', storageKey(), text);
}

export function stop() {
  running?.abort();
}

/** Runs a part of the text, in place of whatever is running. */
export async function run(text: string, from = 0, to = text.length) {
  stop();
  const request = (running = new AbortController());
  const id = (useConsole.getState().run?.id ?? 0) + 1;
  const skipped = [...text.slice(0, from)].length;
  const publish = (feed: Feed) => {
    if (running === request) useConsole.setState({ run: { id, feed, text, skipped, stopped: request.signal.aborted } });
  };
  publish({ results: [], running: true });
  await runFeed('/sql', { sql: text.slice(from, to) }, request.signal, publish);
  await refreshCatalog();
}

export function openInConsole(text: string) {
  setText(text);
  navigate('console');
}
