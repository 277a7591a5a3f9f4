import type { NetworkNode } from '../api/types';

/** Stands for the nodes that are not shown after one that is, or, with the parent "", for other inputs. */
export interface Fold {
  parent: string;
  hidden: number;
}

export interface Folded {
  nodes: NetworkNode[];
  folds: Fold[];
}

export interface Opened {
  /** A node that has been looked for. It is shown with what leads to it. */
  sought?: string;
  /** How many times each fold has been opened, by its parent. */
  times: ReadonlyMap<string, number>;
}

const wholeUpTo = 60;
const firstBranches = 6;
export const branchesPerOpening = 25;
const mostUpstream = 30;

/** Chooses the part of a network to draw: all of a small one, and the first few branches at each node of a large one. */
export function fold(all: NetworkNode[], { sought, times }: Opened): Folded {
  if (all.length <= wholeUpTo) return { nodes: all, folds: [] };
  const byId = new Map(all.map((node) => [node.id, node]));
  const readers = new Map<string, string[]>();
  for (const node of all) {
    // A sink closes a loop, which would leave its stream with no way in.
    const parents = node.inputs.filter((id) => byId.has(id) && byId.get(id)?.kind !== 'sink');
    for (const parent of parents.length > 0 ? parents : ['']) {
      if (!readers.has(parent)) readers.set(parent, []);
      readers.get(parent)?.push(node.id);
    }
  }

  // A set's iterator also visits what is added on the way.
  const shown = new Set(sought && byId.has(sought) ? [sought] : []);
  for (const id of shown) {
    for (const input of byId.get(id)?.inputs ?? []) if (shown.size < mostUpstream && byId.has(input)) shown.add(input);
  }
  const budget = shown.size + wholeUpTo;
  const parents = new Set([...(sought ? [sought] : []), '', ...shown]);
  for (const parent of parents) {
    const opened = times.get(parent) ?? 0;
    const room = opened > 0 || shown.size < budget ? firstBranches + opened * branchesPerOpening : 0;
    for (const id of readers.get(parent)?.slice(0, room) ?? []) {
      shown.add(id);
      parents.add(id);
    }
  }

  const folds = ['', ...shown].map((parent) => ({
    parent,
    hidden: readers.get(parent)?.filter((id) => !shown.has(id)).length ?? 0,
  }));
  return { nodes: all.filter(({ id }) => shown.has(id)), folds: folds.filter(({ hidden }) => hidden > 0) };
}
