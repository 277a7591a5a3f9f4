import { Background, Panel, ReactFlow, useReactFlow, type Edge, type Node, type ReactFlowProps } from '@xyflow/react';
import '@xyflow/react/dist/base.css';
import { Maximize, Minus, Plus } from 'lucide-react';
import { IconButton } from '../ui/Button';
import { leastZoom, useCamera } from './useCamera';
import { useNearby } from './useNearby';
import './canvas.css';

/** React Flow as both graphs use it. It needs a ReactFlowProvider above it. */
export function Canvas<N extends Node, E extends Edge>({
  nodes,
  edges,
  children,
  ...props
}: ReactFlowProps<N, E> & { nodes: N[]; edges: E[] }) {
  const nearby = useNearby(nodes, edges);
  const flow = useReactFlow();
  const camera = useCamera();
  return (
    <div className="canvas">
      <ReactFlow
        onlyRenderVisibleElements
        minZoom={leastZoom}
        maxZoom={1.75}
        zoomOnDoubleClick={false}
        deleteKeyCode={null}
        {...nearby}
        {...props}
      >
        <Background gap={20} size={1.2} />
        <Panel position="bottom-left" className="floating">
          <IconButton icon={Minus} label="Zoom out" onClick={() => void flow.zoomOut()} />
          <IconButton icon={Plus} label="Zoom in" onClick={() => void flow.zoomIn()} />
          <IconButton icon={Maximize} label="Fit to the window" onClick={() => camera.fit(nodes, leastZoom)} />
        </Panel>
        {children}
      </ReactFlow>
    </div>
  );
}
