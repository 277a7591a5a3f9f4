package ordering_test

import (
	"testing"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/fixture"
	"aurora-sql/translate/internal/rel/ordering"
	"aurora-sql/translate/internal/scalar"
)

func TestSortAndLimit(t *testing.T) {
	for _, c := range []struct {
		name      string
		mode      fixture.Mode
		by        string
		neverEnds bool
		want      string
	}{
		{"history", fixture.Once, "v", false, "Scan Sort Limit"},
		{"a stream by time", fixture.Continuous, "ts", false, "Scan Sort Limit"},
		{"a stream by value", fixture.Changes, "v", false, "Scan Over Filter"},
		{"a materialized view", fixture.Changes, "ts", true, "Scan Over Filter Sort"},
	} {
		f := fixture.New(t, c.mode)
		f.Ordering.SetNeverEnds(c.neverEnds)
		f.Want(c.name, fixture.Boxes(f.Ordering.SortAndLimit(f.Scan("s"), scalar.Order{{Value: f.Expr(c.by)}}, ordering.Limit{Count: 3}, 0)), c.want)
	}
}

func TestACallThatNeedsTheOrderOfArrivalGoesFirst(t *testing.T) {
	f := fixture.New(t, fixture.Changes)
	s := f.Scan("s")
	call := func(name, by string) *ordering.OverCall {
		return &ordering.OverCall{Call: f.Columns.NewCall(name, types.Int8.Type()), Window: ordering.Window{Order: scalar.Order{{Value: f.Expr(by)}}}}
	}
	out := f.Ordering.Over(s, []*ordering.OverCall{call("rank", "v"), call("row_number", "ts"), call("dense_rank", "v")})
	first, last := out.Box().Inputs[0].Box.Spec.(*graph.Over), out.Box().Spec.(*graph.Over)
	if first.Calls[0].Name != "row_number" || first.Pace != graph.ByOrder || len(last.Calls) != 2 || last.Pace != graph.AtEnd {
		t.Errorf("got %+v, then %+v", first, last)
	}
}

func TestDistinctOnMustLeadTheOrder(t *testing.T) {
	f := fixture.New(t, fixture.Once)
	out := f.Ordering.DistinctOn(f.Scan("s"), []*expr.Expr{f.Expr("k")}, scalar.Order{{Value: f.Expr("v")}, {Value: f.Expr("k")}}, 0)
	f.Want("ORDER BY v, k", fixture.Boxes(out), "SELECT DISTINCT ON expressions must match initial ORDER BY expressions")
}
