package windowclause_test

import (
	"fmt"
	"testing"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/translate/internal/collect"
	"aurora-sql/translate/internal/fixture"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/windowclause"
)

// read reads a window over stream s. It gives nil if the options are wrong.
func read(t *testing.T, window string) (*fixture.Translation, *rel.Window) {
	f, query := fixture.New(t, fixture.Continuous), fixture.Query(t, "SELECT 1 FROM s WINDOW "+window)
	s, clause := f.Scan("s"), query.Window(query.Select)
	if !f.Report.Check(windowclause.CheckOptions(clause), 0) {
		return f, nil
	}
	until := collect.New(f.Report, f.Typer, f.Columns, f.Routines, collect.Input{Rows: s, Scope: f.Binder().Scope(), IsGrouped: true})
	return f, windowclause.NewReader(f.Report, f.Typer, f.Columns, f.Binder(), s.Time).Clause(clause, s, until)
}

func TestWrongWindows(t *testing.T) {
	for window, want := range map[string]string{
		"TUMBLE (SIZE '1s', GAP '1s')":         "option GAP does not apply to WINDOW TUMBLE",
		"SLIDE (SIZE '1s')":                    "WINDOW SLIDE needs the option ADVANCE",
		"SLIDE (SIZE 2 ROWS, ADVANCE '1s')":    "SIZE and ADVANCE must both be in ROWS, or both be lengths of time",
		"TUMBLE (SIZE '1 month 1 day')":        "SIZE cannot mix months with shorter units",
		"SLIDE (SIZE '1 day', ADVANCE '1 us')": "each row would give rise to 86400000000 windows, and the limit is 100000000",
		"XSECTION (EARLY)":                     "WINDOW XSECTION needs the option UNTIL or TIMEOUT",
	} {
		f, _ := read(t, window)
		f.Want(window, "no error", want)
	}
}

func TestOnlyWindowsOfOneLengthHaveBoundsThatTellEachOther(t *testing.T) {
	f, w := read(t, "SLIDE (SIZE '3s', ADVANCE '1s', SLACK '2s')")
	if end := f.Columns.At(w.End).Bound; *end != (catalog.WindowBound{Window: w.Start, IsEnd: true, Size: 3 * datetime.Second}) || w.Slack != 2*datetime.Second {
		t.Errorf("got %+v, with slack %d", end, w.Slack)
	}
	f, w = read(t, "TUMBLE (SIZE '3 months')")
	if windows := w.Spec.(*graph.TimeWindow).Windows; windows.Size != 3 || !windows.Calendar.Months || f.Columns.At(w.End).Bound.Window == w.Start {
		t.Errorf("got %+v", windows)
	}
}

func TestUntilHasItsOwnAggregates(t *testing.T) {
	f, w := read(t, "XSECTION (UNTIL count(*) > 2 OR v = 0)")
	f.Want("UNTIL", fmt.Sprint(f.Format(w.Close.Until), ", ", len(w.Close.Calls)), "count > 2 OR v = 0, 1")
}
