import { useReactFlow, type Connection, type EdgeChange, type NodeChange } from '@xyflow/react';
import { MousePointerClick } from 'lucide-react';
import { useEffect, useEffectEvent, useMemo, useRef, useState, type DragEvent } from 'react';
import { Canvas } from '../canvas/Canvas';
import { cardNode, heightFor } from '../canvas/Card';
import type { Point } from '../canvas/layout';
import { useCamera, useSteadyCentre } from '../canvas/useCamera';
import { connect } from '../drawing/arcs';
import { boxHeight, boxWidth } from '../drawing/placing';
import { portsIn } from '../drawing/ports';
import { Empty } from '../ui/Note';
import { addAt, addOn } from './adding';
import { BoxCard, DrawnArc, type ArcEdge, type BoxNode } from './cards';
import { openSuperbox } from './commands';
import { carriesBoxes, droppedClip } from './dragging';
import { currentSheet, editor, editSheet, mayEdit, reportsOn, select, useEditor } from './store';

const nodeTypes = { box: BoxCard };
const edgeTypes = { arc: DrawnArc };
const multiSelectionKeys = ['Meta', 'Control', 'Shift'];
const nowhere: ReadonlyMap<string, Point> = new Map();

/** Ports are captioned only where there is something to tell apart. */
const captions = (names: string[]) => (new Set(names.filter(Boolean)).size > 1 ? names : names.map(() => ''));

function useElements(dragged: ReadonlyMap<string, Point>) {
  const drawing = useEditor((state) => state.drawing);
  const sheet = useEditor(currentSheet);
  const kinds = useEditor((state) => state.kinds);
  const reports = useEditor((state) => reportsOn(state));
  const errors = useEditor((state) => state.report?.errors);
  const selection = useEditor((state) => state.selection);

  const resting = useMemo(() => {
    const portsOf = portsIn(drawing, sheet, kinds, reports);
    return sheet.boxes.map((box): BoxNode => {
      const { inputs, outputs } = portsOf(box);
      const ports = { inputs: captions(inputs), outputs: captions(outputs) };
      const size = { id: box.id, width: boxWidth, height: heightFor(ports, boxHeight) };
      return { ...cardNode(size, { x: box.x ?? 0, y: box.y ?? 0 }, 'box', { box, ports }), ariaLabel: `${box.kind} ${box.name}` };
    });
  }, [drawing, sheet, kinds, reports]);
  const nodes = useMemo(
    () =>
      resting.map((node) =>
        selection.has(node.id) || dragged.has(node.id)
          ? { ...node, selected: selection.has(node.id), position: dragged.get(node.id) ?? node.position }
          : node,
      ),
    [resting, selection, dragged],
  );
  const edges = useMemo(() => {
    const names = new Map(sheet.boxes.map(({ id, name }) => [id, name]));
    const wrong = new Set(errors?.filter((error) => error.sheet === sheet.id).map(({ arc }) => arc));
    return sheet.arcs.map(({ id, from, to, name }): ArcEdge => ({
      id,
      type: 'arc',
      source: from.box,
      sourceHandle: String(from.port),
      target: to.box,
      targetHandle: String(to.port),
      selected: selection.has(id),
      className: wrong.has(id) ? 'wrong' : undefined,
      ariaLabel: `Arc from ${names.get(from.box)} to ${names.get(to.box)}`,
      data: { name },
    }));
  }, [sheet, selection, errors]);
  return { nodes, edges };
}

function changeSelection(changes: (NodeChange | EdgeChange)[]) {
  const picks = changes.filter((change) => change.type === 'select');
  if (picks.length === 0) return;
  const selection = new Set(editor().selection);
  for (const { id, selected } of picks) selection[selected ? 'add' : 'delete'](id);
  select(selection);
}

function drawArc({ source, sourceHandle, target, targetHandle }: Connection) {
  editSheet((sheet) => connect(sheet, { box: source, port: Number(sourceHandle) }, { box: target, port: Number(targetHandle) }));
}

/** `wide` is whether the side panels are away. */
export function SheetCanvas({ wide }: { wide: boolean }) {
  const flow = useReactFlow();
  const editable = useEditor((state) => mayEdit(state));
  // A drag reaches the drawing only when it ends.
  const [dragged, setDragged] = useState(nowhere);
  const { nodes, edges } = useElements(dragged);

  useSteadyCentre(nodes);
  const camera = useCamera();
  const sheetId = useEditor((state) => currentSheet(state).id);
  const reveal = useEditor((state) => state.reveal);
  const fit = useEffectEvent(() => camera.fit(nodes));
  const show = useEffectEvent((id: string) => nodes.filter((node) => node.id === id).forEach(camera.reveal));
  useEffect(() => {
    if (camera.ready) fit();
  }, [camera.ready, sheetId]);
  useEffect(() => {
    if (!camera.ready || !reveal) return;
    if (reveal.box) show(reveal.box);
    else fit();
  }, [camera.ready, reveal]);
  // The room that the panels give or take is known only once the canvas has been measured again.
  const fittedWide = useRef(wide);
  const refit = useEffectEvent(() => {
    if (fittedWide.current !== wide) fit();
    fittedWide.current = wide;
  });
  useEffect(() => refit(), [camera.size]);

  const changeNodes = (changes: NodeChange[]) => {
    changeSelection(changes);
    const moves = changes.filter((change) => change.type === 'position');
    if (moves.length === 0) return;
    const places = new Map(
      moves.flatMap(({ id, position }) => (position ? [[id, { x: Math.round(position.x), y: Math.round(position.y) }]] : [])),
    );
    if (moves.some(({ dragging }) => dragging)) return setDragged(places);
    // Presses of the arrow keys add up to one step.
    const key = dragged === nowhere ? `nudge ${[...places.keys()].join()}` : undefined;
    editSheet(
      (sheet) => ({ ...sheet, boxes: sheet.boxes.map((box) => (places.has(box.id) ? { ...box, ...places.get(box.id) } : box)) }),
      { key, onlyMoves: true },
    );
    setDragged(nowhere);
  };
  const drop = (event: DragEvent) => {
    if (!carriesBoxes(event)) return;
    event.preventDefault();
    const under = (event.target as Element).closest<SVGElement>('.react-flow__edge')?.dataset.id;
    const arc = currentSheet(editor()).arcs.find(({ id }) => id === under);
    if (arc) return addOn(droppedClip(event), arc);
    const { x, y } = flow.screenToFlowPosition({ x: event.clientX, y: event.clientY });
    addAt(droppedClip(event), { x: Math.round(x - boxWidth / 2), y: Math.round(y - boxHeight / 2) });
  };

  return (
    <Canvas
      nodes={nodes}
      edges={edges}
      nodeTypes={nodeTypes}
      edgeTypes={edgeTypes}
      nodesDraggable={editable}
      nodesConnectable={editable}
      multiSelectionKeyCode={multiSelectionKeys}
      connectionRadius={32}
      onNodesChange={(changes) => changeNodes(changes.toArray())}
      onEdgesChange={(changes) => changeSelection(changes.toArray())}
      onConnect={drawArc}
      onNodeDoubleClick={(_, node) => openSuperbox(node.data.box)}
      onDragOver={(event) => carriesBoxes(event) && event.preventDefault()}
      onDrop={drop}
    >
      {nodes.length === 0 && editable && (
        <Empty icon={MousePointerClick} title="Start with an Input">
          <p>
            Drag boxes here from the toolbox, join their ports with arrows, and end in an Output. Clicking a tool adds it after
            the selected box.
          </p>
        </Empty>
      )}
    </Canvas>
  );
}
