"""Writes rows, reads a result that never ends, and stops."""

import os
from itertools import islice

import psycopg2

db = psycopg2.connect(host="127.0.0.1", port=os.environ.get("PGPORT", "5454"), user="aurora", dbname="aurora")
with db, db.cursor() as cursor:
    cursor.execute("CREATE STREAM IF NOT EXISTS temps (sensor text, temp float8)")
    cursor.executemany("INSERT INTO temps VALUES (%s, %s)", [("attic", 20.5), ("cellar", 11.5), ("attic", 21.5)])

# Only a named cursor hands over rows before the end.
with db, db.cursor(name="warm") as rows:
    rows.itersize = 1  # or it would wait for 2,000 at a time
    rows.execute("SELECT sensor, temp FROM temps WHERE temp > %s SINCE BEGINNING", [15])
    for sensor, temp in islice(rows, 2):
        print(sensor, temp)

with db, db.cursor() as cursor:
    cursor.execute("DROP STREAM temps")
db.close()
