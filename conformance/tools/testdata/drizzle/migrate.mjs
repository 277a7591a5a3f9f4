// Applies the migrations in this directory. node-postgres finds the server through libpq's variables.
import { drizzle } from 'drizzle-orm/node-postgres';
import { migrate } from 'drizzle-orm/node-postgres/migrator';

const db = drizzle({ connection: {} });
await migrate(db, { migrationsFolder: '.' });
await db.$client.end();
