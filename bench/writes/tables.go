package main

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	emptyTable = "CREATE TABLE t (id int PRIMARY KEY, other int, n int, note text)"
	fillTable  = "INSERT INTO t SELECT i, i::bigint * 7919 % 500009, 0, 'row ' || i FROM generate_series(1, 500000) i"
	indexTable = "CREATE INDEX ON t (other)"
	updateAll  = "UPDATE t SET n = n + 1"
	oneOfTable = "SELECT * FROM t WHERE id = 1"
	anyRow     = "\\set i random(1, 499990)\n"
)

// tableTrials work on a table of 500,000 rows.
func tableTrials() []trial {
	empty, filled := fixture{emptyTable}, fixture{emptyTable, fillTable, "ANALYZE t"}
	indexed := fixture{emptyTable, fillTable, indexTable, "ANALYZE t"}
	return []trial{
		indexed.rate("Ten rows by a range of the key", 1, anyRow+"SELECT * FROM t WHERE id BETWEEN :i AND :i + 9"),
		indexed.rate("A row by an index", 1, anyRow+"SELECT * FROM t WHERE other = :i"),
		indexed.rate("An UPDATE by an index, 8 at once", 8, anyRow+updateAll+" WHERE other = :i"),
		empty.rate("Upserts of one key in transactions, 8 at once", 8,
			"BEGIN;\nINSERT INTO t (id, n) VALUES (1, 1) ON CONFLICT (id) DO UPDATE SET n = t.n + 1;\nCOMMIT;"),
		indexed.trial("A row under a snapshot that is 500,000 changes old", "%.3f ms", readUnderOldSnapshot),
		empty.duration("Filling the table by INSERT … SELECT", fillTable),
		filled.duration("CREATE INDEX", indexTable),
		indexed.duration("An UPDATE of every row", updateAll),
		indexed.duration("ADD COLUMN with a default", "ALTER TABLE t ADD flag boolean NOT NULL DEFAULT false"),
		indexed.duration("Changing a column's type", "ALTER TABLE t ALTER n TYPE numeric"),
	}
}

// fixture is the statements that make table t.
type fixture []string

func (f fixture) trial(name, format string, run func(context.Context, contender) (float64, error)) trial {
	return trial{name, format, func(ctx context.Context, c contender) (figure float64, err error) {
		if err := c.exec(ctx, f...); err != nil {
			return 0, err
		}
		if err := c.exec(ctx, oneOfTable, "CHECKPOINT"); err != nil {
			return 0, err
		}
		if figure, err = run(ctx, c); err != nil {
			return 0, err
		}
		return figure, c.exec(ctx, "DROP TABLE t")
	}}
}

func (f fixture) rate(name string, clients int, script string) trial {
	return f.trial(name, "%.0f/s", func(ctx context.Context, c contender) (float64, error) {
		return pgbench(ctx, c.URL, "prepared", script, clients)
	})
}

// duration includes a read, which waits for any work that the statement has left to the background.
func (f fixture) duration(name, statement string) trial {
	return f.trial(name, "%.0f ms", func(ctx context.Context, c contender) (float64, error) {
		began := time.Now()
		err := c.exec(ctx, statement, oneOfTable)
		return millisecondsSince(began), err
	})
}

// readUnderOldSnapshot times the first read that a transaction makes after another has changed every row.
func readUnderOldSnapshot(ctx context.Context, c contender) (float64, error) {
	old, err := pgconn.Connect(ctx, c.URL)
	if err != nil {
		return 0, err
	}
	defer old.Close(ctx)
	if err := old.Exec(ctx, "BEGIN ISOLATION LEVEL REPEATABLE READ; "+oneOfTable).Close(); err != nil {
		return 0, err
	}
	if err := c.exec(ctx, updateAll, oneOfTable); err != nil {
		return 0, err
	}
	began := time.Now()
	err = old.Exec(ctx, "SELECT * FROM t WHERE id = 250000").Close()
	return millisecondsSince(began), err
}
