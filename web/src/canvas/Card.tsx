import { Handle, Position, type Node, type NodeHandle } from '@xyflow/react';
import type { ReactNode } from 'react';
import { classes } from '../ui/format';
import { KindIcon } from './KindIcon';
import type { Point, Sized } from './layout';

/** The captions of a card's ports, which may be empty. */
export interface Ports {
  inputs: string[];
  outputs: string[];
}

const portSize = 10;
const sides = [
  { side: 'inputs', type: 'target', position: Position.Left },
  { side: 'outputs', type: 'source', position: Position.Right },
] as const;

/** How far down its side a port is, from 0 to 1. */
const depth = (port: number, count: number) => (port + 1) / (count + 1);

export const heightFor = ({ inputs, outputs }: Ports, least: number) =>
  Math.max(least, (Math.max(inputs.length, outputs.length) + 1) * 20);

/** A node that knows its size and its ports, so that React Flow need not draw it to find them out. */
export function cardNode<Data extends Record<string, unknown> & { ports: Ports }>(
  { id, width, height }: Sized,
  position: Point,
  type: string,
  data: Data,
): Node<Data> {
  const handles = sides.flatMap(({ side, type, position }) =>
    data.ports[side].map((_, port, all): NodeHandle => ({
      id: String(port),
      type,
      position,
      x: (type === 'source' ? width : 0) - portSize / 2,
      y: height * depth(port, all.length) - portSize / 2,
      width: portSize,
      height: portSize,
    })),
  );
  return { id, type, position, data, width, height, measured: { width, height }, handles };
}

interface Props {
  kind: string;
  title: string;
  subtitle?: string;
  ports: Ports;
  connectable?: boolean;
  className?: string;
  /** What stands at the right of the title. */
  corner?: ReactNode;
  children?: ReactNode;
}

export function Card({ kind, title, subtitle, ports, connectable = false, className, corner, children }: Props) {
  return (
    <div className={classes('card', className)}>
      <header>
        <KindIcon kind={kind} />
        <div className="card-titles">
          <strong className="clip" title={title}>
            {title}
          </strong>
          {subtitle && <small className="clip">{subtitle}</small>}
        </div>
        {corner}
      </header>
      {children}
      {sides.map(({ side, type, position }) =>
        ports[side].map((caption, port, all) => (
          <Handle
            key={`${side} ${port}`}
            id={String(port)}
            type={type}
            position={position}
            isConnectable={connectable}
            style={{ top: `${depth(port, all.length) * 100}%` }}
          >
            {caption && <span className="port-caption clip">{caption}</span>}
          </Handle>
        )),
      )}
    </div>
  );
}
