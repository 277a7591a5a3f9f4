import { create } from 'zustand';
import type { Problem } from './types';

/** A request that the server refused, or, with status 0, that never reached it. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly problem: Problem,
    readonly body: unknown = undefined,
  ) {
    super(problem.message);
  }
}

/** What the latest requests have shown of the server. */
export const useConnection = create(() => ({ lost: false, loggedOut: false }));

export const connectionLost: Problem = { code: '08006', message: 'The server cannot be reached.' };

export function problemOf(error: unknown): Problem {
  if (error instanceof ApiError) return error.problem;
  return { message: error instanceof Error ? error.message : String(error) };
}

/** Sends a request, and returns the response if it is a success. */
export async function send(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<Response> {
  const content = body === undefined ? {} : { body: JSON.stringify(body), headers: { 'Content-Type': 'application/json' } };
  let response: Response;
  try {
    response = await fetch(`api/v1${path}`, { method, signal, ...content });
  } catch (error) {
    if (signal?.aborted) throw error;
    useConnection.setState({ lost: true });
    throw new ApiError(0, connectionLost);
  }
  if (useConnection.getState().lost) useConnection.setState({ lost: false });
  if (response.ok) return response;
  if (response.status === 401) useConnection.setState({ loggedOut: true });
  const answer = (await response.json().catch(() => ({}))) as { error?: Problem };
  throw new ApiError(response.status, answer.error ?? { message: `The server answered ${response.status}.` }, answer);
}

export async function request<T>(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<T> {
  const response = await send(method, path, body, signal);
  return (response.status === 204 ? undefined : await response.json()) as T;
}

export const get = <T>(path: string, signal?: AbortSignal) => request<T>('GET', path, undefined, signal);

/** A tag for paths, which escapes what is put into them. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw({ raw: parts }, ...values.map(encodeURIComponent));
}
