import type { Edge, EdgeProps, Node, NodeProps } from '@xyflow/react';
import { ChevronsLeftRight, ChevronsRightLeft, Clock, Dices } from 'lucide-react';
import { createContext, use, type MouseEvent } from 'react';
import type { Figures, NetworkNode, RunningBox } from '../api/types';
import { ArcLine } from '../canvas/ArcLine';
import { Card, type Ports } from '../canvas/Card';
import { IconButton } from '../ui/Button';
import { brief, count, milliseconds, percent, rate } from '../ui/format';
import { Badge } from '../ui/Note';
import type { Piece, Wire } from './picture';
import { useLive } from './useNetwork';

export type PieceNode = Node<{ piece: Piece; ports: Ports }>;
export type WireEdge = Edge<{ wire: Wire; source?: Piece; animate: boolean }>;

export const CardActions = createContext<
  { toggle: (node: NetworkNode, open: boolean) => void; showRejects: (node: NetworkNode) => void } | undefined
>(undefined);

const none: Figures = {};
export const useFigures = (node?: string) => useLive((live) => live.figures[node ?? ''] ?? none);
export const useBox = (node?: string, box?: number) =>
  useLive((live) => live.queries.get(node ?? '')?.boxes.find(({ id }) => id === box));

export function PieceCard({ data: { piece } }: NodeProps<PieceNode>) {
  if (piece.fold) {
    const title = `${count(piece.fold.hidden)} more`;
    return <Card kind="more" className="stacked" title={title} subtitle="Click, or search" ports={piece.ports} />;
  }
  return piece.box ? <BoxCard {...piece} box={piece.box} /> : <NodeCard {...piece} />;
}

function BoxCard({ node, box: first, ports }: { node: NetworkNode; box: RunningBox; ports: Ports }) {
  const box = useBox(node.id, first.id) ?? first;
  return (
    <Card
      kind={box.kind}
      title={box.kind}
      subtitle={box.shedding ? `shedding · ${rate(box.rate)}` : rate(box.rate)}
      ports={ports}
      className={box.shedding ? 'shedding' : undefined}
    >
      {box.modifier && (
        <code className="clip" title={box.modifier}>
          {box.modifier}
        </code>
      )}
    </Card>
  );
}

/** The time of day of a watermark, or all of one that is a number. */
const timeOfDay = (watermark: string) => /\d\d:\d\d:\d\d/.exec(watermark)?.[0] ?? watermark;

function NodeCard({ node, ports }: { node: NetworkNode; ports: Ports }) {
  const figures = useFigures(node.id);
  const open = useLive((live) => live.queries.has(node.id));
  const actions = use(CardActions);
  const only = (action: () => void) => (event: MouseEvent) => {
    event.stopPropagation();
    action();
  };
  const toggle = node.boxes ? (
    <IconButton
      icon={open ? ChevronsRightLeft : ChevronsLeftRight}
      label={`${open ? 'Hide' : 'Show'} the boxes of ${node.name}`}
      onClick={only(() => actions?.toggle(node, !open))}
    />
  ) : undefined;
  const rejected = (figures.late_rows ?? 0) + (figures.error_rows ?? 0);
  const { state, watermark, utility, drops, queued, lag, error, failing_rows } = figures;
  return (
    <Card
      kind={node.kind}
      title={node.name}
      subtitle={node.kind}
      ports={ports}
      corner={toggle}
      className={state === 'failed' ? 'wrong' : undefined}
    >
      {node.kind !== 'view' && (
        <div className="card-figures">
          <b title="Rows a second">{rate(figures.rate)}</b>
          {node.boxes ? (
            <span title={`Delay ${milliseconds(figures.delay_ms ?? 0)}; commits yet to finish`}>lag {brief(lag ?? 0)}</span>
          ) : undefined}
          <span className="spacer" />
          {watermark ? (
            <span className="row" title={`Watermark ${watermark}`}>
              <Clock />
              <span className="clip">{timeOfDay(watermark)}</span>
            </span>
          ) : (
            figures.rows && <span>{brief(figures.rows)} rows</span>
          )}
        </div>
      )}
      <div className="card-flags">
        {state && state !== 'running' && <Badge tone={state === 'failed' ? 'bad' : 'warn'}>{state}</Badge>}
        {failing_rows ? (
          <Badge tone={error ? 'bad' : 'warn'} title={error ?? 'The view leaves out the rows that fail'}>
            {brief(failing_rows)} failing
          </Badge>
        ) : undefined}
        {!open && (queued ?? 0) >= noticeableQueue && <Badge tone="warn">{brief(queued ?? 0)} queued</Badge>}
        {drops ? (
          <Badge tone="warn" title="Drop boxes are shedding load">
            <Dices /> shedding
          </Badge>
        ) : undefined}
        {rejected > 0 && (
          <button type="button" title="Show the late and rejected rows" onClick={only(() => actions?.showRejects(node))}>
            <Badge tone="warn">
              {brief(rejected)} {figures.error_rows ? 'rejected' : 'late'}
            </Badge>
          </button>
        )}
        {utility !== undefined && (
          <Badge tone={utility > 0.9 ? 'good' : utility > 0.5 ? 'warn' : 'bad'}>utility {percent(utility)}</Badge>
        )}
      </div>
    </Card>
  );
}

/** A shorter queue comes and goes between two looks. */
const noticeableQueue = 100;

export function WireLine(arc: EdgeProps<WireEdge>) {
  const { wire, source, animate } = arc.data ?? {};
  const figures = useFigures(source?.node?.id);
  const box = useBox(source?.node?.id, source?.box?.id);
  const queued = useBox(wire?.scan?.node, wire?.scan?.box)?.queued ?? 0;
  return (
    <ArcLine arc={arc} flowing={animate && Boolean((box ?? figures).rate)}>
      {queued >= noticeableQueue && <Badge tone="warn">{brief(queued)} queued</Badge>}
    </ArcLine>
  );
}
