"""Writes rows, reads a result that never ends, and stops."""

import os
from itertools import islice

import psycopg

with psycopg.connect(host="127.0.0.1", port=os.environ.get("PGPORT", "5454"), user="aurora", dbname="aurora", autocommit=True) as db:
    db.execute("CREATE STREAM IF NOT EXISTS temps (sensor text, temp float8)")
    with db.cursor().copy("COPY temps FROM STDIN") as copy:
        for reading in [("attic", 20.5), ("cellar", 11.5), ("attic", 21.5)]:
            copy.write_row(reading)

    # stream() hands over each row as it comes. Closing it cancels the query.
    rows = db.cursor().stream("SELECT sensor, temp FROM temps WHERE temp > %s SINCE BEGINNING", [15])
    for sensor, temp in islice(rows, 2):
        print(sensor, temp)
    rows.close()  # type: ignore[attr-defined]  # it is a generator, though declared as an iterator

    db.execute("DROP STREAM temps")
