import { get, request } from '../api/client';
import { newId, takeName, namesOf } from '../drawing/basics';
import type { KindInfo, Kinds, Sheet } from '../drawing/model';
import { placed } from '../drawing/placing';
import { navigate } from '../shell/route';

export type Access = 'none' | 'read' | 'edit' | 'own';

export interface Grant {
  role: string;
  level: 'read' | 'edit';
}

export interface Stored {
  id: string;
  name: string;
  version: number;
  owner: string;
  grants: Grant[] | null;
  saved_by: string;
  saved_at: string;
  access: Access;
  sheet?: Sheet;
}

export interface DraftSummary {
  id: number;
  name: string;
  root: string;
  owner: string;
  saved_by: string;
  saved_at: string;
}

export interface Draft extends DraftSummary {
  sheets: Stored[];
}

export interface Conflict {
  id: string;
  name: string;
  deleted?: boolean;
  current?: Stored;
  saves:
    | { version: number; by: string; at: string; changes: { what: string; id: string; name: string; change: string }[] | null }[]
    | null;
}

let kinds: Kinds | undefined;

export async function loadKinds(): Promise<Kinds> {
  kinds ??= new Map((await get<{ kinds: KindInfo[] }>('/kinds')).kinds.map((info) => [info.kind, info]));
  return kinds;
}

/** Stores a new draft under a name like the one wanted, and goes to it. */
export async function createDraft(wanted: string, root: string, sheets: Sheet[]) {
  const { drafts } = await get<{ drafts: DraftSummary[] }>('/drafts');
  const draft = await request<Draft>('POST', '/drafts', { name: takeName(wanted, namesOf(drafts)), root, sheets });
  navigate('drafts', draft.id);
}

export function createBlankDraft() {
  const root = newId();
  return createDraft('Untitled', root, [{ id: root, name: 'main', boxes: [], arcs: [] }]);
}

/** Has the server draw some SQL, or a running query, and makes a draft of that. */
export async function openAsDraft(source: { sql: string } | { name: string; upstream: boolean }) {
  const { root, sheets } = await request<{ root: string; sheets: Sheet[] }>('POST', '/open', source);
  const drawing = placed(root, sheets, await loadKinds());
  const name = 'name' in source ? source.name : drawing.sheets.get(root)?.boxes.findLast(({ kind }) => kind === 'output')?.name;
  await createDraft(name || 'Untitled', root, [...drawing.sheets.values()]);
}
