// The browser's storage may be turned off, full or damaged. The page then works without it.

type Area = 'localStorage' | 'sessionStorage';

export function recall<T>(area: Area, key: string): T | undefined {
  try {
    return (JSON.parse(window[area].getItem(`aurora-sql ${key}`) ?? 'null') as T | null) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Stores a value, or with `undefined` forgets it. */
export function remember(area: Area, key: string, value: unknown) {
  try {
    window[area].removeItem(`aurora-sql ${key}`);
    if (value !== undefined) window[area].setItem(`aurora-sql ${key}`, JSON.stringify(value));
  } catch {
    // See above.
  }
}
