import { useEffect } from 'react';
import { useCatalog } from '../api/catalog';
import { request, useConnection } from '../api/client';
import type { Problem } from '../api/types';
import { useRepeat } from '../api/usePoll';
import type { Report } from '../drawing/model';
import { toastError } from '../ui/Toasts';
import { accessTo, editor, unsaved, useEditor } from './store';
import { backUp, refresh, save } from './sync';

const checkDelayMs = 150;
const saveDelayMs = 1200;
const refreshMs = 2500;

/** The drawing as /check, /plan and /deploy take it. The server has the sheets that we may not read. */
export function drawingBody() {
  const state = editor();
  const sheets = [...state.drawing.sheets.values()].filter(({ id }) => accessTo(state, id) !== 'none');
  return { root: state.drawing.root, sheets, draft: sheets.length < state.drawing.sheets.size ? Number(state.id) : undefined };
}

/** Has the server type the drawing after each edit, and whenever the catalog may have changed. */
function useCheck() {
  const revision = useEditor((state) => state.revision);
  const catalog = useCatalog();
  const lost = useConnection((connection) => connection.lost);
  useEffect(() => {
    if (lost) return;
    const stop = new AbortController();
    const check = () =>
      request<Report>('POST', '/check', drawingBody(), stop.signal).then(
        (report) => useEditor.setState({ report }),
        (error) => stop.signal.aborted || useConnection.getState().lost || toastError(error),
      );
    const timer = setTimeout(() => void check(), checkDelayMs);
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }, [revision, catalog, lost]);
}

/** Saves after a pause in the editing, and on the way out. */
function useAutosave() {
  const drawing = useEditor((state) => state.drawing);
  useEffect(() => {
    const timer = setTimeout(() => void save(), saveDelayMs);
    return () => clearTimeout(timer);
  }, [drawing]);

  useEffect(() => {
    const warn = (event: BeforeUnloadEvent) => {
      backUp();
      if (unsaved(editor()).size > 0) event.preventDefault();
    };
    window.addEventListener('beforeunload', warn);
    return () => {
      window.removeEventListener('beforeunload', warn);
      backUp();
      void save();
    };
  }, []);
}

/** Checks, saves and refreshes the open draft. It returns what stands in the way of refreshing. */
export function useUpkeep(): Problem | undefined {
  useCheck();
  useAutosave();
  return useRepeat(async () => {
    await refresh();
    if (editor().saveProblem) await save();
  }, refreshMs);
}
