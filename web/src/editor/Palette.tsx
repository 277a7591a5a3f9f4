import { BookmarkPlus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { useCatalog } from '../api/catalog';
import { path, request } from '../api/client';
import { usePoll } from '../api/usePoll';
import { KindIcon } from '../canvas/KindIcon';
import { clipOf } from '../drawing/blanks';
import type { Box, Sheet } from '../drawing/model';
import { Button, IconButton } from '../ui/Button';
import { FormDialog } from '../ui/Dialog';
import { Checkbox, TextField } from '../ui/fields';
import { selectionClip } from './commands';
import { offering } from './dragging';
import { selectedBoxes, useEditor } from './store';

interface Item {
  id: number;
  name: string;
  description?: string;
  owner: string;
  owned: boolean;
  box: Box;
  sheets?: Sheet[];
}

/** Configured boxes that are kept for reuse, and the superboxes that are deployed. */
export function Palette() {
  const { data, refresh } = usePoll<{ items: Item[] }>('/palette', 10_000);
  const deployed = useCatalog((catalog) => catalog.superboxes);
  const selected = useEditor((state) => (state.selection.size === 1 ? selectedBoxes(state)[0] : undefined));
  const [keeping, setKeeping] = useState<Box>();
  const [doomed, setDoomed] = useState<Item>();
  return (
    <div className="toolbox palette">
      <Button icon={BookmarkPlus} disabled={!selected} onClick={() => setKeeping(selected)}>
        Keep the selected box
      </Button>
      {data?.items.length === 0 && (
        <p className="side-note">A box or a superbox that you keep here can be dragged into any draft.</p>
      )}
      {data?.items.map((item) => (
        <div key={item.id} className="item">
          <button
            type="button"
            className="row spacer"
            title={item.description}
            {...offering(() => clipOf(item.box, item.sheets))}
          >
            <KindIcon kind={item.box.kind} />
            <span className="clip">{item.name}</span>
            {!item.owned && <small className="clip">{item.owner}</small>}
          </button>
          {item.owned && (
            <IconButton
              className="on-hover"
              icon={Trash2}
              label={`Remove ${item.name} from the palette`}
              onClick={() => setDoomed(item)}
            />
          )}
        </div>
      ))}
      {deployed.length > 0 && <h4>Deployed superboxes</h4>}
      {deployed.map(({ name, sql }) => (
        <button
          key={name}
          type="button"
          className="item"
          title={sql}
          {...offering(() => clipOf({ id: name, kind: 'superbox', name, modifier: { superbox: name } }))}
        >
          <KindIcon kind="superbox" />
          <span className="clip">{name}</span>
        </button>
      ))}
      {keeping && <KeepDialog box={keeping} onKept={refresh} onClose={() => setKeeping(undefined)} />}
      {doomed && (
        <FormDialog
          title={`Remove ${doomed.name}?`}
          verb="Remove"
          danger
          action={() => request('DELETE', path`/palette/${doomed.id}`).then(refresh)}
          onClose={() => setDoomed(undefined)}
        >
          <p>The copies that are in drafts stay there.</p>
        </FormDialog>
      )}
    </div>
  );
}

function KeepDialog({ box, onKept, onClose }: { box: Box; onKept: () => void; onClose: () => void }) {
  const [name, setName] = useState(box.name);
  const [description, setDescription] = useState('');
  const [shared, setShared] = useState(false);
  const keep = async () => {
    await request('POST', '/palette', { name, description, shared, box, sheets: selectionClip().sheets });
    onKept();
  };
  return (
    <FormDialog title="Keep in the palette" verb="Keep" action={keep} onClose={onClose}>
      <TextField label="Name" value={name} onChange={setName} required />
      <TextField label="Description" value={description} onChange={setDescription} />
      <Checkbox label="Let everyone use it" checked={shared} onChange={setShared} />
    </FormDialog>
  );
}
