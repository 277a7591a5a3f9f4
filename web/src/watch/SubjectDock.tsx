import { Lock, Pencil, X } from 'lucide-react';
import type { NetworkNode, RunningBox } from '../api/types';
import { KindIcon } from '../canvas/KindIcon';
import { openAsDraft } from '../drafts/api';
import { LiveRows } from '../rows/LiveRows';
import { Rejects } from '../rows/Rejects';
import { Button, IconButton } from '../ui/Button';
import { Dock } from '../ui/Dock';
import { Empty } from '../ui/Note';
import { Tabs } from '../ui/Tabs';
import { toastError } from '../ui/Toasts';
import { Details } from './Details';

const allTabs = ['Rows', 'Details', 'Late and rejected'] as const;
export type SubjectTab = (typeof allTabs)[number];

export const dockHeight = () => Math.round(window.innerHeight * 0.4);

interface Props {
  node: NetworkNode;
  box?: RunningBox;
  port: number;
  tab: SubjectTab;
  onTab: (tab: SubjectTab) => void;
  onClose: () => void;
}

/** The rows, figures and rejects of a node, or of one of its boxes. */
export function SubjectDock({ node, box, port, tab: wanted, onTab, onClose }: Props) {
  const isConnector = node.kind === 'source' || node.kind === 'sink';
  const tabs = allTabs.slice(isConnector ? 1 : 0);
  const tab = tabs.includes(wanted) ? wanted : 'Details';
  const editable = !isConnector && node.kind !== 'cursor' && node.kind !== 'table';
  const tap = box ? { node: node.id, box: box.id, port } : { node: node.id };
  const subject = JSON.stringify(tap);
  const header = (
    <>
      <KindIcon kind={box?.kind ?? node.kind} />
      <h3 className="clip">{box ? `${box.kind}${port === 1 ? ' (false)' : ''} of ${node.name}` : node.name}</h3>
      <span className="divider" />
      <Tabs tabs={tabs} current={tab} onChange={onTab} />
      <span className="spacer" />
      {editable && (
        <Button
          icon={Pencil}
          title="Open it, and all that feeds it, as a new draft"
          onClick={() => void openAsDraft({ name: node.name, upstream: true }).catch(toastError)}
        >
          Edit
        </Button>
      )}
      <IconButton icon={X} label="Close" keys="Esc" onClick={onClose} />
    </>
  );
  return (
    <Dock label="Selection" height={dockHeight()} header={header}>
      {tab === 'Rows' &&
        (node.readable ? <LiveRows key={subject} tap={tap} /> : <Empty icon={Lock} title="Your role may not read these rows" />)}
      {tab === 'Details' && <Details key={subject} node={node} box={box?.id} />}
      {tab === 'Late and rejected' && (
        <Rejects key={subject} filter={node.boxes || isConnector ? { query: node.name } : { relation: node.name }} />
      )}
    </Dock>
  );
}
