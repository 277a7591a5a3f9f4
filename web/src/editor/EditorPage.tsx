import { ReactFlowProvider } from '@xyflow/react';
import { PanelLeftClose, PanelLeftOpen } from 'lucide-react';
import { useEffect, useLayoutEffect, useState } from 'react';
import { problemOf, useConnection } from '../api/client';
import type { Problem } from '../api/types';
import type { Conflict } from '../drafts/api';
import { Inspector } from '../forms/Inspector';
import { Button, IconButton } from '../ui/Button';
import { Note, Pending, ProblemNote } from '../ui/Note';
import { Tabs } from '../ui/Tabs';
import { useShortcuts } from '../ui/useShortcuts';
import { ConflictDialog } from './ConflictDialog';
import { EditorDock, type DockTab } from './EditorDock';
import { Palette } from './Palette';
import { SheetCanvas } from './SheetCanvas';
import { accessTo, currentSheet, editor, useEditor } from './store';
import { load } from './sync';
import { Toolbar } from './Toolbar';
import { Toolbox } from './Toolbox';
import { Tree } from './Tree';
import { useUpkeep } from './useUpkeep';
import './editor.css';

export function EditorPage({ draft, sheet }: { draft: string; sheet?: string }) {
  const [loaded, setLoaded] = useState(false);
  const [problem, setProblem] = useState<Problem>();
  const lost = useConnection((connection) => connection.lost);
  useEffect(() => {
    if (loaded || lost) return;
    load(draft).then(
      () => setLoaded(true),
      (error) => setProblem(problemOf(error)),
    );
  }, [draft, loaded, lost]);

  // The address leads, so that the browser's Back leaves a superbox.
  useLayoutEffect(() => {
    const wanted = sheet ?? editor().drawing.root;
    if (loaded && editor().sheet !== wanted) useEditor.setState({ sheet: wanted, selection: new Set(), reveal: undefined });
  }, [loaded, sheet]);

  return loaded ? <Workspace /> : <Pending problem={problem} />;
}

const sideTabs = ['Toolbox', 'Tree', 'Palette'] as const;

function Workspace() {
  const [side, setSide] = useState<(typeof sideTabs)[number]>('Toolbox');
  const [dock, setDock] = useState<DockTab>();
  const [wide, setWide] = useState(false);
  const anySelected = useEditor((state) => state.selection.size > 0);
  const find = () => {
    setWide(false);
    setSide('Tree');
  };
  useShortcuts({ '/': find });
  return (
    <main className="fill editor">
      <Toolbar>
        <IconButton
          icon={wide ? PanelLeftOpen : PanelLeftClose}
          label={wide ? 'Show the side panels' : 'Hide the side panels'}
          onClick={() => setWide(!wide)}
        />
      </Toolbar>
      <Banners />
      <div className="workspace">
        {!wide && (
          <aside className="side" aria-label="Boxes">
            <div className="bar">
              <Tabs tabs={sideTabs} current={side} onChange={setSide} />
            </div>
            {side === 'Toolbox' && <Toolbox />}
            {side === 'Tree' && <Tree />}
            {side === 'Palette' && <Palette />}
          </aside>
        )}
        <div className="fill">
          <ReactFlowProvider>
            <SheetCanvas wide={wide} />
          </ReactFlowProvider>
          <EditorDock tab={dock} onTab={setDock} />
        </div>
        {(!wide || anySelected) && <Inspector />}
      </div>
    </main>
  );
}

function Banners() {
  const refreshProblem = useUpkeep();
  const lost = useConnection((connection) => connection.lost);
  const saveProblem = useEditor((state) => state.saveProblem);
  const conflicts = useEditor((state) => state.conflicts);
  const access = useEditor((state) => accessTo(state, currentSheet(state).id));
  const owner = useEditor((state) => state.stored.get(currentSheet(state).id)?.owner);
  const [dismissed, setDismissed] = useState<Conflict[]>();
  return (
    <>
      <div className="banner">
        {!lost && <ProblemNote problem={saveProblem ?? refreshProblem} />}
        {access === 'read' && <Note>You may read this sheet but not change it. Its owner is {owner}.</Note>}
        {access === 'none' && <Note>You may see only the ports of this superbox. Its owner is {owner}.</Note>}
        {conflicts && (
          <Note tone="warn">
            <div className="row">
              Someone else has saved a sheet that you changed, so your changes are not being saved.
              <Button onClick={() => setDismissed(undefined)}>See what changed</Button>
            </div>
          </Note>
        )}
      </div>
      {conflicts && conflicts !== dismissed && <ConflictDialog conflicts={conflicts} onClose={() => setDismissed(conflicts)} />}
    </>
  );
}
