package sqlfront

import (
	"fmt"
	"strings"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/reflect/protoreflect"

	"aurora-sql/internal/base/sqlerr"
)

func parseOne(t *testing.T, sql string) Statement {
	t.Helper()
	statements, err := Parse(sql)
	if err != nil || len(statements) != 1 {
		t.Fatalf("Parse(%q) = %d statements, %v", sql, len(statements), err)
	}
	return statements[0]
}

func walk(message protoreflect.Message, visit func(any)) {
	visit(message.Interface())
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		switch field := fields.Get(i); {
		case field.Message() == nil || !message.Has(field):
		case field.IsList():
			for n, list := 0, message.Get(field).List(); n < list.Len(); n++ {
				walk(list.Get(n).Message(), visit)
			}
		default:
			walk(message.Get(field).Message(), visit)
		}
	}
}

func deparse(node *pg.Node) string {
	text, err := pg.Deparse(&pg.ParseResult{Stmts: []*pg.RawStmt{{Stmt: node}}})
	if err != nil {
		return err.Error()
	}
	return text
}

func selectNode(stmt *pg.SelectStmt) *pg.Node {
	return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: stmt}}
}

func showValue(node *pg.Node) string {
	if node == nil {
		return ""
	}
	stmt := &pg.SelectStmt{Op: pg.SetOperation_SETOP_NONE, TargetList: []*pg.Node{pg.MakeResTargetNodeWithVal(node, 0)}}
	return strings.TrimPrefix(deparse(selectNode(stmt)), "SELECT")
}

// showQuery prints the plain tree, and then each streaming construct.
func showQuery(q *Query) string {
	if q == nil {
		return "-"
	}
	text := deparse(selectNode(q.Select))
	walk(q.Select.ProtoReflect(), func(node any) {
		if stmt, ok := node.(*pg.SelectStmt); ok && q.Window(stmt) != nil {
			text += fmt.Sprintf(" |%s: %s", showValue(stmt.TargetList[0].GetResTarget().Val), q.Window(stmt).Kind)
			for _, option := range q.Window(stmt).Options {
				text += " " + option.Name + showValue(option.Value) + map[bool]string{true: " ROWS"}[option.Rows]
			}
		}
		if join, ok := node.(*pg.JoinExpr); ok && q.Join(join) != nil {
			kind := [...]string{"join", "asof", "resample"}[q.Join(join).Kind]
			text += fmt.Sprintf(" | %s(%s)%s", kind, join.Rarg.GetRangeVar().GetRelname(), showValue(q.Join(join).Within))
		}
	})
	if q.Emit != nil {
		text += fmt.Sprint(" | emit ", q.Emit.Progress)
	}
	if q.Since != nil {
		text += " | since " + [...]string{"", "beginning", "now", "ago", "position"}[q.Since.Kind] + showValue(q.Since.Value)
	}
	if q.For != nil {
		text += " | for" + showValue(q.For.Duration)
	}
	return text
}

