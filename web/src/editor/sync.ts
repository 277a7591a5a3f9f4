// Keeps the open draft and the stored one in step. A sheet is taken or replaced whole, and never merged.

import { ApiError, get, path, problemOf, request } from '../api/client';
import { currentRole } from '../api/session';
import { loadKinds, type Conflict, type Draft, type Stored } from '../drafts/api';
import { forget, patched, type Patch } from '../drawing/history';
import type { Sheet } from '../drawing/model';
import { placed } from '../drawing/placing';
import { dropUnused } from '../drawing/settle';
import { recall, remember } from '../ui/storage';
import { closed, editor, mayEdit, unsaved, useEditor, type Editor } from './store';

let queue: Promise<unknown> = Promise.resolve();

/** Runs exchanges with the server one at a time, so that an answer is never older than the state that it meets. */
function inTurn<T>(job: () => Promise<T>): Promise<T> {
  const result = queue.then(job);
  queue = result.catch(() => undefined);
  return result;
}

function sheetsOf(draft: Draft, kinds: Editor['kinds']) {
  return placed(
    draft.root,
    draft.sheets.flatMap(({ sheet }) => sheet ?? []),
    kinds,
  ).sheets;
}

/** Unsaved sheets, with the versions that they were based on, kept for when the tab is reloaded. */
type Backup = { id: string; sheet?: Sheet; base?: number }[];

const backupKey = (draft: string) => `draft ${draft} ${currentRole()}`;

export function backUp(state = editor()) {
  const backup: Backup = [...unsaved(state)].map(([id, sheet]) => ({ id, sheet, base: state.stored.get(id)?.version }));
  remember('sessionStorage', backupKey(state.id), backup.length > 0 ? backup : undefined);
}

export const load = (id: string) =>
  inTurn(async () => {
    const [draft, kinds] = await Promise.all([get<Draft>(path`/drafts/${id}`), loadKinds()]);
    const saved = sheetsOf(draft, kinds);
    const backup = recall<Backup>('sessionStorage', backupKey(id)) ?? [];
    const bases = new Map(backup.map((entry) => [entry.id, entry.base ?? 0]));
    const stored = new Map(
      draft.sheets.map((entry) => [entry.id, { ...entry, sheet: undefined, version: bases.get(entry.id) ?? entry.version }]),
    );
    const drawing = { root: draft.root, sheets: patched(saved, new Map(backup.map((entry) => [entry.id, entry.sheet]))) };
    useEditor.setState({ ...closed, id, name: draft.name, kinds, drawing, saved, stored, sheet: draft.root }, true);
  });

/** Saves the sheets that have changed. A failure is left in the state. */
export const save = () =>
  inTurn(async () => {
    const state = editor();
    const patch = unsaved(state);
    if (patch.size === 0 || state.conflicts) return;
    const base = (id: string) => state.stored.get(id)?.version ?? 0;
    try {
      const draft = await request<Draft>('POST', path`/drafts/${state.id}/save`, {
        save: [...patch].flatMap(([id, sheet]) => (sheet ? { sheet, base: base(id) } : [])),
        delete: [...patch].flatMap(([id, sheet]) => (!sheet && mayEdit(state, id) ? { id, base: base(id) } : [])),
      });
      const stored = new Map([...editor().stored].filter(([id]) => !patch.has(id)));
      for (const entry of draft.sheets) if (patch.get(entry.id)) stored.set(entry.id, entry);
      useEditor.setState({ saved: patched(state.saved, patch), stored, saveProblem: undefined });
    } catch (error) {
      const conflicts = error instanceof ApiError ? (error.body as { conflicts?: Conflict[] } | undefined)?.conflicts : undefined;
      useEditor.setState(conflicts ? { conflicts, saveProblem: undefined } : { saveProblem: problemOf(error) });
    }
    backUp();
  });

const differs = (ours: Stored | undefined, theirs: Stored | undefined) =>
  ours?.version !== theirs?.version || ours?.access !== theirs?.access;

/** The stored sheets that others have changed and we have not. */
function newer(state: Editor, draft: Draft): string[] {
  const theirs = new Map(draft.sheets.map((entry) => [entry.id, entry]));
  const ours = unsaved(state);
  return [...new Set([...theirs.keys(), ...state.stored.keys()])].filter(
    (id) => !ours.has(id) && differs(state.stored.get(id), theirs.get(id)),
  );
}

/** Takes in what others have saved. */
export const refresh = () =>
  inTurn(async () => {
    let draft = await get<Draft>(path`/drafts/${editor().id}?contents=false`);
    const outdated = newer(editor(), draft);
    if (outdated.length > 0) draft = await get<Draft>(path`/drafts/${editor().id}`);
    const state = editor();
    const taken = outdated.length > 0 ? newer(state, draft) : [];
    const sheets = sheetsOf(draft, state.kinds);
    const patch: Patch = new Map(taken.map((id) => [id, sheets.get(id)]));

    const stored = new Map([...state.stored].filter(([id]) => !patch.has(id)));
    for (const entry of draft.sheets) {
      const version = patch.has(entry.id) ? entry.version : stored.get(entry.id)?.version;
      if (version !== undefined) stored.set(entry.id, { ...entry, sheet: undefined, version });
    }
    useEditor.setState({ name: draft.name, stored });
    if (patch.size === 0) return;
    useEditor.setState({
      drawing: { ...state.drawing, sheets: patched(state.drawing.sheets, patch) },
      saved: patched(state.saved, patch),
      history: forget(state.history, patch),
      revision: state.revision + 1,
    });
  });

/** Ends a conflict by giving up our changes to the sheets in it. */
export async function takeTheirs() {
  const state = editor();
  const contested = new Set(state.conflicts?.map(({ id }) => id));
  // Their sheets may still use a superbox that we have deleted.
  const patch = new Map(
    [...unsaved(state)].filter(([id, sheet]) => contested.has(id) || !sheet).map(([id]) => [id, state.saved.get(id)]),
  );
  const drawing = dropUnused(state.drawing, { ...state.drawing, sheets: patched(state.drawing.sheets, patch) });
  useEditor.setState({ drawing, history: forget(state.history, patch), revision: state.revision + 1, conflicts: undefined });
  backUp();
  await refresh();
}

/** Ends a conflict by saving our sheets over theirs. */
export async function keepOurs() {
  const stored = new Map(editor().stored);
  for (const { id, current } of editor().conflicts ?? []) {
    if (current) stored.set(id, { ...current, sheet: undefined });
    else stored.delete(id);
  }
  useEditor.setState({ stored, conflicts: undefined });
  await save();
}

export async function rename(name: string) {
  await request('PATCH', path`/drafts/${editor().id}`, { name });
  await refresh();
}
