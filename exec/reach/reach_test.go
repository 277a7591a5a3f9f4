package reach_test

import (
	"testing"

	"aurora-sql/catalog"
	"aurora-sql/exec/internal/exectest"
	"aurora-sql/exec/reach"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/types"
)

func TestBefore(t *testing.T) {
	columns := make([]catalog.Column, 3)
	live := func() *graph.Box { return exectest.Live(&catalog.Relation{Kind: catalog.Stream, Columns: columns}) }
	random := expr.NewCall("<", types.Bool.Type(), expr.NewCall("random", types.Float8.Type()), expr.NewCall("pi", types.Float8.Type()))
	limit := live()
	limit = &graph.Box{Spec: &graph.Limit{Count: 1}, Inputs: []graph.Port{{Box: limit}}, Schema: limit.Schema}
	for name, test := range map[string]struct {
		result            *graph.Box
		bounded, stateful bool
	}{
		"a filter":                 {exectest.Where(live(), exectest.KeyIs(1)), true, false},
		"a random filter":          {exectest.Where(live(), random), true, false},
		"a window":                 {exectest.Count(live(), 10, 0), true, true},
		"a window of random rows":  {exectest.Count(exectest.Where(live(), random), 10, 0), false, false},
		"a window of limited rows": {exectest.Count(limit, 10, 0), false, false},
		"a window of history":      {exectest.Count(exectest.History(&catalog.Relation{Kind: catalog.Stream, Columns: columns}), 10, 0), true, false},
	} {
		g := exectest.Query(test.result).Graph
		if h := reach.Before(g, g.Output()); h.Bounded != test.bounded || h.Bounded && (h.Stateful != test.stateful || h.Stateful && h.Span < 10) {
			t.Errorf("%s has the horizon %+v", name, h)
		}
	}
}