var queryCases = []struct{ sql, want string }{
	{"SELECT k FROM s GROUP BY k WINDOW TUMBLE (SIZE '1 m')", "SELECT k FROM s GROUP BY k | k: TUMBLE SIZE '1 m'"},
	{
		"SELECT k FROM s window slide (size 5 rows, advance $1 ROWS, early) GROUP BY k HAVING true ORDER BY 1",
		"SELECT k FROM s GROUP BY k HAVING true ORDER BY 1 | k: SLIDE SIZE 5 ROWS ADVANCE $1 ROWS EARLY",
	},
	{
		"SELECT k FROM s WINDOW w AS (ORDER BY t), TUMBLE (SIZE INTERVAL '1 day', TIME ZONE 'UTC', OFFSET -5) GROUP BY k WINDOW v AS ()",
		"SELECT k FROM s GROUP BY k WINDOW w AS (ORDER BY t), v AS () | k: TUMBLE SIZE '1 day'::interval TIME ZONE 'UTC' OFFSET -5",
	},
	{"SELECT k FROM s WINDOW XSECTION (UNTIL f(a, b) > 1 OR c)", "SELECT k FROM s | k: XSECTION UNTIL f(a, b) > 1 OR c"},
	{
		"SELECT a FROM (SELECT b FROM s WINDOW SESSION (GAP 1)) x WINDOW WSORT () UNION ALL SELECT c FROM s WINDOW RESAMPLE (EVERY 1, WITHIN 2)",
		"SELECT a FROM (SELECT b FROM s) x UNION ALL SELECT c FROM s | a: WSORT | b: SESSION GAP 1 | c: RESAMPLE EVERY 1 WITHIN 2",
	},
	{"SELECT 1 FROM a FULL JOIN b ON p AND q WITHIN '1 s' WHERE r", "SELECT 1 FROM a FULL JOIN b ON p AND q WHERE r | join(b) '1 s'"},
	{"SELECT 1 FROM a JOIN b USING (k) WITHIN $1::interval", "SELECT 1 FROM a JOIN b USING (k) | join(b) $1::interval"},
	{"SELECT 1 FROM a x ASOF LEFT JOIN b ON p JOIN c ON q", "SELECT 1 FROM a x LEFT JOIN b ON p JOIN c ON q | asof(b)"},
	{"SELECT 1 FROM a RESAMPLE JOIN b y WITHIN 5 JOIN c ON q", "SELECT 1 FROM a CROSS JOIN b y JOIN c ON q | resample(b) 5"},
	{"SELECT 1 FROM a JOIN b JOIN c ON p WITHIN 1 ON q WITHIN 2", "SELECT 1 FROM a JOIN (b JOIN c ON p) ON q | join() 2 | join(c) 1"},
	{"SELECT * FROM s EMIT CHANGES WITH PROGRESS LIMIT 3 FOR '1 s'", "SELECT * FROM s LIMIT 3 | emit true | for '1 s'"},
	{"SELECT * FROM s WHERE x SINCE INTERVAL '1' HOUR AGO EMIT CHANGES", "SELECT * FROM s WHERE x | emit false | since ago '1'::interval hour"},
	{"TABLE s since beginning", "SELECT * FROM s | since beginning"},
	{"(SELECT * FROM s) SINCE POSITION $1", "SELECT * FROM s | since position $1"},
	{"SELECT k FROM s WINDOW TUMBLE (SIZE 1) SINCE NOW FOR CAST($1 AS interval)", "SELECT k FROM s | k: TUMBLE SIZE 1 | since now | for $1::interval"},
	{"SELECT k FROM s WINDOW w AS () WINDOW WSORT ()", "SELECT k FROM s WINDOW w AS () | k: WSORT"},
	{"SELECT * FROM s since SINCE NOW", "SELECT * FROM s since | since now"},
}

func TestQueries(t *testing.T) {
	for _, c := range queryCases {
		query := parseOne(t, "/* é */ "+c.sql+";").(*Query)
		if got := showQuery(query); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.sql, got, c.want)
		}
		if again, err := ParseQuery(query.Text); err != nil || query.Text != c.sql || showQuery(again) != c.want {
			t.Errorf("%s: its text %q does not read back: %v", c.sql, query.Text, err)
		}
	}
}

func TestNewWordsStayNames(t *testing.T) {
	for _, sql := range []string{
		"SELECT emit, changes, since, within, asof, resample, tumble, stream FROM emit changes",
		"SELECT since now FROM s AS since",
		"SELECT since now",
		"SELECT 1 AS window, s.window, 2 AS join FROM s WINDOW tumble AS (ORDER BY since)",
		"SELECT 1 FROM a AS asof JOIN b ON a.x = b.resample JOIN c ON asof LEFT JOIN d ON true",
		"SELECT 1 FROM asof JOIN resample LEFT JOIN c ON true ON within - 1 > 0",
		"SELECT 1 FROM a JOIN b within (x) ON within(x) WHERE within '1' IS NULL",
		"SELECT mode() WITHIN GROUP (ORDER BY x) FROM a JOIN b ON true FOR UPDATE",
		"SELECT substring(a FROM 1 FOR 2), COLLATION FOR ('x')",
		"SELECT 'EMIT CHANGES', $$ WINDOW TUMBLE ( $$, E'\\' ;'\n'\\';' -- SINCE NOW",
		"SELECT * FROM tumble(s, ts, interval '1 minute')",
	} {
		want, err := pg.Parse(sql)
		if err != nil {
			t.Fatal(sql, err)
		}
		if got := showQuery(parseOne(t, sql).(*Query)); got != deparse(want.Stmts[0].Stmt) {
			t.Errorf("%s\n got %s", sql, got)
		}
	}
}

