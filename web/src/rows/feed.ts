import { problemOf } from '../api/client';
import { streamLines } from '../api/lines';
import type { Problem } from '../api/types';
import { addLine, type Feed, type Result } from './result';

const redrawMs = 150;

/** Runs a streamed request, and publishes what has come a few times a second, and at the end. */
export async function runFeed(path: string, body: unknown, signal: AbortSignal, publish: (feed: Feed) => void) {
  let results: Result[] = [];
  let timer: number | undefined;
  let problem: Problem | undefined;
  try {
    await streamLines(path, body, signal, (line) => {
      if ('session' in line) return;
      results = addLine(results, line);
      timer ??= window.setTimeout(() => {
        timer = undefined;
        publish({ results, running: true });
      }, redrawMs);
    });
  } catch (error) {
    if (!signal.aborted) problem = problemOf(error);
  }
  clearTimeout(timer);
  publish({ results, running: false, problem });
}
