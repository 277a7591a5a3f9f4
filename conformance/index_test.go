package conformance

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"aurora-sql/conformance/testbed"
)

// indexedColumn is a column, or an expression, with the values that rows have and that queries compare it with.
type indexedColumn struct {
	name, typ    string
	values, near []string
}

var indexedColumns = []indexedColumn{
	{"a", "int", []string{"-2", "0", "1", "2", "3", "2147483647"}, []string{"1.5", "2.0", "5000000000", "-0.5::float8", "'NaN'::numeric", "(SELECT 2)", "coalesce((SELECT a FROM plain WHERE id < 0), 1)"}},
	{"b", "smallint", []string{"0", "1", "2"}, []string{"1::bigint", "(SELECT min(a) + 3 FROM plain)"}},
	{"s", "varchar(5)", []string{"''", "'a'", "'ab'", "'a_b'", "'B'", "'b'"}, []string{"'a'::text", "current_user::text"}},
	{"c", "char(3)", []string{"''", "'a'", "'a '", "'a!'", "E'a\\t'"}, nil},
	{"f", "float8", []string{"'-inf'", "-1.5", "'-0'", "0", "2", "'inf'", "'NaN'"}, []string{"2::real"}},
	{"n", "numeric", []string{"'-inf'", "-10", "-9.99", "-0.05", "0.00", "0.5", "1", "1.00", "1e30", "'NaN'"}, []string{"1::int"}},
	{"i", "interval", []string{"'-1 day'", "'24 hours'", "'1 day'", "'1 month'", "'30 days 1 second'"}, nil},
	{"d", "date", []string{"'1999-12-31'", "'2029-12-31'", "'2030-01-01'", "'infinity'"}, []string{"now() - interval '1 day'", "timestamp '1999-12-31 01:00'"}},
	{"t", "timestamp", []string{"'2030-01-01 06:00'", "'2030-01-01 07:00'", "'2030-01-01 12:00'"}, []string{"now()", "current_date"}},
	{"o", "bool", []string{"true", "false"}, nil},
	{"e", "size", []string{"'small'", "'medium'", "'large'"}, nil},
	{"p", "inet", []string{"'10.0.0.1'", "'10.0.0.0/8'", "'9.0.0.1'", "'::1'"}, nil},
	{"j", "jsonb", []string{"'1'", "'1.0'", "'[2]'", `'"x"'`}, nil},
	{name: "lower(s)", values: []string{"'a'", "'b'"}},
	{name: "id", values: []string{"3", "50", "51", "200"}},
}

var indexDefinitions = []string{
	"(a, b)", "(b DESC, a NULLS FIRST)", "(s DESC NULLS LAST)", "(s, n DESC)", "(c)", "(f)", "(n)", "(i DESC)", "(d)", "(t)", "(o, f DESC)", "(j, a)",
	"(e DESC)", "(p)", "(lower(s))", "(f, s) WHERE a > 0", "(i) WHERE o AND s IS NOT NULL", "(c DESC) WHERE b IN (0, 2) OR b IS NULL",
}

type indexQueries struct{ *rand.Rand }

func (q indexQueries) oneOf(choices ...string) string { return choices[q.IntN(len(choices))] }

func (q indexQueries) column() indexedColumn { return indexedColumns[q.IntN(len(indexedColumns))] }

func (q indexQueries) value(c indexedColumn) string {
	if q.IntN(8) == 0 {
		return "NULL"
	}
	return q.oneOf(c.values...)
}

func (q indexQueries) rows(first, count int) string {
	rows := make([]string, count)
	for i := range rows {
		rows[i] = fmt.Sprint("(", first+i)
		for _, c := range indexedColumns {
			if c.typ != "" {
				rows[i] += ", " + q.value(c)
			}
		}
		rows[i] += ")"
	}
	return strings.Join(rows, ", ")
}

func (q indexQueries) test(depth int) string {
	c, op := q.column(), q.oneOf("=", "=", "<", "<=", ">", ">=", "<>")
	switch kind := q.IntN(9 + 4*depth); {
	case kind == 0:
		return c.name + q.oneOf(" IS NULL", " IS NOT NULL", " IS NOT DISTINCT FROM "+q.value(c))
	case kind == 1:
		return fmt.Sprintf("%s IN (%s, %s)", c.name, q.value(c), q.value(c))
	case kind == 2:
		return fmt.Sprintf("%s BETWEEN %s AND %s", c.name, q.value(c), q.value(c))
	case kind == 3:
		return q.oneOf("o", "NOT o", "s LIKE 'a%'", `s LIKE 'a\_%'`, "lower(s) LIKE 'b'", "a "+op+" ANY ('{1,3,NULL}')", "a > 0", "b = 2")
	case kind == 4:
		return fmt.Sprintf("%s %s (%d, %d)", q.oneOf("(a, b)", "(b, a)", "(b, id)"), op, q.IntN(3), q.IntN(3))
	case kind == 5 && c.near != nil:
		return fmt.Sprintf("%s %s %s", q.oneOf(c.near...), op, c.name)
	case kind < 9:
		return fmt.Sprintf("%s %s %s", c.name, op, q.value(c))
	}
	return "(" + q.test(depth-1) + q.oneOf(" AND ", " AND ", " OR ") + q.test(depth-1) + ")"
}

