import { useReactFlow, useViewportStore, type Node } from '@xyflow/react';
import { useEffect, useEffectEvent, useRef } from 'react';

const margin = { x: 36, y: 56 };
/** Below this zoom, text cannot be read. */
const legibleZoom = 0.55;
export const leastZoom = 0.25;

function bounds(nodes: Node[]) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { position, width = 0, height = 0 } of nodes) {
    left = Math.min(left, position.x);
    top = Math.min(top, position.y);
    right = Math.max(right, position.x + width);
    bottom = Math.max(bottom, position.y + height);
  }
  return { left, top, width: right - left, height: bottom - top };
}

/** Moves the view. It goes by the nodes' own sizes, and so need not wait for them to be drawn. */
export function useCamera() {
  const flow = useReactFlow();
  const width = useViewportStore((view) => view.width);
  const height = useViewportStore((view) => view.height);

  /** Shows all the nodes or, if that needs less zoom than `least`, the first column from its top. */
  function fit(nodes: Node[], least = legibleZoom) {
    if (nodes.length === 0) return void flow.setViewport({ x: 0, y: 0, zoom: 1 });
    const all = bounds(nodes);
    const zoom = Math.max(least, Math.min(1, (width - 2 * margin.x) / all.width, (height - 2 * margin.y) / all.height));
    const tooHigh = all.height * zoom > height - margin.y;
    const firstTop = bounds(nodes.filter(({ position }) => position.x < all.left + 100)).top;
    const x = Math.max(margin.x, (width - all.width * zoom) / 2) - all.left * zoom;
    const y = tooHigh
      ? Math.min(margin.y - all.top * zoom, height / 2 - firstTop * zoom)
      : (height - all.height * zoom) / 2 - all.top * zoom;
    void flow.setViewport({ x, y, zoom });
  }

  /** Brings a node to the middle, unless it is in plain view. */
  function reveal(node: Node) {
    const { x, y, zoom } = flow.getViewport();
    const box = bounds([node]);
    const [left, top] = [box.left * zoom + x, box.top * zoom + y];
    const inView = left >= 0 && top >= 0 && left + box.width * zoom <= width && top + box.height * zoom <= height;
    if (inView && zoom >= legibleZoom) return;
    const closer = Math.max(zoom, 0.85);
    void flow.setViewport({
      x: width / 2 - (box.left + box.width / 2) * closer,
      y: height / 2 - (box.top + box.height / 2) * closer,
      zoom: closer,
    });
  }

  return { fit, reveal, ready: flow.viewportInitialized && width > 0, size: `${width} ${height}` };
}

/** Keeps the middle of the view in the middle when a panel takes some of its height, but not by pushing the top nodes out. */
export function useSteadyCentre(nodes: Node[]) {
  const flow = useReactFlow();
  const height = useViewportStore((view) => view.height);
  const before = useRef(0);
  const shift = useEffectEvent((by: number) => {
    const view = flow.getViewport();
    const top = bounds(nodes).top * view.zoom + view.y;
    const room = top < 0 ? Infinity : Math.max(0, top - margin.y / 2);
    void flow.setViewport({ ...view, y: view.y + Math.max(by, -room) });
  });
  useEffect(() => {
    if (before.current > 0 && height !== before.current) shift((height - before.current) / 2);
    before.current = height;
  }, [height]);
}
