import { Graph, layout as dagre, type GraphLabel } from '@dagrejs/dagre';

export interface Point {
  x: number;
  y: number;
}

export interface Sized {
  id: string;
  width: number;
  height: number;
  /** An output, which lines up with the others on the right. */
  last?: boolean;
}

export interface Link {
  from: string;
  fromPort: number;
  to: string;
  toPort: number;
  labelled?: boolean;
}

const columnGap = 56;
const labelWidth = 48;
const rowGap = 26;
const partGap = 40;
/** An unseen node that draws the outputs to itself. */
const end = '\0end';
/** Beyond these, dagre would hold up the page. */
const mostForDagre = { nodes: 150, links: 250 };

/** Places nodes from left to right, and gives the top left corner of each. */
export function layOut(nodes: Sized[], links: Link[]): Map<string, Point> {
  if (nodes.length > mostForDagre.nodes || links.length > mostForDagre.links) return inColumns(nodes, links);
  // Laid out together, networks that share nothing would be interleaved, and seem to feed each other.
  const places = new Map<string, Point>();
  let top = 0;
  for (const part of connectedParts(nodes, links)) {
    const members = nodes.filter(({ id }) => part.has(id));
    const within = inLayers(
      members,
      links.filter(({ from }) => part.has(from)),
    );
    const highest = Math.min(...[...within.values()].map(({ y }) => y));
    for (const [id, { x, y }] of within) places.set(id, { x, y: y - highest + top });
    top = Math.max(...members.map(({ id, height }) => (places.get(id)?.y ?? 0) + height)) + partGap;
  }
  return places;
}

function connectedParts(nodes: Sized[], links: Link[]): Set<string>[] {
  const parts: Set<string>[] = [];
  for (const { id } of nodes) {
    if (parts.some((part) => part.has(id))) continue;
    const part = new Set([id]);
    for (const member of part) for (const { from, to } of links) if (from === member || to === member) part.add(from).add(to);
    parts.push(part);
  }
  return parts;
}

function inLayers(nodes: Sized[], links: Link[]): Map<string, Point> {
  const graph = new Graph().setGraph({ rankdir: 'LR', ranksep: columnGap, nodesep: rowGap, edgesep: 12 });
  for (const { id, width, height } of nodes) graph.setNode(id, { width, height });
  const outputs = new Set(nodes.filter(({ last }) => last).map(({ id }) => id));
  // By these weights, it is only the arc into an output that is stretched.
  for (const { from, to, labelled } of links)
    if (graph.hasNode(from) && graph.hasNode(to))
      graph.setEdge(from, to, {
        weight: outputs.has(to) ? 1 : 4,
        ...(labelled && { width: labelWidth, height: 1, labelpos: 'c' }),
      });
  graph.setNode(end, { width: 0, height: 0 });
  for (const id of outputs) graph.setEdge(id, end, { weight: 2 });
  dagre(graph);
  const centre = (id: string) => (graph.node(id) as Point | undefined) ?? { x: 0, y: 0 };
  // Dagre knows nothing of ports, and puts the first branch lowest, so the picture is turned over unless that crosses more arcs.
  const { height: bottom = 0 } = graph.graph() as GraphLabel;
  const upsideDown = portAgreement(links, (id) => centre(id).y) <= 0;
  return new Map(
    nodes.map(({ id, width, height }) => {
      const { x, y } = centre(id);
      return [id, { x: Math.round(x - width / 2), y: Math.round((upsideDown ? bottom - y : y) - height / 2) }];
    }),
  );
}

/** How many more pairs of arcs at one node are in the order of their ports than are crossed. */
function portAgreement(links: Link[], y: (id: string) => number): number {
  let agreement = 0;
  for (const a of links) {
    for (const b of links) {
      if (a.to === b.to && a.toPort < b.toPort) agreement += Math.sign(y(b.from) - y(a.from));
      if (a.from === b.from && a.fromPort < b.fromPort) agreement += Math.sign(y(b.to) - y(a.to));
    }
  }
  return agreement;
}

/** A plainer layout, in linear time: each node right of all its inputs, and no higher than the last of them. */
function inColumns(nodes: Sized[], links: Link[]): Map<string, Point> {
  const pitch = nodes.reduce((widest, { width }) => Math.max(widest, width), 0) + columnGap;
  const entries = new Map(nodes.map((node) => [node.id, { node, waiting: 0, column: 0, top: 0, next: [] as string[] }]));
  for (const { from, to } of links) {
    const [source, target] = [entries.get(from), entries.get(to)];
    if (!source || !target) continue;
    source.next.push(to);
    target.waiting++;
  }
  const places = new Map<string, Point>();
  const bottoms: number[] = [];
  const all = [...entries.values()];
  // Nodes on a cycle never stop waiting, so they start after the true roots.
  for (const start of [...all.filter(({ waiting }) => waiting === 0), ...all]) {
    const stack = [start];
    for (let entry = stack.pop(); entry; entry = stack.pop()) {
      if (places.has(entry.node.id)) continue;
      const y = Math.max(entry.top, bottoms[entry.column] ?? 0);
      places.set(entry.node.id, { x: entry.column * pitch, y });
      bottoms[entry.column] = y + entry.node.height + rowGap;
      for (const id of entry.next.toReversed()) {
        const target = entries.get(id);
        if (!target) continue;
        target.column = Math.max(target.column, entry.column + 1);
        target.top = y;
        if (--target.waiting === 0) stack.push(target);
      }
    }
  }
  return places;
}
