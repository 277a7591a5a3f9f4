import type { Box, BoxReport, DrawingProblem, Modifier } from '../drawing/model';
import { editBox } from '../editor/store';
import type { Offer } from '../sql/completion';

/** What each part of a box's form works with. */
export interface Form {
  box: Box;
  modifier: Modifier;
  report?: BoxReport;
  editable: boolean;
  /** The names by which the modifier knows the inputs, where it has to tell them apart. */
  aliases: string[];
  /** The incoming columns. */
  offers: Offer[];
  set: (change: Modifier) => void;
  errorAt: (field: string) => DrawingProblem | undefined;
}

function aliasesOf({ kind, modifier }: Box, inputs: number): string[] {
  if (kind === 'join' || kind === 'resample') return ['a', 'b'].map((usual, i) => modifier.aliases?.[i] || usual);
  if (kind !== 'sql') return [];
  return Array.from({ length: inputs }, (_, i) => modifier.aliases?.[i] || (i === 0 ? 'input' : `input${i + 1}`));
}

export function formOf(box: Box, report: BoxReport | undefined, inputs: number, editable: boolean): Form {
  const aliases = aliasesOf(box, inputs);
  return {
    box,
    modifier: box.modifier,
    report,
    editable,
    aliases,
    offers: report?.inputs?.flatMap((columns, i) => columns?.map((column) => ({ ...column, qualifier: aliases[i] })) ?? []) ?? [],
    set: (change) =>
      editBox(box.id, Object.keys(change).join(), (current) => ({ ...current, modifier: { ...current.modifier, ...change } })),
    errorAt: (field) => report?.errors?.find((error) => error.field === field),
  };
}

/** A record with one entry changed. An empty value removes it. */
export function withEntry(record: Record<string, string> | undefined, key: string, value: string): Record<string, string> {
  return Object.fromEntries(Object.entries({ ...record, [key]: value }).filter(([, text]) => text !== ''));
}

/** A list with one item changed, and any gap before it filled. */
export function withItem(list: string[] | undefined, index: number, value: string): string[] {
  return Array.from({ length: Math.max(list?.length ?? 0, index + 1) }, (_, i) => (i === index ? value : (list?.[i] ?? '')));
}
