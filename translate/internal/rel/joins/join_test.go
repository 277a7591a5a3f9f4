package joins_test

import (
	"fmt"
	"testing"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/translate/internal/fixture"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/joins"
)

func TestWhetherAJoinIsFinal(t *testing.T) {
	const within = " AND r.ts BETWEEN s.ts AND s.ts + '1 minute'"
	for _, c := range []struct {
		mode      fixture.Mode
		kind      graph.JoinType
		right, on string
		want      string
	}{
		{fixture.Continuous, graph.InnerJoin, "r", "s.k = r.k", "final"},
		{fixture.Continuous, graph.LeftJoin, "r", "s.k = r.k" + within, "final, timed"},
		{fixture.Continuous, graph.LeftJoin, "r", "s.k = r.k", "retracts, historical"},
		{fixture.Continuous, graph.LeftJoin, "t", "s.k = t.k", "final, timed, lookup"},
		{fixture.Continuous, graph.RightJoin, "t", "s.k = t.k", "retracts, historical"},
		{fixture.Changes, graph.LeftJoin, "t", "s.k = t.k", "retracts"},
	} {
		f, got := fixture.New(t, c.mode), "final"
		out := f.Joins.JoinOrLookUp(c.kind, f.Scan("s"), f.Scan(c.right), f.Conditions(c.on))
		if out.Retracts() {
			got = "retracts"
		}
		if out.Time != graph.None {
			got += ", timed"
		}
		if fixture.Find[*graph.Join](t, out).Lookup {
			got += ", lookup"
		}
		if f.Build.Findings.HistoryNotice != nil {
			got += ", historical"
		}
		f.Want(fmt.Sprint(c.kind, " ", c.on), got, c.want)
	}
}

func TestCloseAvoidsACrossProduct(t *testing.T) {
	f := fixture.New(t, fixture.Once)
	out := f.Joins.Close(joins.Set{Inputs: []rel.Relation{f.Scan("s"), f.Scan("r"), f.Scan("t")}, Conditions: f.Conditions("r.k = t.k AND t.k = s.v + 1")})
	for _, box := range lists.Filter(graph.New(out.Box()).Boxes, graph.Is[*graph.Join]) {
		if join := box.Spec.(*graph.Join); len(join.Keys) != 1 || join.Other != nil {
			t.Errorf("a join has the keys %v and the condition %v", join.Keys, join.Other)
		}
	}
}

func TestAsOfLeavesNoOneSidedConditionToTheBox(t *testing.T) {
	f := fixture.New(t, fixture.Continuous)
	out := f.Joins.AsOf(graph.LeftJoin, f.Scan("s"), f.Scan("r"), f.Conditions("r.ts <= s.ts AND v > 0 AND w > 0"), nil, 0)
	if join := fixture.Find[*graph.AsOfJoin](t, out); join.Other != nil || len(join.Keys) != 1 || join.Bound.High != 0 {
		t.Errorf("got %+v", join.Match)
	}
}
