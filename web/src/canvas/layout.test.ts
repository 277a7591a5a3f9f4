import { expect, test } from 'vitest';
import { layOut } from './layout';

test('networks that share nothing lie one below the other, and start at the left', () => {
  const links = ['a1>a3', 'b1>b2', 'a2>a3', 'b1>b3', 'a3>a4', 'b1>b4'].map((arc) => ({
    from: arc.slice(0, 2),
    fromPort: 0,
    to: arc.slice(3),
    toPort: 0,
  }));
  const ids = [...new Set(links.flatMap(({ from, to }) => [from, to]))];
  const places = layOut(
    ids.map((id) => ({ id, width: 100, height: 50, last: links.every(({ from }) => from !== id) })),
    links,
  );
  const tops = (network: string) => [...places].flatMap(([id, { y }]) => (id.startsWith(network) ? y : []));
  expect(Math.max(...tops('a')) + 50).toBeLessThan(Math.min(...tops('b')));
  expect(['a1', 'a2', 'b1'].map((id) => places.get(id)?.x)).toEqual([0, 0, 0]);
});
