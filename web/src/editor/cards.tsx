import type { Edge, EdgeProps, Node, NodeProps } from '@xyflow/react';
import { Lock, Radio } from 'lucide-react';
import { ArcLine } from '../canvas/ArcLine';
import { Card, type Ports } from '../canvas/Card';
import { innerSheet } from '../drawing/basics';
import type { Box } from '../drawing/model';
import { classes } from '../ui/format';
import { Badge } from '../ui/Note';
import { StateMark } from './StateMark';
import { mayEdit, reportsOn, useEditor } from './store';
import { summary } from './summary';

export type BoxNode = Node<{ box: Box; ports: Ports }>;
export type ArcEdge = Edge<{ name?: string }>;

export function BoxCard({ data: { box, ports }, isConnectable }: NodeProps<BoxNode>) {
  const report = useEditor((state) => reportsOn(state)?.[box.id]);
  const title = useEditor((state) => state.kinds.get(box.kind)?.title ?? box.kind);
  const locked = useEditor((state) => box.modifier.sheet !== undefined && !mayEdit(state, box.modifier.sheet));
  const uses = useEditor((state) => innerSheet(state.drawing, box)?.name ?? box.modifier.superbox ?? box.name);
  const text = summary(box, report);
  return (
    <Card
      kind={box.kind}
      title={box.name || 'unnamed'}
      subtitle={box.modifier.generator ? `${title}, generated` : uses === box.name ? title : uses}
      ports={ports}
      connectable={isConnectable}
      className={classes(report?.state ?? 'untyped', box.kind === 'superbox' && 'stacked')}
      corner={
        <>
          {locked && <Lock className="muted" role="img" aria-label="Read only" />}
          <StateMark state={report?.state} />
        </>
      }
    >
      {text && (
        <code className="clip" title={text}>
          {text}
        </code>
      )}
    </Card>
  );
}

export function DrawnArc(arc: EdgeProps<ArcEdge>) {
  const name = arc.data?.name;
  return (
    <ArcLine arc={arc}>
      {name && (
        <Badge tone="info">
          <Radio />
          <span className="clip">{name}</span>
        </Badge>
      )}
    </ArcLine>
  );
}
