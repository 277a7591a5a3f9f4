import { useCallback, useEffect, useState } from 'react';
import { get, request } from '../api/client';
import type { NetworkNode } from '../api/types';

type Entry = [name: string, open: boolean];

const route = '/layouts/network';
const mostKept = 1000;

/** Which queries the user has opened or collapsed, by name. It is kept in the catalog, though the page works without that. */
export function useToggled() {
  const [toggled, setToggled] = useState<ReadonlyMap<string, boolean>>(new Map());
  useEffect(() => {
    get<{ toggled?: Entry[] }>(route)
      .then((layout) => new Map(layout.toggled))
      .then((stored) => setToggled((since) => new Map([...stored, ...since])))
      .catch(() => undefined);
  }, []);
  const toggle = useCallback(
    (nodes: NetworkNode[], open: boolean) => {
      const entries = [
        ...new Map([...toggled, ...nodes.filter(({ boxes }) => boxes).map(({ name }): Entry => [name, open])]),
      ].slice(-mostKept);
      setToggled(new Map(entries));
      request('PUT', route, { toggled: entries }).catch(() => undefined);
    },
    [toggled],
  );
  return [toggled, toggle] as const;
}
