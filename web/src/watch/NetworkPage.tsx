import { Panel, ReactFlowProvider } from '@xyflow/react';
import { ChevronsLeftRight, ChevronsRightLeft, TriangleAlert, X } from 'lucide-react';
import { useEffect, useMemo, useState } from 'react';
import { refreshCatalog } from '../api/catalog';
import type { NetworkNode, RunningQuery } from '../api/types';
import { Rejects, useRejects } from '../rows/Rejects';
import { redirect } from '../shell/route';
import { Button, IconButton } from '../ui/Button';
import { Dock } from '../ui/Dock';
import { brief, plural } from '../ui/format';
import { Badge, Pending } from '../ui/Note';
import { useShortcuts } from '../ui/useShortcuts';
import { CardActions } from './cards';
import { Finder } from './Finder';
import { NetworkCanvas } from './NetworkCanvas';
import { draw, nodeCard, type Picture } from './picture';
import { dockHeight, SubjectDock, type SubjectTab } from './SubjectDock';
import { useLive, useNetwork } from './useNetwork';
import { useToggled } from './useToggled';
import { Welcome } from './Welcome';
import './watch.css';

const allRejects = 'rejects';

/** What the open queries look like, without their figures. */
function shapeOf(queries: Map<string, RunningQuery>): string {
  return JSON.stringify(
    [...queries].map(([id, { boxes, arcs }]) => [id, boxes.map((box) => [box.id, box.kind, box.node]), arcs]),
  );
}

/** The piece whose rows a selected piece or wire shows. What a source or a sink writes is seen in its stream. */
function subjectOf({ pieces, wires }: Picture, selected?: string) {
  const piece = (id?: string) => pieces.find((candidate) => candidate.id === id);
  const wire = wires.find(({ id }) => id === selected);
  const start = piece(wire?.from ?? selected);
  const written = wire && (start?.node?.kind === 'source' || start?.node?.kind === 'sink');
  const { node, box } = (written ? piece(wire.to) : start) ?? {};
  return node && { node, box, port: wire?.fromPort ?? 0 };
}

function census(nodes: NetworkNode[]): string {
  const inputs = nodes.filter(({ kind }) => kind === 'stream' || kind === 'table').length;
  const boxes = nodes.reduce((sum, node) => sum + (node.boxes ?? 0), 0);
  return [
    plural(inputs, 'input'),
    plural(nodes.filter((node) => node.boxes).length, 'query', 'queries'),
    plural(boxes, 'box', 'boxes'),
  ].join(' · ');
}

/** The running network. `name` is that of a node to start at. */
export function NetworkPage({ name }: { name?: string }) {
  const [times, setTimes] = useState<ReadonlyMap<string, number>>(new Map());
  const [toggled, toggle] = useToggled();
  const [selected, setSelected] = useState<string>();
  const [tab, setTab] = useState<SubjectTab>('Rows');
  const { all, sought, folded, open, problem } = useNetwork(name, times, toggled);
  const rejected = useRejects({ limit: '1' }).data?.total ?? 0;

  const shape = useLive((live) => shapeOf(live.queries));
  const picture = useMemo(() => draw(folded, shape ? useLive.getState().queries : new Map()), [folded, shape]);
  const subject = subjectOf(picture, selected);

  const soughtId = sought?.id;
  useEffect(() => setSelected(soughtId && nodeCard(soughtId)), [soughtId]);
  useEffect(() => void refreshCatalog(), [all]);
  useShortcuts({ escape: () => setSelected(undefined) });

  const actions = useMemo(
    () => ({
      toggle: (node: NetworkNode, on: boolean) => toggle([node], on),
      showRejects: (node: NetworkNode) => {
        setSelected(nodeCard(node.id));
        setTab('Late and rejected');
      },
    }),
    [toggle],
  );
  const select = (id?: string) => {
    const parent = picture.pieces.find((piece) => piece.id === id)?.fold?.parent;
    if (parent === undefined) setSelected(id);
    else setTimes(new Map(times).set(parent, (times.get(parent) ?? 0) + 1));
  };
  const find = (node: NetworkNode) => {
    redirect('network', node.name);
    setSelected(nodeCard(node.id));
  };

  if (!all) return <Pending problem={problem} />;
  if (all.length === 0) return <Welcome />;
  const anyOpen = open.length > 0;
  return (
    <main className="fill">
      <CardActions value={actions}>
        <ReactFlowProvider>
          <NetworkCanvas picture={picture} selected={selected} onSelect={select}>
            <Panel position="top-left" className="row network-tools">
              <Finder nodes={all} onPick={find} />
              <small>{census(all)}</small>
            </Panel>
            <Panel position="top-right" className="row network-tools">
              <Button icon={anyOpen ? ChevronsRightLeft : ChevronsLeftRight} onClick={() => toggle(folded.nodes, !anyOpen)}>
                {anyOpen ? 'Collapse queries' : 'Show boxes'}
              </Button>
              <Button icon={TriangleAlert} onClick={() => setSelected(allRejects)}>
                Late and rejected {rejected > 0 && <Badge tone="warn">{brief(rejected)}</Badge>}
              </Button>
            </Panel>
            {!selected && (
              <Panel position="bottom-center">
                <small>Click a box or an arrow to see its rows</small>
              </Panel>
            )}
          </NetworkCanvas>
        </ReactFlowProvider>
      </CardActions>
      {subject && <SubjectDock {...subject} tab={tab} onTab={setTab} onClose={() => setSelected(undefined)} />}
      {selected === allRejects && <RejectsDock onClose={() => setSelected(undefined)} />}
    </main>
  );
}

function RejectsDock({ onClose }: { onClose: () => void }) {
  const header = (
    <>
      <h3>Late and rejected rows</h3>
      <span className="spacer" />
      <IconButton icon={X} label="Close" keys="Esc" onClick={onClose} />
    </>
  );
  return (
    <Dock label="Late and rejected rows" height={dockHeight()} header={header}>
      <Rejects filter={{}} />
    </Dock>
  );
}
