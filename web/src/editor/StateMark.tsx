import { CircleAlert, CircleCheck, CircleDashed } from 'lucide-react';
import type { BoxReport } from '../drawing/model';

const marks = {
  ready: { Icon: CircleCheck, colour: 'var(--good)', title: 'Ready' },
  untyped: { Icon: CircleDashed, colour: 'var(--faint)', title: 'Untyped' },
  wrong: { Icon: CircleAlert, colour: 'var(--bad)', title: 'Wrong' },
};

export function StateMark({ state = 'untyped' }: { state?: BoxReport['state'] }) {
  const { Icon, colour, title } = marks[state];
  return (
    <Icon color={colour} role="img" aria-label={title}>
      <title>{title}</title>
    </Icon>
  );
}
