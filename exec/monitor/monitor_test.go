package monitor_test

import (
	"testing"
	"time"

	"aurora-sql/catalog"
	"aurora-sql/exec/internal/exectest"
	"aurora-sql/exec/monitor"
	"aurora-sql/exec/pipeline"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
)

func TestAStatusShowsLagAndWhatIsAwaited(t *testing.T) {
	db := exectest.NewDatabase(t)
	shared, input := db.Runtime(tuning.Never), db.Create(catalog.Stream, "readings")
	exectest.Attach(shared, input)
	host := pipeline.Host{Deliver: func(*train.Train) error { return nil }, Poll: func() error { return nil }}
	p, err := pipeline.New(shared, exectest.Query(exectest.Count(exectest.Live(input), 10, 0)), host, pipeline.Options{})
	exectest.Check(t, err)
	defer p.Discard()
	located, err := p.Startup.Locate(pipeline.Start{OutputFrom: 1, SendFrom: 1})
	exectest.Check(t, err)
	done := db.Append(input, exectest.Row{1, 0, 0})
	exectest.Check(t, p.Replay(located, done, nil))
	db.Append(input, exectest.Row{2, 0, 0}, exectest.Row{3, 0, 0})
	db.Clock.Advance(time.Minute)

	registry := monitor.NewRegistry(shared)
	unregister := registry.Register(p.Status, func(status *monitor.QueryStatus) { status.SQL = "counts" })
	got := registry.Queries(nil)[0]
	if got.SQL != "counts" || got.Position != done || got.Lag != 1 || got.Meters[0].Queued != 2 || got.Delay < 59*datetime.Second || got.WaitingFor != "readings to reach 10" {
		t.Errorf("the status is %+v", got)
	}
	if unregister(); len(registry.Queries(nil)) > 0 {
		t.Error("the query is still listed")
	}
	if got := monitor.Streams(shared.Streams, db.Now()); len(got) != 1 || got[0].Rows != 3 || got[0].Watermark.Int != 3 {
		t.Errorf("the streams are %+v", got)
	}
}
