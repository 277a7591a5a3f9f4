package rel_test

import (
	"fmt"
	"slices"
	"testing"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/fixture"
	"aurora-sql/translate/internal/rel"
)

func TestOnlyAnUnchangedTimeColumnKeepsItsWatermark(t *testing.T) {
	f := fixture.New(t, fixture.Continuous)
	s := f.Scan("s")
	exprs := []*expr.Expr{f.Expr("ts + '1 hour'"), f.Expr("_time"), f.Expr("ts")}
	ids := lists.Map(exprs, func(e *expr.Expr) int { return f.Columns.NewFor("", e) })
	if out := f.Build.Map(s, ids, exprs); !slices.Equal(out.Times(), ids[1:]) || out.Time != ids[2] {
		t.Errorf("of %v the times are %v, and the default is %d", ids, out.Times(), out.Time)
	}
}

func TestComputeSharesAColumnBetweenEqualExpressionsUnlessTheyAreVolatile(t *testing.T) {
	f := fixture.New(t, fixture.Once)
	s := f.Scan("s")
	exprs := lists.Map([]string{"v", "v + 1", "v + 1", "random()", "random()"}, f.Expr)
	f.Want("positions", fmt.Sprint(lists.Map(exprs, f.Build.Compute(s, exprs).At)), "[2 4 4 5 6]")
}

func TestAComparisonWithThePresentGetsAClockAfterTheOtherConditions(t *testing.T) {
	for mode, want := range map[fixture.Mode]string{fixture.Changes: "Scan Filter Clock Filter", fixture.Continuous: "Scan Filter"} {
		f := fixture.New(t, mode)
		out := f.Build.Filter(f.Scan("s"), f.Conditions("ts > now() AND v > 0")...)
		if f.Want("boxes", fixture.Boxes(out), want); out.Retracts() != (mode == fixture.Changes) {
			t.Errorf("%s: Retracts is %v", want, out.Retracts())
		}
	}
}

func TestAUnionLosesItsTimeOnlyToAnEndlessInputWithoutOne(t *testing.T) {
	for mode, want := range map[fixture.Mode]bool{fixture.Once: true, fixture.Changes: false} {
		f := fixture.New(t, mode)
		inputs, id := []rel.Relation{f.Scan("s"), f.Scan("t")}, f.Columns.New("ts", types.Timestamptz.Type())
		if out := f.Build.Union([]int{id}, inputs, [][]*expr.Expr{{f.Expr("ts")}, {f.Expr("NULL::timestamptz")}}); out.IsTime(id) != want {
			t.Errorf("mode %d: IsTime is %v", mode, !want)
		}
	}
}

func TestOnlyARangeOfAStreamsTimeAsksAboutThePast(t *testing.T) {
	for condition, want := range map[string]bool{"ts::date = '2025-01-01'": true, "ts < _time": false, "v > 0": false} {
		f := fixture.New(t, fixture.Once)
		if f.Build.NoteTimeRange(f.Scan("s"), f.Conditions(condition)); (f.Build.Findings.HistoryNotice != nil) != want {
			t.Errorf("%s: got %v", condition, !want)
		}
	}
}

func TestALoopRunsWhatDoesNotDependOnItOnce(t *testing.T) {
	f := fixture.New(t, fixture.Once)
	out := f.Select("WITH RECURSIVE q(n) AS (SELECT 1 UNION SELECT k FROM q JOIN t ON k = n + 1) TABLE q")
	if step := fixture.Find[*graph.Loop](t, out).Step; slices.ContainsFunc(step.Boxes, graph.Is[*graph.Scan]) {
		t.Error("the step scans the table")
	}
}

func TestOnlyNetChangesOfAJoinCrossABarrier(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT FROM t JOIN t AS u USING (k)": "Scan Scan Join Net",
		"TABLE t UNION ALL TABLE t":           "Scan Scan Union",
	} {
		f := fixture.New(t, fixture.Changes)
		out := f.Build.BehindBarrier(7, func() rel.Relation { return f.Select(sql) })
		if f.Want(sql, fixture.Boxes(out), want); out.Box().Barrier != 7 || f.Build.Barrier() != 0 {
			t.Errorf("%s: the barrier is %d inside and %d after", sql, out.Box().Barrier, f.Build.Barrier())
		}
	}
}