func TestLocationsPointIntoTheClientsText(t *testing.T) {
	sql := "SELECT 'é'; SELECT a1 FROM s ASOF JOIN r ON a2 WITHIN (a3) WINDOW XSECTION (UNTIL a4) GROUP BY a5 FOR (a6) LIMIT a7"
	statements, err := Parse(sql)
	if err != nil {
		t.Fatal(err)
	}
	query, found := statements[1].(*Query), 0
	join := query.Join(query.Select.FromClause[0].GetJoinExpr())
	for _, root := range []*pg.Node{selectNode(query.Select), join.Within, query.Window(query.Select).Option("UNTIL").Value, query.For.Duration} {
		walk(root.ProtoReflect(), func(node any) {
			if ref, ok := node.(*pg.ColumnRef); ok && strings.HasPrefix(sql[ref.Location:], ref.Fields[0].GetString_().Sval) {
				found++
			}
		})
	}
	if found != 7 {
		t.Errorf("%d of 7 columns are where they say", found)
	}
}

func showOptions(options []Option) (text string) {
	for _, option := range options {
		text += " " + option.Name + "=" + option.Text
	}
	return text
}

func show(statement Statement) string {
	switch s := statement.(type) {
	case *Query:
		return showQuery(s)
	case *Insert:
		return "insert " + showQuery(s.Query)
	case *CreateStream:
		text := fmt.Sprint("stream ", s.Name.Relname, " ", s.OrReplace, s.IfNotExists, s.OfType != nil, showOptions(s.Options))
		for _, column := range s.Columns {
			text += fmt.Sprintf(" (%s %t %s)", column.Name, column.NotNull, column.DefaultText)
		}
		return text + " " + showQuery(s.Query)
	case *CreateView:
		return fmt.Sprint("view ", s.Materialized, s.ColumnNames, showOptions(s.Options), " ", s.Query.Text)
	case *Alter:
		return fmt.Sprint("alter ", s.IfExists, showOptions(s.Set), " ", s.Actions[0].Column.Name, " ", s.Actions[0].Column.DefaultText)
	case *Drop:
		return fmt.Sprint("drop ", len(s.Names), s.IfExists, s.Cascade)
	case *Comment:
		return "comment " + s.Name.Schemaname + " " + s.Comment
	case *Advance:
		return "advance " + s.Name.Relname + showValue(s.To)
	case *Declare:
		return fmt.Sprint("declare ", s.Name, " ", s.Hold, s.Scroll, s.Binary, " ", showQuery(s.Query))
	case *Fetch:
		return fmt.Sprint("fetch ", s.Stmt.HowMany, s.Stmt.Ismove, showValue(s.Timeout))
	case *Copy:
		return "copy " + showQuery(s.Query) + showOptions(s.Options)
	case *Prepare:
		return fmt.Sprint("prepare ", len(s.Types), " ", show(s.Statement))
	case *Explain:
		return fmt.Sprint("explain ", s.Analyze, " ", s.Format, " ", s.Kind, s.Name.GetRelname(), show(s.Statement))
	case *Show:
		return "show " + s.What
	case *ShowCreate:
		return fmt.Sprint("show ", s.Kind, " ", s.Name.Relname)
	case *Plain:
		return "plain " + deparse(s.Node)
	}
	return ""
}

