"""Writes a data frame in each of the ways that to_sql has, and reads it back. libpq finds the server."""

from unittest import TestCase

import pandas
from pandas.testing import assert_frame_equal
from sqlalchemy import create_engine

engine = create_engine("postgresql+psycopg2://")
frame = pandas.DataFrame(
    {
        "sensor": ["attic", "cellar", None],
        "Temp °C": [20.5, None, -3.25],
        "count": [1, 2, 2**40],
        "working": [True, False, True],
        "at": pandas.to_datetime(["2030-01-01 12:00", "2030-01-02 00:30", None], utc=True),
    }
).rename_axis("index")


def expect(stored, want):
    assert_frame_equal(stored.sort_index(), want.sort_index(), check_dtype=False)


frame.to_sql("readings", engine)
expect(pandas.read_sql("readings", engine, index_col="index"), frame)

with TestCase().assertRaisesRegex(ValueError, "already exists"):
    frame.to_sql("readings", engine)

frame.to_sql("readings", engine, if_exists="append")
expect(pandas.read_sql("SELECT * FROM readings", engine, index_col="index"), pandas.concat([frame, frame]))

frame[["count"]].to_sql("readings", engine, if_exists="replace")
expect(pandas.read_sql_table("readings", engine, index_col="index"), frame[["count"]])
