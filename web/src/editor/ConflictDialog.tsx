import { createDraft, type Conflict } from '../drafts/api';
import { Button } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { moment } from '../ui/format';
import { Badge, ProblemNote } from '../ui/Note';
import { useAction } from '../ui/useAction';
import { editor } from './store';
import { keepOurs, takeTheirs } from './sync';

const mostChanges = 30;

async function saveAsCopy() {
  const { name, drawing } = editor();
  await createDraft(`${name} copy`, drawing.root, [...drawing.sheets.values()]);
  await takeTheirs();
}

/** Says what others have saved since our sheets were read, and lets the user choose. */
export function ConflictDialog({ conflicts, onClose }: { conflicts: Conflict[]; onClose: () => void }) {
  const { run, busy, problem } = useAction();
  const footer = (
    <>
      <Button disabled={busy} onClick={() => run(saveAsCopy)}>
        Save mine as a new draft
      </Button>
      <span className="spacer" />
      <Button disabled={busy} onClick={() => run(keepOurs)}>
        Replace theirs with mine
      </Button>
      <Button look="primary" disabled={busy} onClick={() => run(takeTheirs)}>
        Discard mine, take theirs
      </Button>
    </>
  );
  return (
    <Dialog title="Your changes were not saved" wide onClose={onClose} footer={footer}>
      <p className="muted">Someone else saved the same sheet first. Nothing has been merged.</p>
      {conflicts.map(({ id, name, deleted, saves }) => (
        <section key={id} className="conflict stack">
          <h3>{id === editor().drawing.root ? editor().name : name}</h3>
          {deleted && <p>This superbox has been deleted.</p>}
          {saves?.map(({ version, by, at, changes }) => (
            <div key={version}>
              <small>
                {by}, {moment(at)}
              </small>
              <ul>
                {changes?.slice(0, mostChanges).map((change, i) => (
                  <li key={i}>
                    <Badge tone={change.change === 'added' ? 'good' : change.change === 'removed' ? 'bad' : 'info'}>
                      {change.change}
                    </Badge>{' '}
                    {change.what} <strong>{change.name}</strong>
                  </li>
                ))}
                {changes && changes.length > mostChanges && <li>and {changes.length - mostChanges} more</li>}
              </ul>
            </div>
          ))}
        </section>
      ))}
      <ProblemNote problem={problem} />
    </Dialog>
  );
}
