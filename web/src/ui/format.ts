const whole = new Intl.NumberFormat('en');
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export const count = (n: number) => whole.format(n);
export const brief = (n: number) => compact.format(n);
export const rate = (n = 0) => `${brief(n < 10 ? Math.round(n * 10) / 10 : Math.round(n))}/s`;
export const percent = (share: number) => `${Math.round(share * 100)}%`;
export const plural = (n: number, one: string, many = `${one}s`) => `${count(n)} ${n === 1 ? one : many}`;
export const milliseconds = (ms: number) => (ms < 1000 ? `${brief(Math.round(ms * 10) / 10)} ms` : `${brief(ms / 1000)} s`);
export const moment = (time: string) => new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function bytes(n: number): string {
  const units = ['B', 'kB', 'MB', 'GB', 'TB'];
  const power = Math.min(Math.floor(Math.log10(Math.max(n, 1)) / 3), units.length - 1);
  return `${brief(n / 1000 ** power)} ${units[power]}`;
}

export const contains = (text: string, search: string) => text.toLowerCase().includes(search.trim().toLowerCase());

export const classes = (...names: (string | false | undefined)[]) => names.filter(Boolean).join(' ');
