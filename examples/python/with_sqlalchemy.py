"""Writes a data frame, reads a result that never ends as a series of them, and stops."""

import os

import pandas
from sqlalchemy import create_engine, text

engine = create_engine(f"postgresql+psycopg2://aurora@127.0.0.1:{os.environ.get('PGPORT', '5454')}/aurora")
with engine.begin() as db:
    db.execute(text("CREATE STREAM IF NOT EXISTS temps (sensor text, temp float8)"))
    readings = pandas.DataFrame({"sensor": ["attic", "cellar", "attic"], "temp": [20.5, 11.5, 21.5]})
    readings.to_sql("temps", db, if_exists="append", index=False)

# stream_results asks for a named cursor, and each frame waits until it is full.
with engine.connect().execution_options(stream_results=True, max_row_buffer=1) as db:
    query = text("SELECT sensor, temp FROM temps WHERE temp > :least SINCE BEGINNING")
    frame = next(pandas.read_sql_query(query, db, params={"least": 15}, chunksize=2))
    for row in frame.itertuples():
        print(row.sensor, row.temp)

with engine.begin() as db:
    db.execute(text("DROP STREAM temps"))
