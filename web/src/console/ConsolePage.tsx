import { Play, Square, Workflow } from 'lucide-react';
import { useMemo, useRef } from 'react';
import { openAsDraft } from '../drafts/api';
import { SqlEditor, type SqlEditorHandle } from '../sql/SqlEditor';
import { Button } from '../ui/Button';
import { toastError } from '../ui/Toasts';
import { modifierKey } from '../ui/useShortcuts';
import { Results } from './Results';
import { SchemaList } from './SchemaList';
import { run, setText, stop, storedText, useConsole } from './store';
import './console.css';

export function ConsolePage() {
  const { text = storedText(), run: last } = useConsole();
  const editor = useRef<SqlEditorHandle>(null);
  const blank = text.trim() === '';

  const position = last?.feed.problem?.position && last.feed.problem.position + last.skipped;
  const current = last?.text === text;
  const error = useMemo(() => (position && current ? { position } : undefined), [position, current]);

  /** The selection, or else all the text. */
  const range = () => {
    const { from = 0, to = 0 } = editor.current?.selection() ?? {};
    return from < to ? [from, to] : [0, text.length];
  };
  const start = () => {
    if (!blank) void run(text, ...range());
  };
  const draw = () => void openAsDraft({ sql: text.slice(...range()) }).catch(toastError);

  return (
    <main className="console">
      <SchemaList onPick={(name) => editor.current?.insert(name)} />
      <div className="fill">
        <div className="bar">
          <Button look="primary" icon={Play} disabled={blank} onClick={start}>
            Run
          </Button>
          <Button icon={Square} disabled={!last?.feed.running} onClick={stop}>
            Stop
          </Button>
          <small>
            <kbd>{modifierKey}</kbd> <kbd>Enter</kbd> runs the selection, or else everything
          </small>
          <span className="spacer" />
          <Button icon={Workflow} disabled={blank} onClick={draw}>
            Open as a graph
          </Button>
        </div>
        <SqlEditor
          ref={editor}
          label="SQL"
          size="page"
          placeholder="SELECT * FROM …"
          value={text}
          onChange={setText}
          onRun={start}
          error={error}
        />
        <Results />
      </div>
    </main>
  );
}
