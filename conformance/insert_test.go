package conformance

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// insertColumns has definitions, each with literals that suit it or nearly do.
var insertColumns = [][]string{
	{"int NOT NULL DEFAULT 7", "1", "-2147483648", "2147483648", "+3", "2.5", "' 4 '", "1e2", "007"},
	{"smallint", "32767", "32768", "-0", "'5'", "0.49"},
	{"bigint DEFAULT length('abc')", "-9223372036854775808", "9223372036854775808", "12"},
	{"numeric(5, 2)", "1.005", "999.995", "'NaN'", "-0.0", "1e-9", ".5", "5."},
	{"numeric", "1.50", "1e3", "-0", "123456789012345678901234567890", "'1e-2'"},
	{"real", "0.1", "-0", "'-0'", "1e39", "16777217", "1e-46"},
	{"float8", "0.1", "-0.0", "1e309", "'Infinity'", "9007199254740993"},
	{"text DEFAULT 'none'", "'it''s'", "''", "12", "1.50", "true", "'é'"},
	{"varchar(3)", "'abc'", "'abcd'", "'abc  '"},
	{"char(3)", "'a'", "'abcd'", "'abc '"},
	{"bool", "true", "FALSE", "'y'", "1"},
	{"timestamptz DEFAULT now()", "'2025-01-01 10:00'", "'2025-01-01T10:00:00.1234567+02'", "'now'", "'tomorrow'", "'infinity'", "'2025-02-30'"},
	{"timestamp(0)", "'2025-01-01 10:00:00.6'", "'today'"},
	{"date DEFAULT 'today'", "'2025-01-01'", "'yesterday'", "20250101"},
	{"interval", "'1 day 2 hours'", "'3'", "3"},
	{"jsonb", `'{"b": 1, "a": [1.0]}'`, "'{'", "1"},
	{"int[]", "'{1,NULL}'", "'{x}'"},
	{"int DEFAULT 1 / 0", "1"},
}

// inserter makes two tables with the same few columns. The general path writes to b, as it takes any
// INSERT with an alias, and a statement that is bound only once.
type inserter struct {
	*rand.Rand
	t       *testing.T
	conn    *pgconn.PgConn
	columns [][]string
}

func newInserter(t *testing.T, conn *pgconn.PgConn, seed uint64) *inserter {
	in := &inserter{Rand: rand.New(rand.NewPCG(seed, 0)), t: t, conn: conn}
	var definitions []string
	for i := range 1 + in.IntN(3) {
		in.columns = append(in.columns, insertColumns[in.IntN(len(insertColumns))])
		definitions = append(definitions, fmt.Sprintf("c%d %s", i, in.columns[i][0]))
	}
	in.must(fmt.Sprintf("DROP TABLE IF EXISTS a, b; CREATE TABLE a (%s); CREATE TABLE b (%[1]s)", strings.Join(definitions, ", ")))
	return in
}

func (in *inserter) must(sql string) []*pgconn.Result {
	results, err := in.conn.Exec(bounded(in.t), sql).ReadAll()
	check(in.t, err)
	return results
}

func (in *inserter) literal(column int) string {
	if in.IntN(10) == 0 {
		return "NULL"
	}
	return in.columns[column][1+in.IntN(len(in.columns[column])-1)]
}

// statements gives an INSERT for each table, with all that follows the name at the same position.
func (in *inserter) statements(value func(column int) string) (a, b string) {
	columns, names := in.Perm(len(in.columns))[:1+in.IntN(len(in.columns))], []string(nil)
	named := in.IntN(2) == 0
	for i := range columns {
		if !named {
			columns[i] = i
		}
		names = append(names, fmt.Sprint("c", columns[i]))
	}
	var rows []string
	for range 1 + in.IntN(2) {
		var row []string
		for _, column := range columns {
			row = append(row, value(column))
		}
		rows = append(rows, "("+strings.Join(row, ", ")+")")
	}
	rest := "VALUES " + strings.Join(rows, ", ")
	if named {
		rest = "(" + strings.Join(names, ", ") + ") " + rest
	}
	return "INSERT INTO a      " + rest, "INSERT INTO b AS b " + rest
}

