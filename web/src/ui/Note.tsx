import { CircleAlert, CircleCheck, Info, LoaderCircle, TriangleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Notice, Problem } from '../api/types';

export type Tone = 'info' | 'good' | 'warn' | 'bad';

const icons = { info: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

export function Note({ tone = 'info', children }: { tone?: Tone; children: ReactNode }) {
  const Icon = icons[tone];
  return (
    <div className={`note ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

export function ProblemNote({ problem, tone = 'bad', where }: { problem?: Problem; tone?: Tone; where?: string }) {
  if (!problem) return null;
  const origin = [where, tone === 'bad' && problem.code].filter(Boolean).join(' · ');
  return (
    <Note tone={tone}>
      <p>
        {problem.message} {origin && <small>{origin}</small>}
      </p>
      {problem.detail && <p className="aside">{problem.detail}</p>}
      {problem.hint && <p className="aside">Hint: {problem.hint}</p>}
    </Note>
  );
}

export function Notices({ notices }: { notices: Notice[] }) {
  return notices.map((notice, i) => (
    <ProblemNote key={i} problem={notice} tone={notice.severity === 'WARNING' ? 'warn' : 'info'} />
  ));
}

export function Badge({ tone, title, children }: { tone?: Tone; title?: string; children: ReactNode }) {
  return (
    <span className={`badge ${tone ?? ''}`} title={title}>
      {children}
    </span>
  );
}

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon />
      <h3>{title}</h3>
      {children}
    </div>
  );
}

/** Stands in for what has not come yet, or says why it will not. */
export function Pending({ problem }: { problem?: Problem }) {
  return (
    <div className="empty">
      {problem ? <ProblemNote problem={problem} /> : <LoaderCircle className="spin" aria-label="Loading" />}
    </div>
  );
}
