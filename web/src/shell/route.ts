import { useMemo, useSyncExternalStore } from 'react';

/** The address after "#", such as ['drafts', '7', 'a sheet's id']. */
export type Route = string[];

export const href = (...route: (string | number)[]) => `#/${route.map(encodeURIComponent).join('/')}`;

export function navigate(...route: (string | number)[]) {
  location.hash = href(...route);
}

/** Changes the address with no new step in the browser's history. */
export function redirect(...route: (string | number)[]) {
  location.replace(href(...route));
}

function subscribe(changed: () => void) {
  window.addEventListener('hashchange', changed);
  return () => window.removeEventListener('hashchange', changed);
}

function parse(hash: string): Route {
  try {
    return hash.slice(2).split('/').filter(Boolean).map(decodeURIComponent);
  } catch {
    return [];
  }
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => parse(hash), [hash]);
}
