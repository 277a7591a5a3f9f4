import { BaseEdge, EdgeLabelRenderer, getBezierPath, type EdgeProps } from '@xyflow/react';
import type { ReactNode } from 'react';

const arrowLength = 7;

/** An arrow between two ports, with an optional label half way. */
export function ArcLine({ arc, flowing, children }: { arc: EdgeProps; flowing?: boolean; children?: ReactNode }) {
  const { sourceX, sourceY, sourcePosition, targetX, targetY, targetPosition } = arc;
  const [path, x, y] = getBezierPath({
    sourceX,
    sourceY,
    sourcePosition,
    targetX: targetX - arrowLength,
    targetY,
    targetPosition,
  });
  return (
    <>
      <BaseEdge path={path} />
      {flowing && <path className="arc-flow" d={path} />}
      <path className="arc-head" d={`M${targetX} ${targetY}l-${arrowLength + 1} -4v8z`} />
      {children && (
        <EdgeLabelRenderer>
          <div className="arc-label" style={{ transform: `translate(-50%, -50%) translate(${x}px, ${y}px)` }}>
            {children}
          </div>
        </EdgeLabelRenderer>
      )}
    </>
  );
}
