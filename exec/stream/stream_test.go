package stream_test

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"aurora-sql/catalog"
	"aurora-sql/exec/failing"
	"aurora-sql/exec/internal/exectest"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
)

type row = exectest.Row

// producer is a query that has got to some position.
type producer struct {
	stream.Producer
	inputs   stream.Inputs
	complete int64
	failures failing.History
}

func (q *producer) Inputs() stream.Inputs      { return q.inputs }
func (q *producer) Live() stream.Inputs        { return q.inputs }
func (q *producer) Failures() *failing.History { return &q.failures }

func (q *producer) Frontier(head int64, _ stream.Memo) (int64, error) {
	return min(head, q.complete), nil
}

func derive(db *exectest.Database, shared *pipeline.Runtime, kind catalog.Kind, from ...*stream.Stream) (*stream.Stream, *producer) {
	s, q := exectest.Attach(shared, db.Create(kind, "derived")), &producer{inputs: lists.Map(from, exectest.Input)}
	s.SwapProducer(q)
	return s, q
}

func TestAwaitWaitsForTheProducer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := exectest.NewDatabase(t)
		s, q := derive(db, db.Runtime(tuning.Never), catalog.DerivedStream)
		done := make(chan error, 1)
		go func() { done <- s.Await(t.Context(), 2) }()
		for q.complete < 2 {
			if synctest.Wait(); len(done) > 0 {
				t.Fatalf("Await returned at position %d", q.complete)
			}
			q.complete++
			s.NotifyProgress()
		}
		exectest.Check(t, <-done)
	})
}

func TestAWalkUpstreamVisitsEachQueryOnce(t *testing.T) {
	const layers = 40
	db := exectest.NewDatabase(t)
	shared := db.Runtime(tuning.Never)
	root := exectest.Attach(shared, db.Create(catalog.Stream, "root"))
	top := root
	for range layers {
		top, _ = derive(db, shared, catalog.DerivedStream, top, top)
	}
	inputs := stream.Inputs{exectest.Input(top)}
	if scans := len(slices.Collect(inputs.Upstream())); scans != 2*layers+1 || inputs.Root() != root {
		t.Errorf("the walk met %d scans, or found the wrong root", scans)
	}
}

func TestAViewFailsWhileOneBeneathItDoes(t *testing.T) {
	db := exectest.NewDatabase(t)
	shared := db.Runtime(tuning.Never)
	lower, q := derive(db, shared, catalog.MaterializedView)
	upper, _ := derive(db, shared, catalog.MaterializedView, lower)
	q.failures.Record(5, &failing.Row{Code: sqlerr.DivisionByZero}, nil)
	inputs := stream.Inputs{exectest.Input(upper)}
	if f := inputs.FirstFailure(1, 9, nil); f == nil || f.From != 5 || f.View != lower.Relation() || inputs.FirstFailure(1, 4, nil) != nil {
		t.Errorf("the first failure is %+v", f)
	}
	skipping := func(uint64) *catalog.Relation { return &catalog.Relation{Options: catalog.Options{SkipErrors: true}} }
	if f := inputs.FirstFailure(1, 9, skipping); f != nil {
		t.Errorf("a view that skips errors has the failure %+v", f)
	}
}

func TestTheWatermarkOfAnIdleStreamFollowsTheClock(t *testing.T) {
	db := exectest.NewDatabase(t)
	relation := db.Create(catalog.Stream, "s", func(r *catalog.Relation) { r.Options.IdleTimeout = datetime.Second })
	s := exectest.Attach(db.Runtime(tuning.Never), relation)
	db.Append(relation, row{100, 0, 0})
	if at := s.Ticker().ClockReaches(exectest.Time, 101, db.Now()); at != db.Now()+datetime.Second {
		t.Errorf("the watermark moves in %d µs, not at the timeout", at-db.Now())
	}
	db.Clock.Advance(2 * time.Second)
	exectest.Check(t, s.Ticker().BeginWrite())
	db.Clock.Advance(time.Hour)
	exectest.Check(t, s.Ticker().Tick(exectest.Time, db.Now()))
	if got := s.Watermark(exectest.Time); got != 100+2*datetime.Second {
		t.Errorf("the watermark is %d, not where the write found it", got)
	}
}

func TestATapReadsWholeCommitsFromItsBookmark(t *testing.T) {
	db := exectest.NewDatabase(t)
	relation := db.Create(catalog.Stream, "s")
	s := exectest.Attach(db.Runtime(tuning.Never), relation)
	first, second := db.Append(relation, row{1, 0, 0}), db.Append(relation, row{2, 0, 0}, row{3, 0, 0})
	db.Append(relation, row{4, 0, 0})
	subscription := s.Bookmark("sink", first).Subscribe([]int{0, 1, 2}, func() {})
	defer subscription.Close()
	var rows []row
	take := func(t *train.Train) error { rows = append(rows, exectest.Rows(t)...); return nil }
	if done, more, err := subscription.Read(take, func() bool { return len(rows) > 0 }); done != second || !more || err != nil {
		t.Errorf("it read through %d, with more = %v: %v", done, more, err)
	}
	exectest.ExpectRows(t, rows, row{2, 0, 0}, row{3, 0, 0})
}
