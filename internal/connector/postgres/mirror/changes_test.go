package mirror_test

import (
	"fmt"
	"regexp"
	"testing"
)

func TestChanges(t *testing.T) {
	scenarios{
		"ToastAndKeys": func(f *fixture) {
			const rows = "SELECT id, n, md5(photo) FROM t ORDER BY id"
			f.mirror("CREATE TABLE t (id int PRIMARY KEY, n int, photo text); INSERT INTO t SELECT i, 0, " + large + " FROM generate_series(1, 5) i")
			f.equal(rows)
			f.after("UPDATE t SET n = 1; UPDATE t SET id = id + 10 WHERE id < 3; DELETE FROM t WHERE id = 5", rows)
			f.after("INSERT INTO t VALUES (6, 0, "+large+"); UPDATE t SET id = 7 WHERE id = 6; UPDATE t SET n = 2; UPDATE t SET photo = NULL WHERE id = 3", rows)
			f.after("UPDATE t SET n = 3; TRUNCATE t; INSERT INTO t VALUES (11, 4, '')", rows)
			f.expectCopies(0)
		},
		"KeysThatIgnoreCase": func(f *fixture) {
			f.mirror(`CREATE EXTENSION citext; CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false); CREATE TYPE mood AS ENUM ('ok');
				CREATE TABLE a (id citext PRIMARY KEY, n int, m mood); CREATE TABLE b (id text COLLATE blind PRIMARY KEY, n int)`)
			f.expectNotice("order and equality are by bytes, and case matters")
			f.expectNotice("not in the enum's order")
			f.expectNotice(`has collation "blind", but here its order and equality are by bytes`)
			for _, table := range []string{"a", "b"} {
				for _, change := range []string{"INSERT INTO %s VALUES ('Bob', 1), ('Al', 2)", "UPDATE %s SET id = 'BOB' WHERE id = 'bob'",
					"UPDATE %s SET n = 3 WHERE id = 'bob'", "DELETE FROM %s WHERE id = 'bob'"} {
					f.after(fmt.Sprintf(change, table), "TABLE "+table+" ORDER BY n")
				}
			}
			f.expectCopies(0)
		},
		"CompositeTypes": func(f *fixture) {
			f.mirror(`CREATE TYPE mood AS ENUM ('ok'); CREATE DOMAIN moods AS mood[]; CREATE TYPE core AS (m moods); CREATE TYPE shell AS (n int, c core);
				CREATE TABLE t (id int PRIMARY KEY, s shell); INSERT INTO t VALUES (1, '(1,"({ok})")')`)
			for copies, ddl := range []string{"mood ADD VALUE 'sad'", "shell ADD ATTRIBUTE x int", "mood RENAME VALUE 'ok' TO 'fine'", "core ADD ATTRIBUTE y int", "shell DROP ATTRIBUTE n"} {
				f.after("ALTER TYPE "+ddl, "TABLE t")
				f.expectCopies(copies)
			}
		},
		"ToastedKey": func(f *fixture) {
			f.mirror("CREATE TABLE t (id text, n int); ALTER TABLE t ALTER id SET STORAGE EXTERNAL, ADD PRIMARY KEY (id); INSERT INTO t VALUES (repeat('k', 2500), 0)")
			f.after("UPDATE t SET n = 1", "TABLE t")
			f.expectCopies(0)
		},
		"NoKey": func(f *fixture) {
			const rows = "SELECT n, md5(photo), doc::text, x::text FROM t ORDER BY 1, 2, 3, 4"
			f.mirror("CREATE TABLE t (n int, photo text, doc json, x numeric); INSERT INTO t SELECT 1, " + large + ", '{ }', 1.0 FROM generate_series(1, 4)")
			f.expectNotice("setting REPLICA IDENTITY FULL on public.t")
			f.after("INSERT INTO t VALUES (NULL, NULL, NULL, 1.0), (NULL, NULL, NULL, 1.00); DELETE FROM t WHERE ctid = '(0,1)'; UPDATE t SET n = 2 WHERE ctid = '(0,2)'", rows)
			f.after("DELETE FROM t WHERE n IS NULL AND scale(x) = 2; UPDATE t SET n = n + 1", rows)
			f.expectCopies(0)
		},
		"OtherIdentities": func(f *fixture) {
			f.mirror(`CREATE TABLE indexed (id int PRIMARY KEY, code int NOT NULL, extra int); CREATE UNIQUE INDEX i ON indexed (code) INCLUDE (extra);
				ALTER TABLE indexed REPLICA IDENTITY USING INDEX i; CREATE TABLE deferred (id int PRIMARY KEY DEFERRABLE, code int);
				CREATE TABLE whole (id int PRIMARY KEY, code int); ALTER TABLE whole REPLICA IDENTITY FULL;
				CREATE TABLE computed (code int, id int GENERATED ALWAYS AS (code * 2) STORED PRIMARY KEY);
				INSERT INTO indexed VALUES (1, 1), (2, 2); INSERT INTO deferred VALUES (1, 1), (2, 2); INSERT INTO whole VALUES (1, 1), (2, 2); INSERT INTO computed VALUES (1), (2)`)
			f.expectNotice(`generated column "id" of public.computed is not mirrored`)
			f.after(`UPDATE deferred SET id = 3 - id; UPDATE indexed SET id = id + 5; UPDATE indexed SET code = 9 WHERE code = 1; DELETE FROM indexed WHERE code = 2;
				UPDATE whole SET code = 7; UPDATE whole SET id = 5 WHERE id = 1; UPDATE computed SET code = code + 10`,
				"TABLE deferred ORDER BY 1", "TABLE indexed ORDER BY 1", "TABLE whole ORDER BY 1", "SELECT code FROM computed ORDER BY 1")
			f.expectCopies(0)
		},
		"Types": func(f *fixture) {
			const values = `(true, -32768, 'NaN', '-0', 'NaN', 1e300::numeric / 7, 'é ', 'x', '\x00ff', '0044-03-15 BC', 'infinity', '2020-02-29 23:59:59.999999+05:45', '24:00',
				'-1 year 2 mons -3 days 04:05:06.7', gen_random_uuid(), '{"b": 1,  "a": 2}', '{"b": 1.50, "a": [null]}', '{1,NULL}', '{"a,b",""}', 'ok', '{sad,ok}', 12.5, '{1.25}',
				'10.0.0.1/8', '{::1}', '{(1,1),(0,0);(2,2),(1,1)}', '{{1,2},{3,4}}', '[1,5)', ROW(1, 'a b'), 12.34, 'pg_class', 'x', 0.1::float8 + 0.2)`
			f.pg.SQL(`ALTER DATABASE types SET DateStyle = 'German'; ALTER DATABASE types SET IntervalStyle = 'sql_standard'; ALTER DATABASE types SET extra_float_digits = -5`)
			f.mirror(`CREATE TYPE mood AS ENUM ('sad', 'ok'); CREATE DOMAIN amount AS numeric(8, 2); CREATE DOMAIN price AS amount CHECK (VALUE > 0); CREATE TYPE pair AS (a int, b text);
				CREATE TABLE t (a bool, b int2, gone int, c float4, d float8, e numeric, f numeric, g varchar(5), h char(3), i bytea, j date, k timestamp(3), l timestamptz, m time,
					n interval, o uuid, p json, q jsonb, r int8[], s text[], t mood, u mood[], v price, w price[], x inet, y inet[], z box[], aa int[][], ab int4range, ac pair,
					ad money, ae regclass, af "char", ag float8); ALTER TABLE t DROP gone; INSERT INTO t VALUES ` + values)
			f.expectNotice(`column "ad" of public.t has type money, and is mirrored as text`)
			f.equal("TABLE t")
			f.Expect("SELECT string_agg(format_type(atttypid, atttypmod), ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = 't'::regclass AND attname IN ('g', 'k', 't', 'u', 'v', 'w', 'z', 'aa')",
				"character varying(5), timestamp(3) without time zone, text, text[], numeric(8,2), numeric(8,2)[], text, text")
			f.after("INSERT INTO t VALUES "+values+"; INSERT INTO t DEFAULT VALUES; UPDATE t SET b = 1 WHERE a", "TABLE t ORDER BY o")
			f.expectCopies(0)
		},
		"Encoding": func(f *fixture) {
			f.pg.SQL("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
			f.useDatabase("latin")
			f.mirror("CREATE TABLE café (größe text PRIMARY KEY); INSERT INTO café VALUES ('é')")
			f.after("INSERT INTO café VALUES ('ñ')", "SELECT größe FROM café ORDER BY 1")
		},
		"InvalidText": func(f *fixture) {
			f.pg.SQL("CREATE DATABASE raw ENCODING 'SQL_ASCII' TEMPLATE template0")
			f.useDatabase("raw")
			f.mirror("CREATE TABLE t (v text); CREATE TABLE other (n int)")
			f.pg.SQL(`INSERT INTO t VALUES (E'\xff'); INSERT INTO other VALUES (1)`)
			f.awaitProblem("failed", "Then run ALTER SOURCE")
			f.SQL("ALTER SOURCE s REFRESH")
			f.Refuse("TABLE t", "22021", "invalid byte sequence")
			f.equal("TABLE other")
		},
		"Names": func(f *fixture) {
			f.mirror(`CREATE SCHEMA "a'b"; CREATE TABLE "a'b"."Mixed ""Case"", \x" ("se""lect" int); CREATE TABLE "a'b".t (n int); CREATE TABLE t (n int); CREATE TABLE other (n int)`,
				`tables = 'T, "a''b" . "Mixed ""Case"", \x", "a''b".t as u'`)
			f.pg.SQL(`INSERT INTO "a'b"."Mixed ""Case"", \x" VALUES (1); INSERT INTO "a'b".t VALUES (2); INSERT INTO t VALUES (3)`)
			f.Await(`SELECT * FROM "Mixed ""Case"", \x", u, t`, "1|2|3")
			f.Refuse("TABLE other", "42P01", "")
		},
		"Inheritance": func(f *fixture) {
			f.mirror("CREATE TABLE t (n int PRIMARY KEY); CREATE TABLE heir () INHERITS (t); INSERT INTO t VALUES (1); INSERT INTO heir VALUES (2)", "tables = 't'")
			f.expectNotice("lacks the rows of the tables that inherit")
			f.pg.SQL("UPDATE t SET n = n + 10")
			f.Await("TABLE t", "11")
		},
		"Partitions": func(f *fixture) {
			const rows = "TABLE t ORDER BY id"
			f.mirror(`CREATE TABLE t (id int PRIMARY KEY, v text) PARTITION BY RANGE (id); CREATE TABLE a PARTITION OF t FOR VALUES FROM (0) TO (10);
				CREATE TABLE b PARTITION OF t FOR VALUES FROM (10) TO (30) PARTITION BY RANGE (id); CREATE TABLE b1 (v text, id int NOT NULL);
				ALTER TABLE b ATTACH PARTITION b1 DEFAULT; INSERT INTO t VALUES (1, 'x'), (2, 'y'), (11, 'z')`)
			f.after("UPDATE t SET id = 12 WHERE id = 1; UPDATE t SET v = v || v", rows)
			f.pg.SQL("CREATE TABLE c PARTITION OF t FOR VALUES FROM (30) TO (40)")
			f.after("ALTER TABLE t ALTER v SET DEFAULT ''; UPDATE t SET v = 'w'", rows) // calls for an audit
			f.after("INSERT INTO t VALUES (31, 'new')", rows)
			f.after("TRUNCATE t; INSERT INTO t VALUES (1, 'a'), (11, 'b'), (31, 'c')", rows)
			f.expectCopies(0)
			f.after("TRUNCATE a", rows)
			f.after("ALTER TABLE t DETACH PARTITION c", rows)
			f.after("INSERT INTO c VALUES (32, 'unseen'); ALTER TABLE t ATTACH PARTITION c FOR VALUES FROM (30) TO (40)", rows)
			f.after("DROP TABLE b", rows)
			f.expectCopies(4)
		},
		"PartitionsWithoutKey": func(f *fixture) {
			f.mirror("CREATE TABLE t (n int) PARTITION BY LIST (n); CREATE TABLE a PARTITION OF t FOR VALUES IN (1); INSERT INTO t VALUES (1), (1)")
			f.Stop()
			f.pg.SQL("CREATE TABLE b PARTITION OF t DEFAULT; INSERT INTO t VALUES (2); UPDATE t SET n = n + 1") // the application is not held up
			f.Resume()
			f.Await("TABLE t ORDER BY 1", "2\n2\n3")
			f.after("DELETE FROM t WHERE n = 2", "TABLE t")
		},
		"PublishedViaRoot": func(f *fixture) {
			f.mirror(`CREATE TABLE t (id int PRIMARY KEY) PARTITION BY LIST (id); CREATE TABLE a PARTITION OF t FOR VALUES IN (1); CREATE TABLE b PARTITION OF t DEFAULT;
				CREATE PUBLICATION p FOR TABLES IN SCHEMA public WITH (publish_via_partition_root)`, "publication = 'p'")
			f.after("INSERT INTO t VALUES (1), (2); UPDATE t SET id = 3 WHERE id = 2", "TABLE t ORDER BY 1")
			f.expectCopies(0)
			f.after("TRUNCATE a", "TABLE t")
			f.Refuse("ALTER SOURCE s SET (tables = 'a')", "55000", "publish_via_partition_root = false")
		},
		"ChangesAreNetted": func(f *fixture) {
			f.mirror("CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 0), (2, 0)")
			reader := f.Connect("aurora")
			reader.SQL("BEGIN; DECLARE c CURSOR FOR TABLE t EMIT CHANGES; FETCH 2 c")
			f.SQL("ALTER SOURCE s REFRESH")
			f.after("UPDATE t SET n = 1; UPDATE t SET n = 0 WHERE id = 1; INSERT INTO t VALUES (3); DELETE FROM t WHERE id = 3", "TABLE t ORDER BY 1")
			if got := reader.SQL("FETCH ALL FROM c WITH (timeout = '0 seconds')"); !regexp.MustCompile(`^2\|0\|-1\|\d+\n2\|1\|1\|\d+$`).MatchString(got) {
				f.t.Fatalf("the changes are:\n%s", got)
			}
		},
		"SlotAdvancesAndIsDropped": func(f *fixture) {
			f.mirror("CREATE TABLE t (id int PRIMARY KEY)")
			f.pg.SQL("CREATE TABLE unwatched AS SELECT generate_series(1, 1000)")
			f.awaitUpstream("SELECT confirmed_flush_lsn >= '"+f.pg.SQL("SELECT pg_current_wal_lsn()")+"' FROM "+ourSlot, "t")
			f.Await("SELECT lag FROM aurora.connectors", "0")
			f.Restart() // it would find the slot ahead of it, had it confirmed what it had not stored
			f.after("INSERT INTO t VALUES (1)", "TABLE t")
			f.Refuse("DROP SOURCE s", "2BP01", "table t")
			f.SQL("DROP SOURCE s CASCADE")
			f.pg.Expect("SELECT (SELECT count(*) FROM "+ourSlot+"), (SELECT count(*) FROM pg_publication)", "0|0")
		},
	}.run(t)
}
