import {
  Check,
  ChevronRight,
  CloudOff,
  Group,
  Lock,
  Redo2,
  Rocket,
  Rows3,
  Undo2,
  Ungroup,
  Users,
  WandSparkles,
} from 'lucide-react';
import { Fragment, useState, type ReactNode } from 'react';
import { innerSheet, pathTo } from '../drawing/basics';
import { isGroupable } from '../drawing/group';
import { Button, IconButton } from '../ui/Button';
import { Badge } from '../ui/Note';
import { modifierKey as mod, useShortcuts } from '../ui/useShortcuts';
import * as commands from './commands';
import { DeployDialog } from './DeployDialog';
import { RowTypesDialog } from './RowTypesDialog';
import { ShareDialog } from './ShareDialog';
import { currentSheet, goTo, mayEdit, select, selectedBoxes, undoOrRedo, unsaved, useEditor, type Editor } from './store';
import { save } from './sync';

function SaveState({ state }: { state: Editor }) {
  if (!mayEdit(state))
    return (
      <Badge>
        <Lock /> Read only
      </Badge>
    );
  if (unsaved(state).size === 0)
    return (
      <Badge>
        <Check /> Saved
      </Badge>
    );
  if (state.conflicts ?? state.saveProblem)
    return (
      <Badge tone="bad">
        <CloudOff /> Not saved
      </Badge>
    );
  return <Badge>Saving…</Badge>;
}

export function Toolbar({ children }: { children: ReactNode }) {
  const state = useEditor();
  const [dialog, setDialog] = useState<'deploy' | 'share' | 'row types'>();
  const { drawing, history, name } = state;
  const sheet = currentSheet(state);
  const trail = pathTo(drawing, sheet.id);
  const editable = mayEdit(state);
  const selected = selectedBoxes(state);
  const stored = state.stored.get(sheet.id);
  const close = () => setDialog(undefined);

  const leave = () => {
    const parent = trail.at(-2);
    if (state.selection.size > 0 || !parent) select([]);
    else goTo(parent.id, parent.boxes.find((box) => innerSheet(drawing, box) === sheet)?.id);
  };
  useShortcuts(
    {
      'mod+z': () => undoOrRedo('undo'),
      'mod+shift+z': () => undoOrRedo('redo'),
      'mod+y': () => undoOrRedo('redo'),
      'mod+c': commands.copySelection,
      'mod+x': commands.cutSelection,
      'mod+v': commands.pasteClipboard,
      'mod+d': commands.duplicateSelection,
      'mod+a': commands.selectAll,
      'mod+g': commands.groupSelection,
      'mod+shift+g': commands.ungroupSelection,
      'mod+s': () => void save(),
      o: () => commands.openSuperbox(selected[0]),
      delete: commands.deleteSelection,
      backspace: commands.deleteSelection,
      escape: leave,
    },
    ['mod+s'],
  );

  return (
    <div className="bar">
      {children}
      <nav className="row trail" aria-label="Where this sheet is">
        {trail.map((step, i) => (
          <Fragment key={step.id}>
            {i > 0 && <ChevronRight />}
            <button
              type="button"
              className="clip"
              aria-current={step === sheet ? 'location' : undefined}
              onClick={() => goTo(step.id)}
            >
              {i === 0 ? name : step.name}
            </button>
          </Fragment>
        ))}
      </nav>
      <span className="row" role="status">
        <SaveState state={state} />
      </span>
      <span className="spacer" />
      <div className="tools">
        <IconButton
          icon={Undo2}
          label="Undo"
          keys={`${mod}+Z`}
          disabled={history.undo.length === 0}
          onClick={() => undoOrRedo('undo')}
        />
        <IconButton
          icon={Redo2}
          label="Redo"
          keys={`${mod}+Shift+Z`}
          disabled={history.redo.length === 0}
          onClick={() => undoOrRedo('redo')}
        />
        <span className="divider" />
        <Button
          look="quiet"
          icon={Group}
          title={`Group into a superbox (${mod}+G)`}
          disabled={!editable || !selected.some(isGroupable)}
          onClick={commands.groupSelection}
        >
          Group
        </Button>
        <Button
          look="quiet"
          icon={Ungroup}
          title={`${mod}+Shift+G`}
          disabled={!editable || !selected.some((box) => innerSheet(drawing, box))}
          onClick={commands.ungroupSelection}
        >
          Ungroup
        </Button>
        <Button
          look="quiet"
          icon={WandSparkles}
          title="Lay out the boxes"
          disabled={!editable || sheet.boxes.length === 0}
          onClick={commands.tidy}
        >
          Tidy
        </Button>
        <span className="divider" />
        <Button look="quiet" icon={Rows3} onClick={() => setDialog('row types')}>
          Row types
        </Button>
      </div>
      <Button icon={Users} disabled={!stored} onClick={() => setDialog('share')}>
        Share
      </Button>
      <Button look="primary" icon={Rocket} onClick={() => setDialog('deploy')}>
        Deploy…
      </Button>
      {dialog === 'deploy' && <DeployDialog onClose={close} />}
      {dialog === 'row types' && <RowTypesDialog onClose={close} />}
      {dialog === 'share' && stored && (
        <ShareDialog title={trail.length > 1 ? sheet.name : name} stored={stored} onClose={close} />
      )}
    </div>
  );
}
