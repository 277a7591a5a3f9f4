package sqlfront

import (
	"slices"
	"strings"
	"testing"
)

func TestLiteralInsert(t *testing.T) {
	sql := `BEGIN; insert into Public."S" (Time, "a""b") values ('it''s', -1), (+2.5e3, $2), (NULL, True); COMMIT`
	statements, err := Parse(sql)
	if err != nil || len(statements) != 3 {
		t.Fatal(statements, err)
	}
	insert := statements[1].(*LiteralInsert)
	at := func(text string) int32 { return int32(strings.Index(sql, text)) }
	want := []Literal{
		{"it's", at("'it"), StringLiteral}, {"-1", at("-1"), IntegerLiteral}, {"2.5e3", at("+2"), DecimalLiteral},
		{"2", at("$2"), ParameterLiteral}, {"", at("NULL"), NullLiteral}, {"true", at("True"), BooleanLiteral},
	}
	if !slices.Equal(insert.Values, want) || insert.Width != 2 || !slices.Equal(insert.Columns, []string{"time", `a"b`}) {
		t.Errorf("got %+v", insert)
	}
	full, err := insert.Full()
	if err != nil || full.Source != insert.Source || full.Stmt.Relation.String() != insert.Name.String() {
		t.Errorf("Full() = %v, %v; want the relation %v", full, err, insert.Name)
	}
}

func TestOtherInsertsTakeTheFullParser(t *testing.T) {
	for _, rest := range []string{
		"s VALUES (1), (1, 2)", "s VALUES (1 + 1)", "s VALUES ('a'::text)", "s VALUES (E'a')", "s VALUES ('a'\n'b')",
		"s VALUES (DEFAULT)", "s VALUES (1) RETURNING *", "s VALUES (1) LIMIT 0", "a.b.c VALUES (1)", "s (a[1]) VALUES (1)",
		"s VALUES (- 1)", strings.Repeat("s", 64) + " VALUES (1)",
	} {
		if _, ok := parseOne(t, "INSERT INTO "+rest).(*Insert); !ok {
			t.Errorf("%q took the fast path", rest)
		}
	}
	for _, rest := range []string{"s (order) VALUES (1)", "s VALUES ()", "s VALUES (1),", "s VALUES (1a)", `"" VALUES (1)`, "s VALUES ('a)"} {
		if _, err := Parse("INSERT INTO " + rest); err == nil {
			t.Errorf("%q was accepted", rest)
		}
	}
}

func BenchmarkLiteralInsert(b *testing.B) {
	const rows = 1000
	sql := "INSERT INTO s VALUES " + strings.Repeat(",('sensor', '2024-01-01 00:00:00', 21.5, 7)", rows)[1:]
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Parse(sql); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.N*rows)/b.Elapsed().Seconds(), "rows/s")
}
