import type { NetworkNode, RunningBox, RunningQuery } from '../api/types';
import type { Ports } from '../canvas/Card';
import type { Link } from '../canvas/layout';
import type { Fold, Folded } from './fold';

/** What a card stands for: a node, a box of that node's query, or a fold. */
export type Subject =
  { node: NetworkNode; box?: RunningBox; fold?: undefined } | { fold: Fold; node?: undefined; box?: undefined };

export type Piece = Subject & { id: string; ports: Ports };

export interface Wire extends Link {
  id: string;
  /** The Scan that it stands for, whose queue it shows. */
  scan?: { node: string; box: number };
}

export interface Picture {
  pieces: Piece[];
  wires: Wire[];
}

export const nodeCard = (node: string) => `node ${node}`;
const boxCard = (node: string, box: number) => `box ${node} ${box}`;

function wire(from: string, to: string, fromPort = 0, toPort = 0, scan?: Wire['scan']): Wire {
  return { id: `${from}:${fromPort} ${to}:${toPort}`, from, fromPort, to, toPort, scan };
}

/** A query's boxes. Its Scans are drawn as the nodes that they read, and its Output as the node itself. */
function openQuery(node: NetworkNode, query: RunningQuery, shown: Set<string>): Picture {
  const scans = new Map(query.boxes.flatMap((box) => (box.node && shown.has(box.node) ? [[box.id, box.node]] : [])));
  const outputs = new Set(query.boxes.filter(({ kind }) => kind === 'Output').map(({ id }) => id));
  const card = (box: number) => {
    const drawnAs = outputs.has(box) ? node.id : scans.get(box);
    return drawnAs === undefined ? boxCard(node.id, box) : nodeCard(drawnAs);
  };
  const pieces = query.boxes
    .filter(({ id }) => !scans.has(id) && !outputs.has(id))
    .map((box) => {
      const inputs = query.arcs.filter((arc) => arc.to_box === box.id).map(() => '');
      const forks = box.kind === 'Filter' && query.arcs.some((arc) => arc.from_box === box.id && arc.from_port === 1);
      return { id: card(box.id), node, box, ports: { inputs, outputs: forks ? ['true', 'false'] : [''] } };
    });
  const wires = query.arcs.map(({ from_box, from_port, to_box, to_port }) =>
    wire(card(from_box), card(to_box), from_port, to_port, scans.has(from_box) ? { node: node.id, box: from_box } : undefined),
  );
  return { pieces, wires };
}

/** The cards and arrows for some nodes, of which those with an entry in `queries` show their boxes. */
export function draw({ nodes, folds }: Folded, queries: ReadonlyMap<string, RunningQuery>): Picture {
  const shown = new Set(nodes.map(({ id }) => id));
  const read = new Set([...nodes.flatMap(({ inputs }) => inputs), ...folds.map(({ parent }) => parent)]);
  const pieces: Piece[] = [];
  const wires: Wire[] = [];
  for (const node of nodes) {
    const query = queries.get(node.id);
    const inside = query && openQuery(node, query, shown);
    const scanned = new Set(query?.boxes.map((box) => box.node));
    const direct = node.inputs
      .filter((id) => shown.has(id) && !scanned.has(id))
      .map((id) => wire(nodeCard(id), nodeCard(node.id)));
    const ports = { inputs: inside || node.inputs.length > 0 ? [''] : [], outputs: read.has(node.id) ? [''] : [] };
    pieces.push(...(inside?.pieces ?? []), { id: nodeCard(node.id), node, ports });
    wires.push(...(inside?.wires ?? []), ...direct);
  }
  for (const fold of folds) {
    const id = `fold ${fold.parent}`;
    pieces.push({ id, fold, ports: { inputs: fold.parent ? [''] : [], outputs: [] } });
    if (fold.parent) wires.push(wire(nodeCard(fold.parent), id));
  }
  return { pieces, wires };
}
