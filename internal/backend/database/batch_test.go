package database_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/vfs"
)

// user is a session on a database of its own.
type user struct {
	*sessiontest.Session
	t    *testing.T
	disk *vfs.Memory
}

func open(t *testing.T, disk *vfs.Memory, budget int64) *user {
	t.Helper()
	return &user{sessiontest.Open(t, sessiontest.NewServer(t, disk, budget), access.BootstrapSuperuserName), t, disk}
}

func (u *user) run(statements ...string) *user {
	u.t.Helper()
	u.Run(statements...)
	return u
}

func (u *user) apply(statements ...string) error { return u.Apply(u.t.Context(), statements, nil) }

// state is all the definitions, and the rows of each relation.
func (u *user) state() string {
	u.t.Helper()
	var lines []string
	for _, r := range u.Server.Database.Catalog().Objects() {
		var rows []string
		if r.IsStream() {
			rows = u.run("SELECT * FROM history." + r.Name).Client.Lines
		} else if r.HasContents() {
			rows = u.run("SELECT * FROM " + r.Name).Client.Lines
		}
		slices.Sort(rows)
		lines = append(lines, fmt.Sprint(deparse.DefinitionOf(r, stored.Reader(u.Server.Database.Catalog(), catalog.Path{}, nil)), rows))
	}
	return strings.Join(lines, "\n")
}

func expectSame(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("got:\n%s\nwant:\n%s", got, want)
	}
}

var network = []string{
	"CREATE STREAM s (k int, ts int, v int) WITH (event_time = 'ts')",
	"CREATE SUPERBOX big (input STREAM (k int, ts int, v int)) AS SELECT * FROM input WHERE v > 1",
	"CREATE STREAM a AS SELECT * FROM big(s)",
	"CREATE STREAM b AS SELECT k, ts, v + 1 AS w FROM a",
	"CREATE MATERIALIZED VIEW sums AS SELECT k, sum(w) AS total FROM b GROUP BY k",
	"INSERT INTO s VALUES (1, 1, 1), (1, 2, 2), (2, 3, 3)",
}

const moreRows = "INSERT INTO s VALUES (1, 4, 2), (2, 5, 5), (3, 6, 6)"

var batches = map[string][]string{
	"new chain": {
		"CREATE TYPE pair AS (k int, v int)", "CREATE STREAM fresh OF pair", "CREATE TABLE names (k int PRIMARY KEY, name text)",
		"CREATE STREAM named AS SELECT k, v FROM fresh LEFT JOIN names USING (k)", "CREATE STREAM sums2 AS SELECT k, v FROM a",
		"CREATE SINK back FROM named INTO STREAM fresh", "DROP SINK back", "ALTER STREAM fresh ADD COLUMN z int NOT NULL",
	},
	"lookups in new views": {
		"CREATE MATERIALIZED VIEW counts AS SELECT k, count(*) AS n FROM s GROUP BY k",
		"CREATE MATERIALIZED VIEW doubled AS SELECT k, 2 * n AS n FROM counts",
		"CREATE STREAM looked AS SELECT ts, n FROM s JOIN doubled USING (k)",
	},
	"replacements": {
		"CREATE OR REPLACE SUPERBOX big (input STREAM (k int, ts int, v int)) AS SELECT * FROM input WHERE v > 2",
		"CREATE OR REPLACE STREAM b AS SELECT k, ts, v + 10 AS w, 'x' AS tag FROM a",
		"ALTER STREAM b SET (retention = '1 day')", "ALTER STREAM s SET (slack = 2)",
		"CREATE OR REPLACE MATERIALIZED VIEW sums AS SELECT k, sum(w) AS total, max(w) AS top FROM b GROUP BY k",
		"CREATE STREAM tops AS SELECT ts, top FROM s JOIN sums USING (k)",
	},
	"new input of an old query": {
		"CREATE MATERIALIZED VIEW counts AS SELECT k, count(*)::int AS n FROM s GROUP BY k",
		"CREATE STREAM a2 AS SELECT k, ts, n AS v FROM s JOIN counts USING (k)",
		"CREATE OR REPLACE STREAM b AS SELECT k, ts, v AS w FROM a2", "DROP STREAM a", "DROP SUPERBOX big",
	},
	"made and changed": {
		"CREATE STREAM c AS SELECT k FROM s", "CREATE OR REPLACE STREAM c AS SELECT k FROM s", "COMMENT ON STREAM c IS 'keys'",
		"CREATE STREAM d AS SELECT k FROM c", "DROP STREAM d", "DROP MATERIALIZED VIEW sums", "CREATE STREAM sums AS SELECT w FROM b",
	},
}

