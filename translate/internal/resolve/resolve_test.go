package resolve_test

import (
	"fmt"
	"strings"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/fixture"
	"aurora-sql/translate/internal/present"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/scope"
)

func TestRelation(t *testing.T) {
	names := fixture.Namespace()
	for written, want := range map[string]sqlerr.Code{
		".s": "", "history.s": "", "history.t": sqlerr.UndefinedTable, "other.s": sqlerr.UndefinedTable, ".above": sqlerr.WrongObjectType,
	} {
		name := &pg.RangeVar{}
		name.Schemaname, name.Relname, _ = strings.Cut(written, ".")
		if _, err := names.Relation(name, names.Qualify(name)); (err != nil || want != "") && !sqlerr.Is(err, want) {
			t.Errorf("%s: got %v", written, err)
		}
	}
}

func TestAStoredTextSeesOnlyWhatItSawWhenItWasWritten(t *testing.T) {
	names, scale := fixture.Namespace(), []*pg.Node{pg.MakeStrNode("scale")}
	stored := names.Stored(names.Catalog.Lookup(catalog.PublicSchema, "before").Query, nil)
	if len(names.Statement(nil).Routines(scale, catalog.Function)) != 1 || len(stored.Routines(scale, catalog.Function)) != 0 {
		t.Error("a function is to be seen by a statement, and not by a view that never used it")
	}
	fields := stored.UseColumns(names.Catalog.Lookup(catalog.PublicSchema, "t"), scope.Fields{{Name: "k"}, {Name: "name"}, {Name: "_time", Hidden: true}})
	if len(fields) != 2 || fields[0].Name != "k" || fields[1].Name != "_time" {
		t.Errorf("got %v", fields)
	}
}

func TestOnlyTheOutermostTextHasItsUsesRecorded(t *testing.T) {
	f := fixture.New(t, fixture.Once)
	f.Select("SELECT scale(v) FROM positive")
	f.Want("uses", fmt.Sprint(f.Library.Bindings().Uses, f.Library.Bindings().Seen), "[4 8] map[4:[{1 k false} {2 v true}]]")
}

func TestAnErrorInAStoredTextNamesItAndHasNoPosition(t *testing.T) {
	f := fixture.New(t, fixture.Once)
	f.Library.InBlock(fixture.Catalog().Lookup(catalog.PublicSchema, "above"), present.Place{}, func(resolve.Text, *sqlfront.CreateBlock) { f.Report.Refuse(true, "this", 5) })
	if err := sqlerr.From(f.Report.Err()); err.Offset != 0 || err.Where != "superbox above" || !f.Clock.InStatement() {
		t.Errorf("got %+v", *err)
	}
}
