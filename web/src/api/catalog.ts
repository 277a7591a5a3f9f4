import { create } from 'zustand';
import { get } from './client';
import type { Catalog, Language } from './types';

export const useCatalog = create<Catalog>(() => ({
  relations: [],
  connectors: [],
  row_types: [],
  superboxes: [],
  functions: [],
  roles: [],
}));

export const useLanguage = create<Language>(() => ({ keywords: [], reserved: [], types: [], functions: [], aggregates: [] }));

/** The names that a deployment would replace. A superbox with several outlets deploys as NAME_OUTLET, which takes NAME. */
export function deployedNames(): string[] {
  const { relations, connectors, superboxes } = useCatalog.getState();
  const stems = superboxes.flatMap(({ name }) => [...name.matchAll(/_/g)].map(({ index }) => name.slice(0, index)));
  return [...relations, ...connectors, ...superboxes].map(({ name }) => name).concat(stems);
}

/** On failure the names stay as they were: they only help, and the shell reports a lost connection. */
export function refreshCatalog(): Promise<void> {
  return get<Catalog>('/catalog').then(
    (catalog) => useCatalog.setState(catalog),
    () => undefined,
  );
}

export async function loadLanguage() {
  useLanguage.setState(await get<Language>('/language'));
}
