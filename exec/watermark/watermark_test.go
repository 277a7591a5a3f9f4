package watermark_test

import (
	"testing"
	"testing/synctest"
	"time"

	"aurora-sql/catalog"
	"aurora-sql/exec/internal/exectest"
	"aurora-sql/exec/notify"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/watermark"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/datetime"
)

type row = exectest.Row

func TestATraceAllowsForTheWindowsOnTheWay(t *testing.T) {
	db := exectest.NewDatabase(t)
	input := exectest.Input(exectest.Attach(db.Runtime(tuning.Never), db.Create(catalog.Stream, "s")))
	g := exectest.Query(exectest.Count(input.Box, 10, 3)).Graph
	trace := func() []watermark.Need {
		var tracer watermark.Tracer
		tracer.Trace(stream.Inputs{input}, g.Output(), 0, exectest.Time, 21)
		return tracer.Needs
	}
	// The start of the windows passes 21 when the one from 20 to 30 closes.
	if got, want := trace(), (watermark.Need{Stream: input.Stream, Column: exectest.Time, Watermark: 33}); len(got) != 1 || got[0] != want {
		t.Errorf("the needs are %v, want %v", got, want)
	}
	if db.Append(input.Stream.Relation(), row{33, 0, 0}); len(trace()) > 0 {
		t.Error("a need that has been met is still listed")
	}
}

// sleeper is a query with a deadline.
type sleeper struct {
	live     stream.Inputs
	deadline int64
}

func (s sleeper) Live() stream.Inputs        { return s.live }
func (s sleeper) Deadline() int64            { return s.deadline }
func (sleeper) ClockNeeds() []watermark.Need { return nil }
func (sleeper) IsShared() bool               { return false }

func TestAnAlarmTicksOnlyWhenItsDeadlineHasCome(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := exectest.NewDatabase(t)
		input := exectest.Input(exectest.Attach(db.Runtime(tuning.Never), db.Create(catalog.Stream, "s")))
		woken, head := notify.NewSignal(), db.Log.Head()
		alarm := watermark.NewAlarm(sleeper{stream.Inputs{input}, db.Now() + datetime.Minute}, db.Clock, woken.Raise)
		if alarm.Check() || db.Log.Head() != head {
			t.Fatal("it ticked early")
		}
		db.Clock.Advance(time.Minute)
		if <-woken; !alarm.Check() || input.Stream.Watermark(commitlog.CommitTime) != db.Now() {
			t.Fatal("it did not tick at the deadline")
		}
	})
}