// agree holds the outcomes of two statements, and the two tables, to be the same.
func (in *inserter) agree(sql string, a, b error) {
	in.t.Helper()
	contents := in.must("SELECT * FROM a; SELECT * FROM b")
	describe := func(err error, table string, rows [][][]byte) string {
		if report, ok := errors.AsType[*pgconn.PgError](err); ok {
			message := strings.ReplaceAll(report.Message, `relation "`+table+`"`, "relation")
			return fmt.Sprintf("%s\n%s %s %s at %d\n%s", sql, report.Code, message, report.Detail, report.Position, rows)
		}
		return fmt.Sprintf("%s\n%v\n%s", sql, err, rows)
	}
	expect(in.t, describe(a, "a", contents[0].Rows), describe(b, "b", contents[1].Rows))
}

func TestInsertsOfLiteralsAgreeWithTheGeneralPath(t *testing.T) {
	conn := connectPgx(t, startServer(t), "SET TIME ZONE 'Asia/Kolkata'").PgConn()
	for seed := range uint64(100) {
		in := newInserter(t, conn, seed)
		for range 8 {
			a, b := in.statements(in.literal)
			in.agree(a, conn.Exec(bounded(t), a).Close(), conn.Exec(bounded(t), b).Close())
		}
	}
}

func TestPreparedInsertsAgreeWithTheGeneralPath(t *testing.T) {
	server := startServer(t)
	conn := connectPgx(t, server, "").PgConn()
	for seed := range uint64(100) {
		in := newInserter(t, conn, seed)
		var bound []int // the column of each parameter
		a, b := in.statements(func(column int) string {
			form := []string{"$", "$", "$", "coalesce($, NULL)", "$::text", "nullif($::int, 1) + 1", "DEFAULT", in.literal(column)}[in.IntN(8)]
			if strings.Contains(form, "$") {
				bound = append(bound, column)
			}
			return strings.Replace(form, "$", fmt.Sprint("$", len(bound)), 1)
		})
		name := fmt.Sprint("insert", seed)
		if _, err := conn.Prepare(bounded(t), name, a, nil); err != nil {
			continue
		}
		for range 8 {
			values := make([][]byte, len(bound))
			for i, column := range bound {
				if literal := in.literal(column); literal != "NULL" {
					values[i] = []byte(strings.Trim(literal, "'"))
				}
			}
			in.agree(fmt.Sprintf("%s with %q", a, values),
				conn.ExecPrepared(bounded(t), name, values, nil, nil).Read().Err, conn.ExecParams(bounded(t), b, values, nil, nil, nil).Read().Err)
			server.clock.Advance(11 * time.Hour)
			if in.IntN(4) == 0 {
				in.must(fmt.Sprintf("SET TIME ZONE %d", in.IntN(12)))
			}
		}
	}
}

func TestAPreparedInsertFollowsItsStream(t *testing.T) {
	conn := connectPgx(t, startServer(t), "CREATE STREAM s (v int); CREATE ROLE guest")
	insert := func(v int) error {
		_, err := conn.Exec(bounded(t), "INSERT INTO s (v) VALUES ($1 + 1)", v)
		return err
	}
	for v, ddl := range []string{"", "", "ALTER STREAM s ADD COLUMN w int DEFAULT 10", "DROP STREAM s; CREATE STREAM s (w int DEFAULT 20, v int)"} {
		_, err := conn.Exec(bounded(t), ddl)
		check(t, errors.Join(err, insert(v)))
	}
	var row string
	check(t, conn.QueryRow(bounded(t), "SELECT w || ' ' || v FROM history.s").Scan(&row))
	expect(t, row, "20 4")
	_, err := conn.Exec(bounded(t), "SET ROLE guest")
	check(t, err)
	expectCode(t, insert(0), "42501")
}

func TestAPreparedInsertFollowsTheStyleOfItsSession(t *testing.T) {
	conn := connectPgx(t, startServer(t), "CREATE TABLE t (n int, v text)")
	for n, setting := range []string{"", "", "SET intervalstyle = iso_8601", "SET bytea_output = escape", "SET extra_float_digits = -13"} {
		_, err := conn.Exec(bounded(t), setting)
		check(t, err)
		_, err = conn.Exec(bounded(t), "INSERT INTO t VALUES ($1, concat_ws(' ', interval '1 day', 'a'::bytea, 0.125::float8 + $1::int))", n)
		check(t, err)
	}
	var rows string
	check(t, conn.QueryRow(bounded(t), "SELECT string_agg(v, ', ' ORDER BY n) FROM t").Scan(&rows))
	expect(t, rows, `1 day \x61 0.125, 1 day \x61 1.125, P1D \x61 2.125, P1D a 3.125, P1D a 4.1`)
}
