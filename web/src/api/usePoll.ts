import { useEffect, useEffectEvent, useState } from 'react';
import { get, problemOf } from './client';
import type { Problem } from './types';

/** Runs a job at once, again whenever `key` changes, and after each pause while the page is in view. Runs never overlap. */
export function useRepeat(job: (signal: AbortSignal) => Promise<unknown>, pauseMs: number, key?: unknown): Problem | undefined {
  const [problem, setProblem] = useState<Problem>();
  const run = useEffectEvent(job);
  useEffect(() => {
    const stop = new AbortController();
    let timer: number | undefined;
    const round = async (first: boolean) => {
      const failure = first || !document.hidden ? await run(stop.signal).then(() => undefined, problemOf) : undefined;
      if (stop.signal.aborted) return;
      setProblem(failure);
      timer = window.setTimeout(() => void round(false), pauseMs);
    };
    void round(true);
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [pauseMs, key]);
  return problem;
}

/** The latest answer of a route. `refresh` asks again now. */
export function usePoll<T>(path: string, pauseMs: number) {
  const [data, setData] = useState<T>();
  const [round, setRound] = useState(0);
  const problem = useRepeat(async (signal) => setData(await get<T>(path, signal)), pauseMs, `${round} ${path}`);
  return { data, problem, refresh: () => setRound((n) => n + 1) };
}
