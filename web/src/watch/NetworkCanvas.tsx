import type { EdgeChange, NodeChange } from '@xyflow/react';
import { useEffect, useEffectEvent, useMemo, useRef, type ReactNode } from 'react';
import { Canvas } from '../canvas/Canvas';
import { cardNode, heightFor } from '../canvas/Card';
import { layOut } from '../canvas/layout';
import { useCamera } from '../canvas/useCamera';
import { PieceCard, WireLine, type PieceNode, type WireEdge } from './cards';
import type { Picture, Piece } from './picture';

const nodeTypes = { piece: PieceCard };
const edgeTypes = { wire: WireLine };
const mostAnimated = 40;

const sized = ({ id, node, box, ports }: Piece) => ({
  id,
  width: box ? 160 : 200,
  height: heightFor(ports, box ? 68 : 72),
  last: Boolean(node?.boxes) && ports.outputs.length === 0,
});

function label({ node, box, fold }: Piece): string {
  if (fold) return `${fold.hidden} more`;
  return box ? `${box.kind} of ${node.name}` : `${node.kind} ${node.name}`;
}

interface Props {
  picture: Picture;
  /** The id of a piece or of a wire. */
  selected?: string;
  onSelect: (id: string | undefined) => void;
  children: ReactNode;
}

export function NetworkCanvas({ picture, selected, onSelect, children }: Props) {
  const placed = useMemo(() => {
    const pieces = new Map(picture.pieces.map((piece) => [piece.id, piece]));
    const forward = picture.wires.filter(({ from }) => pieces.get(from)?.node?.kind !== 'sink');
    const places = layOut(picture.pieces.map(sized), forward);
    const nodes = picture.pieces.map((piece): PieceNode => {
      const node = cardNode(sized(piece), places.get(piece.id) ?? { x: 0, y: 0 }, 'piece', { piece, ports: piece.ports });
      return { ...node, ariaLabel: label(piece) };
    });
    const edges = picture.wires.map((wire): WireEdge => {
      const [source, target] = [pieces.get(wire.from), pieces.get(wire.to)];
      return {
        id: wire.id,
        type: 'wire',
        source: wire.from,
        sourceHandle: String(wire.fromPort),
        target: wire.to,
        targetHandle: String(wire.toPort),
        className: source?.node?.kind === 'sink' || target?.fold ? 'dashed' : undefined,
        ariaLabel: source && target && `Arc from ${label(source)} to ${label(target)}`,
        data: { wire, source, animate: picture.wires.length <= mostAnimated },
      };
    });
    return { nodes, edges };
  }, [picture]);

  const nodes = useMemo(
    () => placed.nodes.map((node) => (node.id === selected ? { ...node, selected: true } : node)),
    [placed, selected],
  );
  const edges = useMemo(
    () => placed.edges.map((edge) => (edge.id === selected ? { ...edge, selected: true } : edge)),
    [placed, selected],
  );

  // The view follows the network until the user moves it, and always shows what is selected.
  const camera = useCamera();
  const moved = useRef(false);
  const frame = useEffectEvent(() => {
    if (!moved.current) camera.fit(placed.nodes);
    const chosen = placed.nodes.find(({ id }) => id === selected);
    if (chosen) camera.reveal(chosen);
  });
  useEffect(() => {
    if (camera.ready) frame();
  }, [placed, selected, camera.ready, camera.size]);

  const select = (changes: Iterable<NodeChange | EdgeChange>) => {
    for (const change of changes) if (change.type === 'select' && change.selected) onSelect(change.id);
  };
  return (
    <Canvas
      className="watching"
      nodes={nodes}
      edges={edges}
      nodeTypes={nodeTypes}
      edgeTypes={edgeTypes}
      nodesDraggable={false}
      nodesConnectable={false}
      selectionKeyCode={null}
      multiSelectionKeyCode={null}
      onNodesChange={select}
      onEdgesChange={select}
      onPaneClick={() => onSelect(undefined)}
      onMove={(event) => (moved.current ||= event !== null)}
    >
      {children}
    </Canvas>
  );
}
