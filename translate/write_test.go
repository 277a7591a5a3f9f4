package translate

import (
	"strings"
	"testing"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/fixture"
)

func parseOne(t *testing.T, sql string) sqlfront.Statement {
	t.Helper()
	statements, err := sqlfront.Parse(sql)
	if err != nil {
		t.Fatal(err)
	}
	return statements[0]
}

func TestAnUpdateNeedsSelectOnlyIfItReadsItsTarget(t *testing.T) {
	for set, want := range map[string]bool{
		"name = 'a'": false, "name = now()::text": false, "name = (SELECT max(v)::text FROM history.s)": false,
		"name = name || 'a'": true, "name = 'a' WHERE k = 1": true, "name = 'a' RETURNING k": true,
	} {
		w, err := Update(parseOne(t, "UPDATE t SET "+set).(*sqlfront.Plain).Node.GetUpdateStmt(), testEnv())
		if err != nil || (w.Needs&access.Select != 0) != want {
			t.Errorf("SET %s: needs %v, %v", set, w.Needs, err)
		}
	}
}

func TestTheShortcutsAssignOnlyWhatTheGeneralPathDoes(t *testing.T) {
	kinds := []types.Kind{
		types.Bool, types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric, types.OID,
		types.Text, types.Varchar, types.Date, types.Timestamptz, types.Interval, types.UUID, types.JSONB,
	}
	for _, to := range kinds {
		for _, from := range kinds {
			if assignsByCopy(from.Type(), to.Type()) && !isAssignable(from.Type(), to.Type()) {
				t.Errorf("a parameter of type %s is copied to %s", from, to)
			}
		}
		for _, literal := range []types.Kind{types.Unknown, types.Bool, types.Numeric} {
			if assignsByParsing(literal, to) && !isAssignable(literal.Type(), to.Type()) {
				t.Errorf("a literal of type %s is parsed as %s", literal, to)
			}
		}
	}
}

func TestLiteralRows(t *testing.T) {
	for rest, want := range map[string]string{ // "" means that it is left to the general path
		"VALUES (1, 'a'), ('2', NULL)": "1 a 2 NULL",
		"(name, k) VALUES ('a', $1)":   "7 a",
		"VALUES (1)":                   "1 default",
		"VALUES (1.5, 'a')":            "", "VALUES (1, 2)": "", "VALUES (1, 'a', 2)": "",
		"(k, name) VALUES (1)": "", "(k, k) VALUES (1, 1)": "", "(nosuch) VALUES (1)": "",
	} {
		insert := parseOne(t, "INSERT INTO t "+rest).(*sqlfront.LiteralInsert)
		rows := LiteralRows(insert, fixture.Catalog().Lookup(catalog.PublicSchema, "t"), []train.Value{train.Int(types.Int2, 7)}, nil, func(to *train.Vector, _ catalog.Column, _ int) bool {
			to.AppendValue(train.Text("default"))
			return true
		})
		var got []string
		for row := 0; rows != nil && row < rows.Len; row++ {
			got = append(got, lists.Map(rows.Columns, func(column *train.Vector) string { return fixture.FormatValue(column.Value(row)) })...)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q", rest, got)
		}
	}
}
