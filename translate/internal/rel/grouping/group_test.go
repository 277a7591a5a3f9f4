package grouping_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/fixture"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/grouping"
	"aurora-sql/translate/internal/scalar"
)

func TestOnlyAWindowMakesGroupsOfAStreamFinal(t *testing.T) {
	for _, windowed := range []bool{false, true} {
		f := fixture.New(t, fixture.Continuous)
		s := f.Scan("s")
		var w *rel.Window
		if windowed {
			w = f.Columns.NewWindow(s.Time)
			w.Spec = &graph.Session{Gap: 1}
		}
		out := f.Grouping.Group(s, []*expr.Expr{f.Expr("k")}, []*rel.Call{f.Columns.NewCount(nil)}, w)
		if out.Retracts() == windowed || (f.Build.Findings.HistoryNotice == nil) != windowed {
			t.Errorf("windowed is %v, and Retracts is %v", windowed, out.Retracts())
		}
		if windowed && !slices.Equal(out.Times(), []int{w.End}) {
			t.Errorf("only the end of a session has a watermark, not %v", out.Times())
		}
	}
}

func TestGroupingByLabelsSkipsTheLabelBox(t *testing.T) {
	f := fixture.New(t, fixture.Continuous)
	f.Want("boxes", fixture.Boxes(f.Select("SELECT sum(v) FROM tumble(s, ts, '1 minute') WHERE v > 0 GROUP BY window_start")), "Scan Filter TimeWindow")
}

func TestEachGroupingSetHasItsMaskAndItsNulls(t *testing.T) {
	f := fixture.New(t, fixture.Once)
	s, keys := f.Scan("s"), []*expr.Expr{f.Expr("k"), f.Expr("v")}
	indicator := grouping.Indicator{ID: f.Columns.New("grouping", types.Int4.Type()), Args: lists.Map(keys, scalar.Synthetic)}
	out := f.Grouping.GroupBySets(s, grouping.Sets{Keys: keys, Sets: [][]int{{0, 1}, {0}, {}}}, nil, []grouping.Indicator{indicator}, nil)
	got := lists.Map(out.Box().Inputs, func(in graph.Port) string {
		exprs := in.Box.Spec.(*graph.Map).Exprs
		return fmt.Sprint(exprs[out.Position(indicator.ID)].Value.Int, exprs[out.At(keys[1])].Value.Null)
	})
	f.Want("mask, and whether v is NULL", strings.Join(got, "; "), "0 false; 1 true; 3 true")
}