// query has $ for its relation.
func (q indexQueries) query() string {
	where, c := q.oneOf(q.test(2), q.test(1), q.test(0)+" AND "+q.test(0), "true"), q.column()
	switch q.IntN(6) {
	case 0:
		if c.typ != "bool" && c.typ != "jsonb" {
			return fmt.Sprintf("SELECT count(*) FROM (SELECT min(%[1]s) lo, max(%[1]s) hi FROM $ WHERE %[2]s) m JOIN plain ON %[1]s IN (lo, hi)", c.name, where)
		}
	case 1, 2:
		direction := q.oneOf("", " DESC")
		order := c.name + direction + q.oneOf("", "", " NULLS FIRST", " NULLS LAST") + q.oneOf("", ", b"+direction, ", a NULLS FIRST")
		return fmt.Sprintf("SELECT id FROM $ WHERE %s ORDER BY %s, id%s %s", where, order, direction, q.oneOf("", "LIMIT 3", "LIMIT 5 OFFSET 2"))
	case 3:
		if c.typ != "" {
			return fmt.Sprintf("SELECT p.id, x.id FROM plain p %s JOIN (SELECT * FROM $ WHERE %s) x ON x.%[3]s %s p.%[3]s WHERE p.id < 3 ORDER BY 1, 2",
				q.oneOf("", "LEFT"), where, c.name, q.oneOf("=", "=", "<", ">=", "IS NOT DISTINCT FROM"))
		}
	}
	return "SELECT string_agg(id::text, ' ' ORDER BY id) FROM $ WHERE " + where
}

func (q indexQueries) write(next int) string {
	c := indexedColumns[q.IntN(len(indexedColumns)-2)]
	return q.oneOf(
		"INSERT INTO $ VALUES "+q.rows(next, 10),
		fmt.Sprintf("UPDATE $ SET %s = %s WHERE id %% 3 = 0 AND %s", c.name, q.value(c), q.test(1)),
		"DELETE FROM $ WHERE id % 7 = 3 AND "+q.test(1))
}

func TestIndexesChangeNoResult(t *testing.T) {
	server, q := testbed.Start(t), indexQueries{rand.New(rand.NewPCG(1, 2))}
	conn, columns := server.Connect("postgres"), ""
	for _, c := range indexedColumns {
		if c.typ != "" {
			columns += ", " + c.name + " " + c.typ
		}
	}
	conn.SQL("CREATE TYPE size AS ENUM ('small', 'large')")
	conn.SQL("ALTER TYPE size ADD VALUE 'medium' BEFORE 'large'")
	conn.SQL("CREATE TABLE plain (id int" + columns + "); CREATE TABLE indexed (id int PRIMARY KEY" + columns + ")")
	conn.SQL("CREATE MATERIALIZED VIEW copied AS SELECT * FROM indexed")
	onBoth := func(sql string) {
		conn.SQL(strings.ReplaceAll(sql, "$", "indexed"))
		conn.SQL(strings.ReplaceAll(sql, "$", "plain"))
	}
	compare := func(relation string, count int) {
		for range count {
			query := q.query()
			conn.Expect(strings.ReplaceAll(query, "$", relation), conn.SQL(strings.ReplaceAll(query, "$", "plain")))
		}
	}
	onBoth("INSERT INTO $ VALUES " + q.rows(0, 300))
	conn.SQL("SET TIME ZONE 'America/New_York'; BEGIN")
	for i, definition := range indexDefinitions {
		onBoth(q.write(300 + 10*i))
		conn.SQL("CREATE INDEX ON indexed " + definition + "; CREATE INDEX ON copied " + definition)
	}
	compare("indexed", 200)
	conn.SQL("COMMIT")
	for round := range 10 {
		conn.SQL("BEGIN")
		onBoth(q.write(1000 + 20*round))
		conn.SQL("SAVEPOINT s")
		onBoth(q.write(1010 + 20*round))
		compare("indexed", 40)
		conn.SQL(q.oneOf("ROLLBACK TO s", "RELEASE s"))
		compare("indexed", 20)
		conn.SQL("COMMIT")
		compare("copied", 30)
	}
	server.Restart()
	conn = server.Connect("postgres")
	compare("indexed", 100)
}

// rowsRead counts the rows that the scans of a query send.
func rowsRead(t *testing.T, conn *testbed.Conn, query string) (rows int) {
	var plan struct {
		Boxes []struct {
			Kind    string `json:"kind"`
			RowsOut int    `json:"rows_out"`
		} `json:"boxes"`
	}
	testbed.Check(t, json.Unmarshal([]byte(conn.SQL("EXPLAIN (ANALYZE, FORMAT JSON) "+query)), &plan))
	for _, box := range plan.Boxes {
		if box.Kind == "Scan" {
			rows += box.RowsOut
		}
	}
	return rows
}

