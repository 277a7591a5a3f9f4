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
