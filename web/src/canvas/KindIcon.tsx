import {
  ArrowDownWideNarrow,
  AudioWaveform,
  Blend,
  Box,
  Boxes,
  Code,
  Columns3,
  CopyMinus,
  Dices,
  Diff,
  Eye,
  Filter,
  Fingerprint,
  Flag,
  GalleryHorizontal,
  GitMerge,
  Grid3x3,
  Layers,
  ListOrdered,
  LogIn,
  LogOut,
  Merge,
  MoveHorizontal,
  Radio,
  Repeat2,
  ScanLine,
  Scissors,
  Sigma,
  Split,
  SquareFunction,
  SquareTerminal,
  SquaresIntersect,
  Table2,
  TableProperties,
  TimerOff,
  Waves,
  Zap,
  type LucideIcon,
} from 'lucide-react';
import type { CSSProperties } from 'react';

/** The kinds of the running network's nodes and boxes, and of a drawing's boxes, by colour. */
const families: Record<string, Record<string, LucideIcon>> = {
  teal: { input: Waves, stream: Waves, table: Table2, source: Zap, scan: ScanLine, inlet: LogIn },
  accent: {
    output: Flag,
    'derived stream': Radio,
    'materialized view': TableProperties,
    view: Eye,
    sink: Repeat2,
    cursor: SquareTerminal,
    outlet: LogOut,
  },
  blue: { filter: Filter, map: SquareFunction, union: Merge, restream: Split, drop: Dices, expire: TimerOff },
  orange: {
    tumble: Columns3,
    slide: GalleryHorizontal,
    session: AudioWaveform,
    xsection: Scissors,
    grid: Grid3x3,
    over: MoveHorizontal,
    wsort: ArrowDownWideNarrow,
  },
  pink: { join: GitMerge, resample: Blend },
  violet: {
    aggregate: Sigma,
    net: Diff,
    distinct: Fingerprint,
    topn: ListOrdered,
    limit: ListOrdered,
    sort: ArrowDownWideNarrow,
    intersect: SquaresIntersect,
    except: CopyMinus,
    sql: Code,
  },
  muted: { superbox: Boxes, more: Layers },
};

const looks = new Map(
  Object.entries(families).flatMap(([colour, icons]) => Object.entries(icons).map(([kind, Icon]) => [kind, { colour, Icon }])),
);

export function KindIcon({ kind }: { kind: string }) {
  const { colour, Icon } = looks.get(kind.toLowerCase()) ?? { colour: 'muted', Icon: Box };
  return (
    <span className="kind-icon" style={{ '--kind': `var(--${colour})` } as CSSProperties}>
      <Icon />
    </span>
  );
}
