import { useMemo, useState } from 'react';
import { create } from 'zustand';
import { get } from '../api/client';
import type { Figures, Network, NetworkNode, RunningQuery } from '../api/types';
import { useRepeat } from '../api/usePoll';
import { fold, type Opened } from './fold';

/** The figures of the nodes on show. Each card subscribes to its own, so a new round moves nothing else. */
export const useLive = create<{ figures: Record<string, Figures>; queries: Map<string, RunningQuery> }>(() => ({
  figures: {},
  queries: new Map(),
}));

/** Up to this many boxes in all, queries start out open. */
const mostOpenAtFirst = 30;
/** The most nodes that the server takes in one request. */
const batch = 200;

async function getForNodes<T>(route: string, ids: string[], signal: AbortSignal) {
  const all = { version: undefined as string | undefined, nodes: {} as Record<string, T> };
  for (let i = 0; i < ids.length; i += batch) {
    const query = new URLSearchParams(ids.slice(i, i + batch).map((id) => ['node', id]));
    const answer = await get<typeof all>(`${route}?${query}`, signal);
    all.version = answer.version;
    Object.assign(all.nodes, answer.nodes);
  }
  return all;
}

/** Follows the running network: its shape, the part of it to show, and that part's figures. */
export function useNetwork(soughtName: string | undefined, times: Opened['times'], toggled: ReadonlyMap<string, boolean>) {
  const [network, setNetwork] = useState<Network>();
  const all = useMemo(() => network?.nodes ?? [], [network]);
  const sought = useMemo(() => all.find(({ name }) => name === soughtName), [all, soughtName]);
  const folded = useMemo(() => fold(all, { sought: sought?.id, times }), [all, sought, times]);
  const open = useMemo(() => {
    const persistent = (node: NetworkNode) => node.kind !== 'cursor';
    const small = all.filter(persistent).reduce((sum, node) => sum + (node.boxes ?? 0), 0) <= mostOpenAtFirst;
    return folded.nodes
      .filter((node) => node.boxes && (toggled.get(node.name) ?? (small && persistent(node))))
      .map(({ id }) => id);
  }, [all, folded, toggled]);

  const ids = folded.nodes.map(({ id }) => id);
  const problem = useRepeat(
    async (signal) => {
      const [figures, boxes] = await Promise.all([
        getForNodes<Figures>('/network/figures', ids, signal),
        getForNodes<RunningQuery>('/network/boxes', open, signal),
      ]);
      useLive.setState({ figures: figures.nodes, queries: new Map(Object.entries(boxes.nodes)) });
      if (!network || figures.version !== network.version) setNetwork(await get<Network>('/network', signal));
    },
    1000,
    `${ids.join()} ${open.join()}`,
  );
  return { all: network?.nodes, sought, folded, open, problem };
}
