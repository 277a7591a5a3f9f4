// Writes rows, reads a result that never ends, and stops.
//
//   npm ci && node follow.mjs
import pg from 'pg';
import Cursor from 'pg-cursor';

const db = new pg.Client({ host: '127.0.0.1', port: Number(process.env.PGPORT ?? 5454), user: 'aurora', database: 'aurora' });
await db.connect();
await db.query('CREATE STREAM IF NOT EXISTS temps (sensor text, temp float8)');
await db.query('INSERT INTO temps SELECT * FROM unnest($1::text[], $2::float8[])', [
  ['attic', 'cellar', 'attic'],
  [20.5, 11.5, 21.5],
]);

// A plain query would hold its rows back until the end. Each read waits for as many as it asks for.
const rows = db.query(new Cursor('SELECT sensor, temp FROM temps WHERE temp > $1 SINCE BEGINNING', [15]));
for (let seen = 0; seen < 2; seen++) {
  const [{ sensor, temp }] = await rows.read(1);
  console.log(sensor, temp);
}
await rows.close();

await db.query('DROP STREAM temps');
await db.end();
