import type { Box, BoxReport } from '../drawing/model';

/** A line that says what a box does, for its card. */
export function summary({ kind, modifier: m }: Box, report?: BoxReport): string {
  if (kind === 'output') return report?.as ?? m.as ?? '';
  if (kind === 'sink') return m.into ? `into ${m.into}` : '';
  if (kind === 'input' || kind === 'inlet' || kind === 'outlet' || kind === 'superbox') {
    const columns = (kind === 'outlet' ? report?.inputs : report?.outputs)?.[0] ?? [];
    return columns.flatMap(({ name, hidden }) => (hidden ? [] : name)).join(', ');
  }
  const window = [m.size ?? m.gap ?? m.every ?? m.until ?? m.timeout, m.keys?.length && `by ${m.keys.join(', ')}`]
    .filter(Boolean)
    .join(' ');
  const columns = m.columns?.length
    ? [...(m.keep ? ['*'] : []), ...m.columns.map(({ name, expression }) => name || expression)]
    : [];
  const candidates = [
    m.predicate,
    m.on,
    m.using?.length && `using ${m.using.join(', ')}`,
    window,
    m.percent && `${m.percent}%`,
    m.limit && `first ${m.limit}`,
    columns.join(', '),
    m.order?.join(', '),

    m.sql,
  ];
  return String(candidates.find(Boolean) ?? '').slice(0, 200);
}
