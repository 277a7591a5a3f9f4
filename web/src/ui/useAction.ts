import { useState } from 'react';
import { problemOf } from '../api/client';
import type { Problem } from '../api/types';

/** Tracks what a button has set going. */
export function useAction() {
  const [state, setState] = useState<{ busy: boolean; problem?: Problem }>({ busy: false });
  const run = (action: () => Promise<unknown>) => {
    setState({ busy: true });
    action().then(
      () => setState({ busy: false }),
      (error) => setState({ busy: false, problem: problemOf(error) }),
    );
  };
  return { ...state, run };
}
