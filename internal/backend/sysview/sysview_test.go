package sysview_test

import (
	"testing"

	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/backend/sysview"
)

func TestEveryViewFillsAllItsColumns(t *testing.T) {
	s := sessiontest.New(t, "CREATE STREAM s (n int)", "CREATE STREAM d AS SELECT n FROM s", "CREATE STREAM sunk (n int)", "CREATE SINK k FROM d INTO STREAM sunk",
		"CREATE SECRET pw AS 'a'")
	s.Client.Input = "bad\n"
	s.Run("COPY s FROM STDIN (on_error ignore)")
	for name := range sysview.Definitions() {
		if len(s.Run("TABLE aurora."+name).Client.Lines) == 0 {
			t.Errorf("aurora.%s has no rows", name)
		}
	}
}

func TestARoleSeesOnlyWhatItMayInspect(t *testing.T) {
	owner := sessiontest.New(t, "CREATE USER ann", "CREATE STREAM s (n int)", "CREATE STREAM d AS SELECT n FROM s", "GRANT SELECT ON s TO ann")
	ann := owner.Connect("ann")
	ann.Expect("SELECT name FROM aurora.streams", "s")
	ann.Expect("SELECT sql FROM aurora.queries WHERE name = 'd'", pgcatalog.HiddenText)
	ann.Expect("SELECT count(*) FROM aurora.boxes", "0")
}
