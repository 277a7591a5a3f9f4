import { Pause, Play } from 'lucide-react';
import { useState } from 'react';
import { refreshCatalog } from '../api/catalog';
import { path, request } from '../api/client';
import type { Connector } from '../api/types';
import { Button } from '../ui/Button';
import { Badge, ProblemNote } from '../ui/Note';
import { useAction } from '../ui/useAction';
import { GeneratorOptions, optionsOf, type Options } from './GeneratorOptions';

interface Props {
  connector: Connector;
  /** Told of what has been applied, so that a draft can keep in step. */
  onApplied?: (change: { paused?: boolean; options?: Options }) => void;
}

/** Pauses, resumes and retunes a source as it runs. A sink has only the first two. */
export function RunningGenerator({ connector, onApplied }: Props) {
  const [edits, setEdits] = useState<Options>({});
  const { run, busy, problem } = useAction();
  const { name, kind, paused, generator, owned } = connector;
  const apply = (change: { paused?: boolean; options?: Options }) =>
    run(async () => {
      await request('PATCH', path`/connectors/${name}`, change);
      await refreshCatalog();
      if (change.options) setEdits({});
      onApplied?.(change);
    });
  const running = generator ? optionsOf(generator) : {};
  const changes = Object.entries(edits).filter(([option, value]) => value !== (running[option] ?? ''));
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        apply({
          options: Object.fromEntries(changes.map(([option, value]) => [option, option === 'rows' ? value || 'off' : value])),
        });
      }}
    >
      <fieldset className="stack" disabled={!owned}>
        <div className="row">
          <Badge tone={paused ? 'warn' : 'good'}>{paused ? 'Paused' : 'Running'}</Badge>
          <span className="spacer" />
          <Button
            icon={paused ? Play : Pause}
            disabled={busy}
            aria-label={`${paused ? 'Start' : 'Pause'} the ${kind}`}
            onClick={() => apply({ paused: !paused })}
          >
            {paused ? 'Start' : 'Pause'}
          </Button>
          {generator && (
            <Button type="submit" look="primary" disabled={busy || changes.length === 0}>
              Retune
            </Button>
          )}
        </div>
        <ProblemNote problem={problem} />
        {generator && (
          <GeneratorOptions
            options={{ ...running, ...edits }}
            onChange={(option, value) => setEdits({ ...edits, [option]: value })}
          />
        )}
      </fieldset>
    </form>
  );
}
