import { ApiError, connectionLost, send } from './client';
import type { Line } from './types';

const workSliceMs = 12;

/**
 * Posts a request and hands over each JSON line of its answer, until the last. An error line is thrown.
 * It rests as long as it works, so that a fast stream is held back instead of freezing the page.
 */
export async function streamLines(path: string, body: unknown, signal: AbortSignal, take: (line: Line) => void) {
  const response = await send('POST', path, body, signal);
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  let worked = 0;
  for (;;) {
    const chunk = await reader?.read().catch(() => undefined);
    signal.throwIfAborted();
    if (!chunk || chunk.done) throw new ApiError(0, connectionLost);
    const texts = chunk.value.split('\n');
    texts[0] = unfinished + texts[0];
    unfinished = texts.pop() ?? '';
    for (const text of texts.filter(Boolean)) {
      const start = performance.now();
      const line = JSON.parse(text) as Line;
      if (line.error) throw new ApiError(response.status, line.error);
      if (line.done) return;
      take(line);
      worked += performance.now() - start;
      if (worked > workSliceMs) {
        await new Promise((resolve) => setTimeout(resolve, worked));
        signal.throwIfAborted();
        worked = 0;
      }
    }
  }
}
