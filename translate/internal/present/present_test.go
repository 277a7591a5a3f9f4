package present_test

import (
	"slices"
	"testing"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/temporal"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/fixture"
	"aurora-sql/translate/internal/present"
)

func TestWhatCanBeKeptCurrent(t *testing.T) {
	for sql, want := range map[string]string{
		"ts > now() - interval '1 hour'": "follows", "now() - ts": "needs a comparison", "ts > _time": "",
	} {
		f, got := fixture.New(t, fixture.Changes), ""
		f.Scan("s")
		e := f.Expr(sql)
		if f.Clock.FollowsClock(e) {
			got += "follows"
		}
		if f.Clock.NeedsComparison(e) {
			got += "needs a comparison"
		}
		f.Want(sql, got, want)
		if f.Clock.SetEmitsChanges(false); f.Clock.FollowsClock(e) || f.Clock.NeedsComparison(e) {
			t.Errorf("%s: now() advances in a result that is not kept current", sql)
		}
	}
}

func TestAFrozenReadingIsRefusedWhereItIsWritten(t *testing.T) {
	var report diag.Reporter
	clock := present.NewTracker(&report, nil)
	clock.SetEmitsChanges(true)
	if clock.CheckNotFrozen(clock.NoteCall(temporal.Now(), present.Place{Location: 12})); !report.Failed() || sqlerr.From(report.Err()).Offset != 13 {
		t.Errorf("got %v", report.Err())
	}
}

func TestASurveyRecordsTheWayToEachReading(t *testing.T) {
	var report diag.Reporter
	var survey present.Survey
	clock, view := present.NewTracker(&report, &survey), present.Mention{Of: &catalog.Relation{Name: "v"}}
	clock.SetEmitsChanges(true)
	clock.Enter(view)
	clock.NoteCall(temporal.Now(), present.Place{Location: 1})
	clock.Leave()
	clock.CheckNotFrozen(clock.NoteCall(temporal.Now(), present.Place{Location: 2}))
	if r := survey.Readings; len(r) != 2 || !slices.Equal(r[0].Via, []present.Mention{view}) || len(r[1].Via) != 0 || report.Failed() {
		t.Errorf("got %v, %v", r, report.Err())
	}
}
