import { useViewportStore, type Edge, type Node } from '@xyflow/react';
import { useMemo } from 'react';

/** A graph of up to this many nodes is handed to React Flow whole. */
const wholeUpTo = 300;
/** The view is rounded to squares of this size, so that panning seldom changes what is near. */
const square = 600;
const mostLeaving = 12;

/**
 * The part of a large graph that is near the view or selected, with the far ends of its arcs. React Flow's own culling
 * looks at every node on each change, and draws all of the thousands of arcs that can fan out across the view.
 */
export function useNearby<N extends Node, E extends Edge>(nodes: N[], edges: E[]): { nodes: N[]; edges: E[] } {
  const view = useViewportStore(({ transform: [x, y, zoom], width, height }) =>
    nodes.length <= wholeUpTo ? '' : [-x, -y, width - x, height - y].map((edge) => Math.floor(edge / zoom / square)).join(),
  );
  return useMemo(() => {
    if (!view) return { nodes, edges };
    const [left = 0, top = 0, right = 0, bottom = 0] = view.split(',').map((edge) => Number(edge) * square);
    const isNear = ({ position: { x, y } }: N) =>
      x > left - square && x < right + square && y > top - square && y < bottom + square;
    const near = new Set(nodes.filter(isNear).map(({ id }) => id));
    const leaving = new Map<string, number>();
    const kept = edges.filter(({ source, target, selected }) => {
      if (selected || near.has(target)) return true;
      if (!near.has(source)) return false;
      leaving.set(source, (leaving.get(source) ?? 0) + 1);
      return (leaving.get(source) ?? 0) <= mostLeaving;
    });
    const ends = new Set(kept.flatMap(({ source, target }) => [source, target]));
    return { nodes: nodes.filter(({ id, selected }) => selected || near.has(id) || ends.has(id)), edges: kept };
  }, [nodes, edges, view]);
}
