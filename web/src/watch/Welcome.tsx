import { PencilRuler, SquareTerminal, Waves } from 'lucide-react';
import { exampleScript } from '../console/example';
import { openInConsole } from '../console/store';
import { createBlankDraft } from '../drafts/api';
import { Button } from '../ui/Button';
import { Empty } from '../ui/Note';
import { toastError } from '../ui/Toasts';

export function Welcome() {
  return (
    <Empty icon={Waves} title="Nothing is running yet">
      <p>
        Streams, and the queries that run on them, appear here as a live network. Draw one from boxes and arrows, or write it in
        SQL.
      </p>
      <div className="row">
        <Button look="primary" icon={PencilRuler} onClick={() => void createBlankDraft().catch(toastError)}>
          Draw a network
        </Button>
        <Button icon={SquareTerminal} onClick={() => openInConsole(exampleScript)}>
          Start from an example in SQL
        </Button>
      </div>
    </Empty>
  );
}
