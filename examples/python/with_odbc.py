"""Writes rows, reads a result that never ends, and stops, through psqlODBC."""

import os

import pyodbc

# UseDeclareFetch has the driver read through a cursor, so many rows at a time as Fetch says.
db = pyodbc.connect(
    f"Driver={{PostgreSQL Unicode}};Server=127.0.0.1;Port={os.environ.get('PGPORT', '5454')};"
    "Database=aurora;Uid=aurora;UseDeclareFetch=1;Fetch=1",
    autocommit=True,
)
db.execute("CREATE STREAM IF NOT EXISTS temps (sensor text, temp float8)")
db.cursor().executemany("INSERT INTO temps VALUES (?, ?)", [("attic", 20.5), ("cellar", 11.5), ("attic", 21.5)])

rows = db.execute("SELECT sensor, temp FROM temps WHERE temp > ? SINCE BEGINNING", 15)
for sensor, temp in rows.fetchmany(2):
    print(sensor, temp)
rows.close()

db.execute("DROP STREAM temps")
db.close()