var statementCases = []struct{ sql, want string }{
	{
		`CREATE STREAM IF NOT EXISTS "S" (a int DEFAULT f(1, 2) NOT NULL, b text DEFAULT 'x') WITH (event_time = A, slack = INTERVAL '1 s', n=-1)`,
		"stream S false true false event_time=a slack=INTERVAL '1 s' n=-1 (a true f(1, 2)) (b false 'x') -",
	},
	{"CREATE STREAM s OF reading", "stream s false false true -"},
	{"CREATE OR REPLACE STREAM s WITH (retention = '1 h') AS TABLE r SINCE NOW", "stream s true false false retention=1 h SELECT * FROM r | since now"},
	{"CREATE MATERIALIZED VIEW v (a) WITH (x) AS SELECT 1 SINCE NOW WITH DATA", "view true [a] x= SELECT 1 SINCE NOW"},
	{"create view v as (select 1)", "view false [] (select 1)"},
	{"ALTER STREAM IF EXISTS s SET (slack = 5), ADD COLUMN c int DEFAULT 1 + 1", "alter true slack=5 c 1 + 1"},
	{"DROP STREAM IF EXISTS a, public.b CASCADE", "drop 2 true true"},
	{"COMMENT ON STREAM public.s IS 'it''s'", "comment public it's"},
	{"ADVANCE STREAM s TO now() - '1 h'", "advance s now() - '1 h'"},
	{"DECLARE c NO SCROLL CURSOR WITH HOLD FOR TABLE s FOR '1 s'", "declare c true false false SELECT * FROM s | for '1 s'"},
	{"DECLARE c BINARY SCROLL CURSOR FOR SELECT 1", "declare c false true true SELECT 1"},
	{"FETCH 5 FROM c WITH (timeout = '1 s')", "fetch 5 false '1 s'"},
	{"MOVE c", "fetch 1 true"},
	{"COPY (TABLE s EMIT CHANGES) TO STDOUT csv header", "copy SELECT * FROM s | emit false format=csv header=true"},
	{"COPY s (a) FROM STDIN WITH (streaming, on_error 'ignore')", "copy - streaming= on_error=ignore"},
	{"INSERT INTO r SELECT k FROM s WINDOW TUMBLE (SIZE 1) RETURNING k", "insert SELECT k FROM s | k: TUMBLE SIZE 1"},
	{"INSERT INTO r DEFAULT VALUES", "insert -"},
	{"PREPARE p (int) AS TABLE s SINCE POSITION $1", "prepare 1 SELECT * FROM s | since position $1"},
	{"EXPLAIN ANALYZE (FORMAT DOT) STREAM s", "explain true dot STREAMs"},
	{"EXPLAIN (ANALYZE off, COSTS off) MATERIALIZED VIEW v", "explain false text MATERIALIZED VIEWv"},
	{"EXPLAIN (SELECT 1) EMIT CHANGES", "explain false text SELECT 1 | emit false"},
	{"SHOW Streams", "show streams"},
	{"SHOW CREATE MATERIALIZED VIEW v", "show MATERIALIZED VIEW v"},
	{"SHOW datestyle", "plain SHOW datestyle"},
	{"commit", "plain COMMIT"},
	{"CREATE PROCEDURE f() BEGIN ATOMIC SELECT 1; END", "plain CREATE PROCEDURE f() BEGIN ATOMIC SELECT 1; END"},
}

func TestStatements(t *testing.T) {
	for _, c := range statementCases {
		statement := parseOne(t, " ; "+c.sql+" ; -- done")
		if got := show(statement); got != c.want || statement.SQL() != c.sql {
			t.Errorf("%s\n got %s\nwant %s", statement.SQL(), got, c.want)
		}
	}
}

// errorCases have ^ where the error should point.
var errorCases = []struct{ sql, want string }{
	{"SELECT 'é'; SELECT 1 +^;", `42601 syntax error at or near ";"`},
	{"SELECT 'é' ^'è' FROM", `42601 syntax error at or near "'è'"`},
	{"SELECT (1^", "42601 syntax error at end of input"},
	{"SELECT ^'a", `42601 unterminated quoted string at or near "'a"`},
	{"SELECT 1; ^/* a", `42601 unterminated /* comment at or near "/* a"`},
	{"SELECT ^0x10", `42601 trailing junk after numeric literal at or near "0x10"`},
	{"SELECT 1 FROM s WINDOW TUMBLE (SIZE^)", `42601 syntax error at or near ")"`},
	{"SELECT 1 FROM s WINDOW TUMBLE (SIZE 1 ^minute)", `42601 syntax error at or near "minute"`},
	{"SELECT 1 FROM s WINDOW TUMBLE (^Width 1)", `42601 unrecognized window option "Width"`},
	{"SELECT 1 FROM s WINDOW TUMBLE (SIZE 1, ^SIZE 2)", "42601 window option SIZE specified more than once"},
	{"SELECT 1 FROM s WINDOW TUMBLE (SIZE 1) ^WHERE x", `42601 syntax error at or near "WHERE"`},
	{"SELECT 1 FROM s WINDOW TUMBLE (SIZE 1), ^SESSION (GAP 1)", "42P20 a SELECT can have only one streaming window"},
	{"SELECT 1 FROM ^window TUMBLE (SIZE 1)", `42601 syntax error at or near "window"`},
	{"SELECT 1 FROM s WINDOW HOP ^(SIZE 1)", `42601 syntax error at or near "("`},
	{"SELECT 1 FROM a ^RESAMPLE JOIN b ON p", "42601 RESAMPLE JOIN requires WITHIN"},
	{"SELECT 1 FROM a JOIN b ON p WITHIN 1 ^+ 1", `42601 syntax error at or near "+"`},
	{"SELECT 1 FROM s SINCE NOW ^SINCE BEGINNING", "42601 multiple SINCE clauses not allowed"},
	{"SELECT * FROM (SELECT * FROM s EMIT ^CHANGES) x", `42601 syntax error at or near "CHANGES"`},
	{"CREATE STREAM ^(a int)", `42601 syntax error at or near "("`},
	{"CREATE STREAM s (a int,^)", `42601 syntax error at or near ")"`},
	{"CREATE STREAM s (a int) WITH (x = 1, ^x = 2)", `22023 parameter "x" specified more than once`},
	{"SELECT 1 WINDOW WSORT () GROUP BY ^'a", `42601 unterminated quoted string at or near "'a"`},
	{"CREATE SINK k FROM s INTO kafka WITH (topic = 't') ^AS SELECT 1", "42601 syntax error"},
	{"CREATE SINK k FROM s INTO kafka SINCE NOW WITH (topic = 't') ^SINCE NOW", "42601 syntax error"},
	{"CREATE SINK k FROM s INTO kafka WITH (topic = ^NULL)", `22023 option "topic" cannot be null`},
	{"ALTER SINK k RESET (topic ^= 't')", `42601 RESET must not include values for parameters`},
	{"DECLARE c CURSOR^", "42601 syntax error at end of input"},
	{"FETCH c WITH (^wait = 1)", `42601 unrecognized FETCH option "wait"`},
	{"EXPLAIN ^EXPLAIN SELECT 1", `42601 syntax error at or near "EXPLAIN"`},
	{"SELECT '\x00'", `22021 invalid byte sequence for encoding "UTF8": 0x00`},
	{"SELECT '\xff'", `22021 invalid byte sequence for encoding "UTF8": 0xff`},
}

