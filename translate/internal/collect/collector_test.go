package collect_test

import (
	"fmt"
	"testing"

	"aurora-sql/graph"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/collect"
	"aurora-sql/translate/internal/fixture"
	"aurora-sql/translate/internal/scope"
)

// collected reads a select list over stream s.
func collected(t *testing.T, list string) (*fixture.Translation, collect.Calls) {
	f, stmt := fixture.New(t, fixture.Once), fixture.Query(t, "SELECT "+list).Select
	k := collect.New(f.Report, f.Typer, f.Columns, f.Routines, collect.Input{Rows: f.Scan("s"), Scope: f.Binder().Scope()})
	b := f.Binder().CollectingIn(k).In("the select list", bind.AllowAggregates|bind.AllowWindowFunctions|bind.AllowSetFunctions)
	k.DefineWindows(b, stmt.WindowClause)
	b.SelectList(stmt.TargetList, scope.Names{})
	return f, k.Calls
}

func TestEqualCallsShareAColumn(t *testing.T) {
	for list, want := range map[string]string{ // aggregates, window functions, set-returning functions
		"sum(v), sum(v) + 1, sum(DISTINCT v)":                              "2 0 0",
		"sum(random()), sum(random())":                                     "2 0 0",
		"rank() OVER w, rank() OVER (ORDER BY v) WINDOW w AS (ORDER BY v)": "0 1 0",
		"sum(sum(v)) OVER (), lag(v, NULL) OVER ()":                        "1 1 0",
		"generate_series(1, v), generate_series(1, generate_series(1, v))": "0 0 2",
		"rank(1) WITHIN GROUP (ORDER BY v)":                                "1 0 0",

		"sum(max(v))":                     "aggregate function calls cannot be nested",
		"mode()":                          "function mode() does not exist",
		"count()":                         "count(*) must be used to call a parameterless aggregate function",
		"rank() OVER w":                   `window "w" does not exist`,
		"sum(v) OVER (RANGE 1 PRECEDING)": "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column",
		"sum(v) OVER (ROWS -1 PRECEDING)": "frame offset must not be negative",
	} {
		f, calls := collected(t, list)
		f.Want(list, fmt.Sprint(len(calls.Aggregates), len(calls.Overs), len(calls.Sets)), want)
	}
}

func TestAFrameOverTimeHasAnInterval(t *testing.T) {
	_, calls := collected(t, "sum(v) OVER (ORDER BY ts RANGE BETWEEN '1 second' PRECEDING AND UNBOUNDED FOLLOWING)")
	if frame := calls.Overs[0].Frame; frame.Start.Kind != graph.Preceding || frame.Start.Offset.Interval.Micros != datetime.Second || frame.End.Kind != graph.UnboundedFollowing {
		t.Errorf("got %+v", frame)
	}
}
