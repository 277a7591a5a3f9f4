import { create } from 'zustand';
import { problemOf } from '../api/client';
import type { Problem } from '../api/types';
import { ProblemNote, type Tone } from './Note';

const useToast = create<{ shown?: { problem: Problem; tone: Tone } }>(() => ({}));
let timer: number | undefined;

/** Shows a passing message, in place of the last. */
export function toast(tone: Tone, problem: Problem) {
  useToast.setState({ shown: { problem, tone } });
  clearTimeout(timer);
  timer = window.setTimeout(() => useToast.setState({ shown: undefined }), tone === 'good' ? 3000 : 9000);
}

export const toastError = (error: unknown) => toast('bad', problemOf(error));

export function Toasts() {
  const { shown } = useToast();
  return <div className="toasts">{shown && <ProblemNote {...shown} />}</div>;
}