func fillIndexed(rows int) string {
	return fmt.Sprintf(`CREATE TABLE t (id int PRIMARY KEY, other int, tenant int, name varchar(20), seen timestamp, done bool);
INSERT INTO t SELECT i, -i, i %% 10, 'Name' || i, now() - i * interval '1 minute', i > 5 FROM generate_series(1, %d) i;
CREATE INDEX ON t (other); CREATE INDEX ON t (tenant, seen DESC); CREATE UNIQUE INDEX ON t (lower(name)); CREATE INDEX ON t (name);
CREATE INDEX ON t (seen); CREATE INDEX ON t (other) WHERE NOT done;
CREATE VIEW renamed AS SELECT id AS k, other AS v FROM t;`, rows)
}

func TestIndexesReadOnlyWhatIsWanted(t *testing.T) {
	server := testbed.Start(t)
	conn := server.Connect("postgres")
	conn.SQL(fillIndexed(5000) + "CREATE MATERIALIZED VIEW m AS SELECT other, count(*), min(name) FROM t GROUP BY other; CREATE INDEX ON m (min)")
	check := func() {
		for query, want := range map[string]int{
			"SELECT * FROM t WHERE id BETWEEN 500 AND 510":                              11,
			"SELECT * FROM t WHERE id > 9 ORDER BY id LIMIT 10":                         10,
			"SELECT * FROM t ORDER BY other DESC LIMIT 3 OFFSET 4":                      7,
			"SELECT max(id) FROM t":                                                     1,
			"SELECT min(seen), max(seen) FROM t WHERE tenant = 3":                       2,
			"SELECT * FROM t WHERE other = -77::bigint":                                 1,
			"SELECT * FROM t WHERE other = -77.0":                                       1,
			"SELECT * FROM t WHERE other = ANY ('{-1,-2}') OR other < -4998":            4,
			"SELECT * FROM t WHERE other IS NULL":                                       0,
			"SELECT * FROM t WHERE seen > now() - interval '330 seconds'":               5,
			"SELECT * FROM t WHERE lower(name) = 'name7'":                               1,
			"SELECT * FROM t WHERE name LIKE 'Name499%'":                                11,
			"SELECT * FROM t WHERE NOT done":                                            5,
			"SELECT * FROM t WHERE tenant = 3 AND other > -20":                          19,
			"SELECT * FROM t WHERE tenant = 3 ORDER BY seen LIMIT 2":                    2,
			"SELECT * FROM t WHERE (name, id) > ('Name7', 7) ORDER BY name, id LIMIT 4": 12, // one fails the test, so a second train is read
			"SELECT * FROM t WHERE id > (SELECT max(id) - 3 FROM t)":                    4,
			"SELECT * FROM t WHERE other = (SELECT -id FROM t WHERE id = 4)":            2,
			"SELECT * FROM t WHERE other IN (SELECT -id FROM t WHERE id IN (4, 5))":     4,
			"SELECT * FROM t a JOIN t b ON b.name = a.name WHERE a.other = -9":          2,
			"SELECT * FROM renamed WHERE v < -4997 ORDER BY v":                          3,
			"SELECT * FROM m WHERE other >= -3":                                         3,
			"SELECT * FROM m WHERE min = 'Name12'":                                      1,
		} {
			if got := rowsRead(t, conn, query); got != want {
				t.Errorf("%s read %d rows, want %d:\n%s", query, got, want, conn.SQL("EXPLAIN "+query))
			}
		}
	}
	check()
	conn.Refuse("SELECT * FROM t WHERE id = (SELECT other FROM t WHERE id < 3)", "21000", "more than one row")
	server.Restart()
	conn = server.Connect("postgres")
	conn.SQL("BEGIN; UPDATE t SET done = true WHERE id BETWEEN 6 AND 600; UPDATE t SET tenant = 13 WHERE id = 2000")
	check()
}

func BenchmarkIndexedReads(b *testing.B) {
	server := testbed.Start(b)
	conn := server.Connect("postgres")
	testbed.Check(b, conn.Run(b.Context(), fillIndexed(200_000)))
	conn.SQL("SELECT max(id) FROM t") // waits for the rows to be filed
	read := func(conn *testbed.Conn, query string) func(*testing.B) {
		return func(b *testing.B) {
			for b.Loop() {
				conn.SQL(query)
			}
		}
	}
	b.Run("key", read(conn, "SELECT * FROM t WHERE id = 500"))
	b.Run("range", read(conn, "SELECT * FROM t WHERE id BETWEEN 500 AND 509"))
	b.Run("max", read(conn, "SELECT max(id) FROM t"))
	b.Run("lookup", read(conn, "SELECT * FROM t WHERE other = -77"))

	old := server.Connect("postgres")
	old.SQL("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
	testbed.Check(b, conn.Run(b.Context(), "UPDATE t SET done = NOT done"))
	conn.SQL("SELECT max(id) FROM t")
	b.Run("old snapshot", read(old, "SELECT * FROM t WHERE id = 500"))
}