func TestErrors(t *testing.T) {
	for _, c := range errorCases {
		_, err := Parse(strings.Replace(c.sql, "^", "", 1))
		if err == nil {
			t.Errorf("%s: no error", c.sql)
			continue
		}
		got := sqlerr.From(err)
		if string(got.Code)+" "+got.Message != c.want || got.Offset != strings.Index(c.sql, "^")+1 {
			t.Errorf("%s: got %s %s at %d", c.sql, got.Code, got.Message, got.Offset)
		}
	}
}

func TestParseExpression(t *testing.T) {
	if node, err := ParseExpression("a + 1 -- one"); err != nil || showValue(node) != " a + 1" {
		t.Errorf("got %s, %v", showValue(node), err)
	}
	for _, text := range []string{"", "1, 2", "1; 2", "1 AS int), CAST(2", "1 FROM t", "(1"} {
		if _, err := ParseExpression(text); !sqlerr.Is(err, sqlerr.SyntaxError) {
			t.Errorf("ParseExpression(%q): %v", text, err)
		}
	}
}

func TestQuoting(t *testing.T) {
	for name, want := range map[string]string{
		"a_1": "a_1", "stream": "stream", "order": `"order"`, "time": `"time"`, "aBc": `"aBc"`, "1a": `"1a"`, `a"b`: `"a""b"`, "": `""`,
	} {
		if got := QuoteIdentifier(name); got != want {
			t.Errorf("QuoteIdentifier(%q) = %s", name, got)
		}
	}
	for text, want := range map[string]string{"it's": "'it''s'", `a\b`: `E'a\\b'`} {
		if got := QuoteLiteral(text); got != want {
			t.Errorf("QuoteLiteral(%q) = %s", text, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, cases := range [][]struct{ sql, want string }{queryCases, statementCases, errorCases} {
		for _, c := range cases {
			f.Add(c.sql)
		}
	}
	f.Add("INSERT INTO s (a) VALUES (-1.5, 'x', $1, NULL)")
	f.Fuzz(func(t *testing.T, sql string) {
		statements, err := Parse(sql)
		if err != nil {
			if e := sqlerr.From(err); e.Code == sqlerr.InternalError || e.Offset > len(sql)+1 {
				t.Fatalf("%s %v at %d", e.Code, e, e.Offset)
			}
		}
		for _, statement := range statements {
			if again := parseOne(t, statement.SQL()); again.SQL() != statement.SQL() {
				t.Fatalf("%q reads back as %q", statement.SQL(), again.SQL())
			}
			if insert, ok := statement.(*LiteralInsert); ok {
				if _, err := insert.Full(); err != nil {
					t.Fatalf("only the fast path takes %q: %v", insert.Text, err)
				}
			}
		}
	})
}
