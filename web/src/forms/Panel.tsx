import type { ReactNode } from 'react';
import { KindIcon } from '../canvas/KindIcon';
import type { Problem } from '../api/types';
import { ProblemNote } from '../ui/Note';

interface Props {
  kind: string;
  title: string;
  corner?: ReactNode;
  /** They are shown at the foot, where their coming and going moves no field. */
  errors?: Problem[];
  children: ReactNode;
}

export function Panel({ kind, title, corner, errors = [], children }: Props) {
  return (
    <aside className="inspector" aria-label="Inspector">
      <header className="bar">
        <KindIcon kind={kind} />
        <h3 className="clip spacer">{title}</h3>
        {corner}
      </header>
      <div className="stack inspector-body">{children}</div>
      {errors.length > 0 && (
        <footer>
          {errors.map((error, i) => (
            <ProblemNote key={i} problem={error} />
          ))}
        </footer>
      )}
    </aside>
  );
}