func TestBatchDoesWhatItsStatementsDo(t *testing.T) {
	for name, batch := range batches {
		t.Run(name, func(t *testing.T) {
			oneByOne, together := open(t, &vfs.Memory{}, 0).run(network...).run(batch...), open(t, &vfs.Memory{}, 0).run(network...)
			before := together.state()
			if err := together.DryRun(t.Context(), batch, nil); err != nil {
				t.Fatal(err)
			}
			expectSame(t, together.state(), before)
			if err := together.apply(batch...); err != nil || slices.Contains(together.Client.Notices, sqlerr.Warning) {
				t.Fatal(err, together.Client.Notices)
			}
			expectSame(t, together.state(), oneByOne.state())
			expectSame(t, together.run(moreRows).state(), oneByOne.run(moreRows).state())
			expectSame(t, open(t, together.disk.Crash(nil), 0).state(), oneByOne.state())
		})
	}
}

func TestFailingLastStatementLeavesNothing(t *testing.T) {
	untouched := open(t, &vfs.Memory{}, 0).run(network...).run(moreRows).state()
	for name, batch := range batches {
		for _, last := range []string{"CREATE STREAM bad AS SELECT nothing FROM s", "DROP STREAM s", "SELECT 1", "CREATE", "DROP STREAM a; DROP STREAM b"} {
			u := open(t, &vfs.Memory{}, 0).run(network...)
			err := u.apply(append(slices.Clone(batch), last)...)
			if fault, ok := errors.AsType[*staging.StatementError](err); !ok || fault.Index != len(batch) {
				t.Fatalf("%s, then %s: %v", name, last, err)
			}
			expectSame(t, u.run(moreRows).state(), untouched)
		}
	}
}

func TestCrashLeavesAllOrNothing(t *testing.T) {
	for name, batch := range batches {
		t.Run(name, func(t *testing.T) {
			nothing := open(t, &vfs.Memory{}, 0).run(network...).run(moreRows).state()
			all := open(t, &vfs.Memory{}, 0).run(network...).run(batch...).run(moreRows).state()
			for call := 1; ; call++ {
				u := open(t, &vfs.Memory{}, 0).run(network...)
				u.disk.FailCalls(call, math.MaxInt32, syscall.EIO)
				err := u.apply(batch...)
				after := open(t, u.disk.Crash(rand.New(rand.NewPCG(1, uint64(call)))), 0).run(moreRows).state()
				if err == nil || after != nothing {
					expectSame(t, after, all)
				}
				if err == nil {
					return
				}
			}
		})
	}
}

func TestBatchMayBreakWhatItMends(t *testing.T) {
	u := open(t, &vfs.Memory{}, 0).run(network...)
	before := u.state()
	rename := "CREATE OR REPLACE STREAM a AS SELECT k, ts, v AS level FROM big(s)"
	err := u.apply("CREATE TABLE t (n int)", rename, "COMMENT ON STREAM b IS 'still broken'")
	if fault, ok := errors.AsType[*staging.StatementError](err); !ok || fault.Index != 1 || !strings.Contains(err.Error(), `because of derived stream "b"`) {
		t.Fatal(err)
	}
	expectSame(t, u.state(), before)

	if err := u.apply(rename, "CREATE OR REPLACE STREAM b AS SELECT k, ts, level + 1 AS w FROM a"); err != nil {
		t.Fatal(err)
	}
	u.run(moreRows, "SELECT w FROM history.b")
	expectSame(t, fmt.Sprint(u.Client.Lines), "[3 4 3 6 7]")
}

func TestBatchHoldsToItsBasis(t *testing.T) {
	u := open(t, &vfs.Memory{}, 0)
	basis := u.Server.Database.Catalog()
	if err := u.run("CREATE TABLE t (n int)").Apply(t.Context(), []string{"CREATE TABLE u (n int)"}, basis); !errors.Is(err, database.ErrOvertaken) {
		t.Fatal(err)
	}
}

func TestQueryThatFailsAfterTheCommitIsReported(t *testing.T) {
	u := open(t, &vfs.Memory{}, 8<<20).run("CREATE STREAM s (n int)", "INSERT INTO s SELECT generate_series(1, 200000)")
	err := u.apply("CREATE TABLE t (n int)", "CREATE MATERIALIZED VIEW huge AS SELECT repeat('x', 100) || n AS k, count(*) FROM s GROUP BY 1")
	expectSame(t, fmt.Sprint(err, slices.Contains(u.Client.Notices, sqlerr.Warning), len(u.Server.Database.Catalog().All())), "<nil> true 3")
}
