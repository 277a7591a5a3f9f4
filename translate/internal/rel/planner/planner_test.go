package planner_test

import (
	"testing"

	"aurora-sql/translate/internal/fixture"
)

func TestTheBuilderReachesThePlannerOfSubqueries(t *testing.T) {
	f := fixture.New(t, fixture.Once)
	s := f.Scan("s")
	exists := f.Subqueries.Exists(f.Scan("t"), 0)
	if out := f.Build.Filter(s, exists); !out.CanCompute(exists) || f.Report.Failed() {
		t.Errorf("got %s, %v", fixture.Boxes(out), f.Report.Err())
	}
}
