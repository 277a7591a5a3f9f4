package scope

import (
	"strings"
	"testing"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/diag"
)

// item has columns with consecutive ids.
func item(name string, first int, columns ...string) Item {
	it := Item{Name: name, Schema: "public"}
	for i, column := range columns {
		it.Fields = append(it.Fields, Field{Name: column, Value: expr.NewColumn(first+i, types.Int4.Type()), Hidden: column == "_time"})
	}
	return it
}

func TestColumn(t *testing.T) {
	outer := Of(item("o", 0, "k", "x").Names())
	s := outer.With(Merge(item("a", 10, "k", "y", "_time").Names(), item("b", 20, "k").Names(), &diag.Reporter{}))
	for name, want := range map[string]any{
		"y": 11, "x": 1, "_time": 12, "b.k": 20, "o.k": 0, "aurora.public.a.k": 10,
		"k": sqlerr.AmbiguousColumn, "z": sqlerr.UndefinedColumn, "a.x": sqlerr.UndefinedColumn,
		"c.k": sqlerr.UndefinedTable, "history.a.k": sqlerr.UndefinedTable, "a": sqlerr.UndefinedColumn,
	} {
		var got any
		if field, err := s.Column(strings.Split(name, ".")); err != nil {
			got = sqlerr.From(err).Code
		} else {
			got = field.Value.Index
		}
		if got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestAColumnHidesARowOfTheSameName(t *testing.T) {
	s := Of(item("o", 0, "a").Names()).With(Names{Items: []Item{item("a", 1, "k"), item("b", 2, "k")}})
	if _, ok := s.WholeRow("a"); ok {
		t.Error("a means the row")
	}
	if _, ok := s.WholeRow("b"); !ok {
		t.Error("b does not mean the row")
	}
}

func TestAnAliasSkipsHiddenColumns(t *testing.T) {
	original := item("a", 0, "k", "_time", "v")
	renamed, err := original.As(&Alias{Name: "b", Columns: []string{"x", "y"}})
	if err != nil || renamed.Fields[2].Name != "y" || renamed.Fields[1].Name != "_time" || original.Fields[0].Name != "k" {
		t.Errorf("got %v, %v", renamed, err)
	}
	if _, err := original.As(&Alias{Name: "b", Columns: []string{"x", "y", "z"}}); !sqlerr.Is(err, sqlerr.InvalidColumnReference) {
		t.Errorf("too many names gave %v", err)
	}
}

func TestMergeRefusesTwoItemsOfOneName(t *testing.T) {
	var report diag.Reporter
	if Merge(item("a", 0, "k").Names(), item("a", 1, "k").Names(), &report); !sqlerr.Is(report.Err(), sqlerr.DuplicateAlias) {
		t.Errorf("got %v", report.Err())
	}
}
