package pipeline_test

import (
	"bytes"
	"io"
	"testing"
	"testing/synctest"

	"aurora-sql/catalog"
	"aurora-sql/exec/internal/exectest"
	"aurora-sql/exec/notify"
	"aurora-sql/exec/pipeline"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

type row = exectest.Row

type fixture struct {
	*exectest.Database
	t       *testing.T
	runtime *pipeline.Runtime
	input   *catalog.Relation
	sent    []row
}

func newFixture(t *testing.T, kind catalog.Kind) *fixture {
	db := exectest.NewDatabase(t)
	f := &fixture{Database: db, t: t, runtime: db.Runtime(tuning.Always), input: db.Create(kind, "input")}
	exectest.Attach(f.runtime, f.input)
	return f
}

func (f *fixture) build(result *graph.Box, failures pipeline.FailurePolicy) *pipeline.Pipeline {
	p, err := pipeline.New(f.runtime, exectest.Query(result), pipeline.Host{
		Deliver:  func(t *train.Train) error { f.sent = append(f.sent, exectest.Rows(t)...); return nil },
		Poll:     func() error { return nil },
		MayShare: func() bool { return true },
	}, pipeline.Options{Persistent: true, Failures: failures})
	exectest.Check(f.t, err)
	f.t.Cleanup(p.Discard)
	return p
}

// start runs a query that sends the results of the positions from one on.
func (f *fixture) start(result *graph.Box, sendFrom int64, failures pipeline.FailurePolicy) *pipeline.Pipeline {
	p := f.build(result, failures)
	located, err := p.Startup.Locate(pipeline.Start{Moment: pipeline.Moment{Position: 1, Contents: 1}, OutputFrom: sendFrom, SendFrom: sendFrom})
	exectest.Check(f.t, err)
	exectest.Check(f.t, located.Prime(1, nil))
	return p
}

// catchUp gives what a pipeline sends for all the commits so far.
func (f *fixture) catchUp(p *pipeline.Pipeline) (sent []row) {
	for more := true; more; {
		var err error
		more, err = p.Step(f.Log.Head().Position)
		exectest.Check(f.t, err)
	}
	sent, f.sent = f.sent, nil
	return sent
}

func TestEarlierCommitsOnlyFillTheBoxes(t *testing.T) {
	f := newFixture(t, catalog.Stream)
	had := f.Append(f.input, row{1, 0, 0}, row{11, 0, 0})
	last := f.Append(f.input, row{12, 0, 0}, row{21, 0, 0})
	p := f.start(exectest.Count(exectest.Live(f.input), 10, 0), had+1, pipeline.SkipFailures)
	exectest.ExpectRows(t, f.catchUp(p), row{10, 20, 2})
	if needs := p.Status.Needs(); p.Progress.Done() != last || len(needs) != 1 || needs[0].Watermark != 30 {
		t.Errorf("it is done up to %d, and needs %v", p.Progress.Done(), needs)
	}
}

func TestARestoredPipelineGoesOnFromItsCheckpoint(t *testing.T) {
	f := newFixture(t, catalog.Stream)
	windows := func() *graph.Box { return exectest.Count(exectest.Live(f.input), 10, 0) }
	saved := f.Append(f.input, row{1, 0, 0}, row{2, 0, 0})
	first := f.start(windows(), 1, pipeline.SkipFailures)
	f.catchUp(first)
	var file bytes.Buffer
	exectest.Check(t, state.Save(&file, first.Archive))

	second := f.build(windows(), pipeline.SkipFailures)
	exectest.Check(t, state.Load(&file, int64(file.Len()), "checkpoint", second.Archive))
	second.Restored()
	second.Startup.Continue(pipeline.Start{OutputFrom: 1, SendFrom: saved + 1})
	f.Append(f.input, row{3, 0, 0}, row{10, 0, 0})
	exectest.ExpectRows(t, f.catchUp(second), row{0, 10, 3})
}

func TestAFailingRowIsListedWholeAndCountedUntilItIsRetracted(t *testing.T) {
	f := newFixture(t, catalog.Table)
	p := f.start(exectest.Divide(exectest.Live(f.input)), 1, pipeline.CountFailures)
	f.Append(f.input, row{0, 6, 3}, row{0, 7, 0})
	exectest.ExpectRows(t, f.catchUp(p), row{0, 6, 2})
	if listed := f.runtime.Rejects.All(); p.Status.Failing().Len() != 1 || len(listed) != 1 || listed[0].Data != "0,7,0" {
		t.Fatalf("%d rows fail, and the rejects are %v", p.Status.Failing().Len(), listed)
	}
	retraction := exectest.Train(row{0, 7, 0})
	retraction.Diffs = []int8{-1}
	f.Commit(func(txn *commitlog.Txn) error { return txn.Append(f.Log.Stream(f.input.ID), retraction) })
	if f.catchUp(p); p.Status.Failing().Len() != 0 {
		t.Errorf("%d rows fail after the retraction", p.Status.Failing().Len())
	}
}

func TestACheckpointThatFailsLeavesFailingRowsCounted(t *testing.T) {
	f := newFixture(t, catalog.Table)
	p := f.start(exectest.Divide(exectest.Live(f.input)), 1, pipeline.CountFailures)
	err := state.Save(io.Discard, func(a *state.Archive) {
		a.Fail(sqlerr.New(sqlerr.DiskFull, "no space left"))
		p.ArchiveFailing(a)
	})
	f.Append(f.input, row{0, 7, 0})
	if f.catchUp(p); err == nil || p.Status.Failing().Len() != 1 {
		t.Errorf("%d rows fail after a checkpoint that ended with %v", p.Status.Failing().Len(), err)
	}
}

func TestASharedScanLetsAPipelineSleepUntilItsWindowCloses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, woken := newFixture(t, catalog.Stream), notify.NewSignal()
		p := f.start(exectest.Count(exectest.Where(exectest.Live(f.input), exectest.KeyIs(1)), 10, 0), 1, pipeline.SkipFailures)
		defer p.Sharing.Subscribe(nil, woken.Raise, false)()
		// write commits a row, and runs the pipeline for as long as it is woken.
		write := func(r row) (sent []row, ran bool) {
			f.Append(f.input, r)
			for synctest.Wait(); len(woken) > 0; synctest.Wait() {
				<-woken
				sent, ran = append(sent, f.catchUp(p)...), true
				p.Sharing.Rest(false)
			}
			return sent, ran
		}
		write(row{1, 1, 0})
		if _, ran := write(row{9, 2, 0}); ran || p.Status.Position() != f.Log.Head().Position || p.Status.Meters()[0].RowsOut != 2 {
			t.Fatalf("for a row of another key, ran = %v, and the pipeline is at %d with the meters %v", ran, p.Status.Position(), p.Status.Meters())
		}
		sent, _ := write(row{10, 2, 0})
		exectest.ExpectRows(t, sent, row{0, 10, 1})
	})
}
