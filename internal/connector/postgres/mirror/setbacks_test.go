package mirror_test

import (
	"testing"

	"aurora-sql/conformance/testbed"
	"aurora-sql/internal/server"
)

const twoTables = `CREATE TABLE t (id int PRIMARY KEY, v int, list int[], name varchar(3)); CREATE TABLE other (id int PRIMARY KEY);
	INSERT INTO t VALUES (1, 1, '{}', 'a'); INSERT INTO other VALUES (1)`

// stops is the scenario in which some statements stop one table, and others let it be refreshed.
func stops(statements, code, cause, mending string) func(*fixture) {
	return func(f *fixture) {
		f.mirror(twoTables)
		f.SQL("CREATE MATERIALIZED VIEW n AS SELECT count(*) FROM t; CREATE MATERIALIZED VIEW twice AS SELECT 2 * count FROM n")
		f.pg.SQL(f.expand(statements))
		f.awaitProblem("running", cause)
		f.after("INSERT INTO other VALUES (2)", "TABLE other ORDER BY 1")
		f.Refuse("TABLE twice", code, cause)
		f.SQL("ALTER SOURCE s PAUSE")
		f.Restart()
		f.Refuse("TABLE t", code, "ALTER SOURCE s REFRESH TABLE t")
		f.pg.SQL(mending + "; INSERT INTO t (id) VALUES (5); INSERT INTO other VALUES (3)")
		f.SQL("ALTER SOURCE s REFRESH TABLE t; ALTER SOURCE s RESUME")
		f.equal("TABLE t ORDER BY 1", "TABLE other ORDER BY 1")
		f.Expect("TABLE n", f.pg.SQL("SELECT count(*) FROM t"))
		f.after("UPDATE t SET id = id + 100", "TABLE t ORDER BY 1")
	}
}

// recovers is the scenario in which some statements change a table unseen, and the source finds that out.
func recovers(statements string) func(*fixture) {
	return func(f *fixture) {
		f.mirror("CREATE TYPE mood AS ENUM ('ok');" + twoTables + "; ALTER TABLE t ADD mood mood DEFAULT 'ok'")
		f.after(f.expand(statements)+"; INSERT INTO other VALUES (2)", "SELECT id, v, name, mood FROM t ORDER BY 1", "TABLE other ORDER BY 1")
		f.expectCopies(1)
	}
}

// loses is the scenario in which the source cannot go on without a gap.
func loses(lose func(*fixture), cause string) func(*fixture) {
	return func(f *fixture) {
		f.mirror(twoTables)
		f.SQL("ALTER SOURCE s PAUSE")
		f.awaitUpstream("SELECT active FROM "+ourSlot, "f")
		f.pg.SQL("INSERT INTO t VALUES (2)")
		lose(f)
		f.SQL("ALTER SOURCE s RESUME")
		f.awaitProblem("failed", cause)
		f.SQL("ALTER SOURCE s REFRESH TABLE other") // that is not enough
		f.awaitProblem("failed", "run ALTER SOURCE s REFRESH.")
		f.Expect("SELECT id FROM t", "1")
		f.SQL("ALTER SOURCE s REFRESH")
		f.equal("TABLE t ORDER BY 1")
		f.after("DELETE FROM t", "TABLE t")
	}
}

