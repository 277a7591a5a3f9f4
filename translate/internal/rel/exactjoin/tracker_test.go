package exactjoin_test

import (
	"fmt"
	"testing"

	"aurora-sql/graph"
	"aurora-sql/translate/internal/fixture"
	"aurora-sql/translate/internal/rel"
)

func joined(t *testing.T) (*fixture.Translation, rel.Relation) {
	f := fixture.New(t, fixture.Changes)
	return f, f.Joins.Join(graph.InnerJoin, f.Scan("s"), f.Scan("t"), f.Conditions("s.k = t.k")...)
}

func TestAJoinedStreamRemembersItsTime(t *testing.T) {
	f, rows := joined(t)
	if rows.Time != graph.None || f.Exact.DefaultTime(rows) != f.Expr("ts").Index {
		t.Errorf("the time is %d, and was %d", rows.Time, f.Exact.DefaultTime(rows))
	}
	f.Want("NeedTime", fmt.Sprint(f.Exact.NeedTime(rows, "this", 0)), "this after an exact join to a table is not supported")
}

func TestAnOperatorGoesBeforeTheJoinsIfItReadsOnlyTheStream(t *testing.T) {
	f, rows := joined(t)
	stream := f.Exact.Unjoin(rows)
	if !stream.IsAppendOnly() || !f.Exact.Admits(stream, f.Expr("v > 0")) || f.Exact.Admits(stream, f.Expr("name = 'a'")) {
		t.Error("the stream is to be final, and to admit only its own columns")
	}
	out := f.Exact.Rejoin(stream, f.Build.Filter(stream.Relation, f.Expr("v > 0")))
	if !out.HasAll(rows.IDs) || fixture.Boxes(out) != "Scan Scan Filter Join" {
		t.Errorf("got %s", fixture.Boxes(out))
	}
}
