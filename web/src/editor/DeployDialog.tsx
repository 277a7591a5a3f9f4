import { Activity, CircleCheck, Flag, Rocket } from 'lucide-react';
import { useEffect, useState } from 'react';
import { refreshCatalog } from '../api/catalog';
import { ApiError, problemOf, request } from '../api/client';
import type { Notice } from '../api/types';
import type { Box, DrawingProblem, Statement } from '../drawing/model';
import { navigate } from '../shell/route';
import { SqlEditor } from '../sql/SqlEditor';
import { Button } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { count, plural } from '../ui/format';
import { Badge, Empty, Note, Notices, Pending, ProblemNote } from '../ui/Note';
import { editor, goTo, useEditor } from './store';
import { drawingBody } from './useUpkeep';

const tones = { create: 'good', replace: 'warn', alter: 'info', drop: 'bad' } as Record<string, 'good' | 'warn' | 'info' | 'bad'>;
const mostListed = 12;

/** Shows the SQL that a deployment would run, and then runs exactly that. */
export function DeployDialog({ onClose }: { onClose: () => void }) {
  // The draft remembers what it has deployed, and so what a plan leaves behind.
  const [drawing] = useState(() => ({ ...drawingBody(), draft: Number(editor().id) }));
  const [plan, setPlan] = useState<Statement[]>();
  const [planned, setPlanned] = useState(0);
  const [problem, setProblem] = useState<DrawingProblem>();
  const [busy, setBusy] = useState(false);
  const [notices, setNotices] = useState<Notice[]>([]);
  const [deployed, setDeployed] = useState(false);

  useEffect(() => {
    const stop = new AbortController();
    request<{ statements: Statement[]; notices: Notice[] }>('POST', '/plan', drawing, stop.signal).then(
      (answer) => {
        setPlan(answer.statements);
        setNotices(answer.notices);
      },
      (error) => setProblem(problemOf(error)),
    );
    return () => stop.abort();
  }, [drawing, planned]);

  const deploy = async (statements: Statement[]) => {
    setBusy(true);
    setProblem(undefined);
    try {
      const answer = await request<{ notices: Notice[] | null }>('POST', '/deploy', {
        ...drawing,
        statements: statements.map(({ sql }) => sql),
      });
      await refreshCatalog();
      useEditor.setState(({ deployments }) => ({ deployments: deployments + 1 }));
      setNotices(answer.notices ?? []);
      setDeployed(true);
    } catch (error) {
      setProblem(problemOf(error));
      if (error instanceof ApiError && error.problem.code === '40001') {
        setPlan(undefined);
        setPlanned(planned + 1);
      }
    }
    setBusy(false);
  };

  const last = plan?.findLast(({ kind, action }) => action !== 'drop' && (kind === 'stream' || kind.endsWith('view')));
  const ends = drawing.sheets.flatMap(({ boxes }) => boxes).filter(({ kind }) => kind === 'output' || kind === 'sink');
  const bare = ends.find(({ modifier }) => modifier.as === 'query');
  const culprit = problem ?? (plan?.length === 0 ? { box: bare?.id } : undefined);
  const jump = ({ sheet, arc, box }: Partial<DrawingProblem>) => {
    goTo(sheet || drawing.root, arc || box);
    onClose();
  };
  const footer = (
    <>
      {!deployed && plan?.length ? (
        <small className="spacer">{plural(plan.length, 'statement')}, applied together or not at all</small>
      ) : undefined}
      {culprit?.box && <Button onClick={() => jump(culprit)}>Go to the box</Button>}
      <Button onClick={onClose}>{deployed || plan?.length === 0 ? 'Done' : 'Cancel'}</Button>
      {deployed ? (
        <Button look="primary" icon={Activity} autoFocus onClick={() => navigate('network', ...(last ? [last.name] : []))}>
          Watch it run
        </Button>
      ) : (
        <Button look="primary" icon={Rocket} disabled={busy || !plan?.length} onClick={() => void deploy(plan ?? [])}>
          {busy ? 'Deploying…' : 'Deploy'}
        </Button>
      )}
    </>
  );
  return (
    <Dialog title="Deploy" wide onClose={onClose} footer={footer}>
      <ProblemNote problem={problem} />
      {deployed && <Note tone="good">Deployed.</Note>}
      {!deployed && plan && <Replacements statements={plan} />}
      <Notices notices={notices.slice(0, mostListed)} />
      {plan ? plan.length > 0 ? <Plan statements={plan} /> : <NoPlan ends={ends} bare={bare} /> : !problem && <Pending />}
    </Dialog>
  );
}

/** A name is all that ties a box to what is running, so a clash with someone else's would look like any other change. */
function Replacements({ statements }: { statements: Statement[] }) {
  const replaced = statements.filter(({ action }) => action === 'replace');
  if (replaced.length === 0) return null;
  const names = replaced.slice(0, mostListed).map(({ name }) => `"${name}"`);
  return (
    <Note tone="warn">
      This replaces what is now deployed as {names.join(', ')}
      {replaced.length > mostListed && ' and more'}.
      {replaced.some(({ kind }) => kind === 'superbox') &&
        ' Every query that uses a superbox changes with it, in this draft or not.'}
    </Note>
  );
}

function NoPlan({ ends, bare }: { ends: Box[]; bare?: Box }) {
  let reason = 'Every output of this draft is running as it is drawn. Boxes that lead to no output are left out.';
  if (ends.length === 0) reason = 'This draft has no output yet. End a branch in an Output box.';
  if (bare)
    reason = `"${bare.name}" is a bare query. To keep it running, choose a stream or a view under "Deploy as" in its form.`;
  return (
    <Empty icon={bare || ends.length === 0 ? Flag : CircleCheck} title="Nothing to deploy">
      <p>{reason}</p>
    </Empty>
  );
}

function Plan({ statements }: { statements: Statement[] }) {
  return (
    <>
      <div className="plan-steps">
        {statements.slice(0, mostListed).map(({ action, kind, name }, i) => (
          <Badge key={i} tone={tones[action]}>
            <span className="clip">
              {action} {kind} {name}
            </span>
          </Badge>
        ))}
        {statements.length > mostListed && <Badge>and {count(statements.length - mostListed)} more</Badge>}
      </div>
      <SqlEditor label="SQL to be run" size="block" value={statements.map(({ sql }) => `${sql};`).join('\n\n')} />
    </>
  );
}