func TestSetbacks(t *testing.T) {
	scenarios{
		"ColumnDropped":  stops("ALTER TABLE t DROP name; INSERT INTO t VALUES (2)", "42703", `column "name" of public.t has been dropped`, "ALTER TABLE t ADD name varchar(3)"),
		"ColumnRetyped":  stops("ALTER TABLE t ALTER v TYPE text", "42804", "now has type text", "ALTER TABLE t ALTER v TYPE int USING 7"),
		"KeyDropped":     stops("ALTER TABLE t DROP CONSTRAINT t_pkey", "42P16", "is no longer (id)", "UPDATE t SET v = 2; ALTER TABLE t ADD PRIMARY KEY (id)"),
		"Renamed":        stops("ALTER TABLE t RENAME TO u", "42P01", "dropped or renamed", "ALTER TABLE u RENAME TO t"),
		"Replaced":       stops("CREATE TABLE u (LIKE t INCLUDING ALL); DROP TABLE t; ALTER TABLE u RENAME TO t", "55000", "replaced by another table", ""),
		"Unpublished":    stops("ALTER PUBLICATION $ours DROP TABLE t; DELETE FROM t", "55000", "does not have public.t", ""),
		"NoIdentity":     stops("ALTER TABLE t REPLICA IDENTITY NOTHING", "55000", "REPLICA IDENTITY FULL", ""),
		"Matrix":         stops("UPDATE t SET list = '{{1},{2}}'", "22000", "several dimensions", "UPDATE t SET list = '{1}'"),
		"SpacesTooMany":  stops("ALTER TABLE t ALTER name TYPE text; UPDATE t SET name = 'abc '", "22000", "cannot hold", "ALTER TABLE t ALTER name TYPE varchar(3)"),
		"Rewritten":      recovers("ALTER TABLE t ALTER v TYPE int USING v + 1"),
		"ColumnReplaced": recovers("ALTER TABLE t DROP v, ADD v int DEFAULT 9"),
		"EnumRenamed":    recovers("ALTER TYPE mood RENAME VALUE 'ok' TO 'fine'"),
		"Republished":    recovers("ALTER PUBLICATION $ours DROP TABLE t; UPDATE t SET v = 5; ALTER PUBLICATION $ours ADD TABLE t"),
		"BrieflyRenamed": recovers("ALTER TABLE t RENAME v TO w; UPDATE t SET w = 5; ALTER TABLE t RENAME w TO v"),
		"BrieflyKeyless": recovers(`ALTER TABLE t REPLICA IDENTITY FULL, DROP CONSTRAINT t_pkey; INSERT INTO t VALUES (1, 2); DELETE FROM t WHERE v = 2;
			ALTER TABLE t ADD PRIMARY KEY (id); INSERT INTO t VALUES (2)`),
		"SlotDropped": loses(func(f *fixture) { f.pg.SQL("SELECT pg_drop_replication_slot(slot_name) FROM " + ourSlot) }, "no longer exists"),
		"SlotAhead": loses(func(f *fixture) {
			f.pg.SQL("SELECT pg_replication_slot_advance(slot_name, pg_current_wal_lsn()) FROM " + ourSlot)
		}, "past the changes"),
		"HarmlessDDL": func(f *fixture) {
			f.mirror("CREATE TYPE mood AS ENUM ('ok');" + twoTables + "; ALTER TABLE t ADD mood mood")
			for _, ddl := range []string{"VACUUM FULL t", "ALTER TABLE t ALTER v SET NOT NULL", "ALTER TYPE mood ADD VALUE 'sad'", "CREATE INDEX ON t (v)",
				"ALTER TABLE t ALTER name TYPE varchar(9)", "ALTER TABLE t ADD extra int DEFAULT 7", "ALTER TABLE t REPLICA IDENTITY FULL"} {
				f.pg.SQL(ddl)
				f.after("UPDATE t SET v = v + 1", "SELECT id, v, name FROM t")
			}
			f.expectCopies(0)
		},
		"PublicationDropped": func(f *fixture) {
			f.mirror(twoTables)
			f.pg.SQL(f.expand("DROP PUBLICATION $ours; INSERT INTO t VALUES (2)"))
			f.awaitProblem("failed", "does not have public.other")
			f.awaitUpstream("SELECT count(*) FROM "+ourSlot, "0")
			f.SQL("ALTER SOURCE s REFRESH")
			f.after("INSERT INTO t VALUES (3)", "TABLE t ORDER BY 1")
		},
		"PublicationAltered": func(f *fixture) {
			f.mirror(twoTables)
			f.pg.SQL(f.expand("ALTER PUBLICATION $ours SET (publish = 'insert')"))
			f.SQL("ALTER SOURCE s REFRESH")
			f.awaitProblem("failed", "every kind of change")
		},
		"CursorEnds": func(f *fixture) {
			f.mirror(twoTables)
			reader := f.Connect("aurora")
			reader.SQL("BEGIN; DECLARE c CURSOR FOR SELECT id FROM t EMIT CHANGES; FETCH 1 c")
			f.pg.SQL("DROP TABLE t")
			f.awaitProblem("running", "dropped or renamed")
			reader.Refuse("FETCH 1 c", "42P01", "no longer mirrored")
		},
		"RowTooLarge": func(f *fixture) {
			f.mirror("CREATE TABLE t (v text)", "max_message_size = '64kB'")
			f.pg.SQL("INSERT INTO t VALUES (repeat('x', 70000))")
			f.awaitProblem("failed", "Raise the option max_message_size")
			f.SQL("ALTER SOURCE s SET (max_message_size = '1MB')")
			f.Await("SELECT length(v) FROM t", "70000")
		},
		"SlotInvalidatedAndOtherCluster": func(f *fixture) {
			cluster := startPostgres(f.t, "max_slot_wal_keep_size=0")
			f.mirror(twoTables)
			f.pg = cluster.Connect()
			f.pg.SQL(twoTables)
			f.SQL("ALTER SOURCE s SET (dsn = '" + testbed.DSN(cluster.Address) + "')")
			f.awaitProblem("failed", "and this one is")
			f.SQL("ALTER SOURCE s REFRESH")
			f.SQL("ALTER SOURCE s PAUSE")
			for range 2 {
				f.pg.SQL("UPDATE t SET v = v + 1; SELECT pg_switch_wal(); CHECKPOINT")
			}
			f.SQL("ALTER SOURCE s RESUME")
			f.awaitProblem("failed", "has been invalidated")
			f.SQL("ALTER SOURCE s REFRESH")
			f.equal("TABLE t")
		},
	}.run(t)
}

func TestMemory(t *testing.T) {
	const sum = "SELECT count(*), sum(n), sum(length(v)) FROM t"
	scenarios{
		"TableFillsIt": func(f *fixture) {
			f.mirror("CREATE TABLE t (id int PRIMARY KEY, n int, v text); INSERT INTO t SELECT i, 0, repeat('x', 100000) FROM generate_series(1, 200) i")
			f.equal(sum)
			f.after("UPDATE t SET n = 1; UPDATE t SET id = -id, n = 2", "SELECT n FROM t WHERE id = -1", sum)
			f.SQL("ALTER SOURCE s REFRESH")
			f.equal(sum)
			f.pg.SQL("INSERT INTO t SELECT i, 0, repeat('x', 100000) FROM generate_series(1, 100) i")
			f.awaitProblem("failed", "out of memory")
			f.Expect("SELECT count(*) FROM t", "200")
		},
		"SnapshotOutgrowsIt": func(f *fixture) {
			f.mirror("CREATE TABLE t AS SELECT i, repeat('x', 100000) FROM generate_series(1, 300) i")
			f.expectNotice(`out of memory in table "t"`)
			f.later(f.Connect("aurora"), "TABLE t")("is failing: out of memory")
			f.pg.SQL("DELETE FROM t WHERE i > 10")
			f.AwaitState("s", "running", "")
			f.Expect("SELECT count(*) FROM t", "10")
		},
	}.run(t, func(config *server.Config) { config.Memory = 64 << 20 })
}
