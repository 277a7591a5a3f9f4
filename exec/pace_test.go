package exec

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/state"
)

// laggingQuery reads stream 1, and does only the work that a test says it has. Stream 2 is not its input.
func laggingQuery(t *testing.T) *persistent {
	disk, clk := &vfs.Memory{}, clock.NewManual(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
	log, err := commitlog.Open(disk, "data", clk, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	e := New(log, state.Store{FS: disk, Dir: "data"}, memory.NewBudget(0), clk, slog.New(slog.DiscardHandler), tuning.Options{})
	t.Cleanup(func() {
		e.Close()
		log.Close()
	})
	if err := e.commit(func(txn *commitlog.Txn) error { txn.Put("key", nil); return nil }); err != nil {
		t.Fatal(err)
	}
	for id := range uint64(3) {
		e.streams[id] = &stream{}
		e.streams[id].definition.Store(&catalog.Relation{ID: id})
	}
	q := &persistent{pipeline: &pipeline{engine: e, live: []*scan{{stream: e.streams[1]}}}, derived: e.streams[0]}
	q.pace, q.stamp.Time = pace{engine: e, reads: q.inputs(), moved: &q.derived.progress}, log.Head().Time-toleratedLag-1
	return q
}

func TestWritersGetHalfOfWhatALaggingQueryReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := laggingQuery(t)
		const rows, cost = 1000, 1000 + rowsPerTrain
		ctx, cancel := context.WithCancel(t.Context())
		results := make(chan error, 10)
		write := func(stream uint64, trains int) {
			for range trains {
				results <- q.engine.Admit(ctx, &catalog.Relation{ID: stream}, rows)
			}
		}
		work := func(rows int64, more bool) {
			q.pace.update(rows, more && q.lags())
			q.derived.progress.notify()
		}
		expect := func(when string, count int, want error) {
			t.Helper()
			if synctest.Wait(); len(results) != count {
				t.Fatalf("%s: %d writes have ended, not %d", when, len(results), count)
			}
			for range count {
				if err := <-results; !errors.Is(err, want) {
					t.Fatalf("%s: got %v, want %v", when, err, want)
				}
			}
		}

		work(0, true)
		go write(1, 5)
		expect("before the query has read anything", 0, nil)
		go write(2, 1)
		expect("for another stream", 1, nil)
		work(4*cost, true)
		expect("once it has read four trains", 2, nil)
		q.stamp.Time++
		work(0, true)
		expect("once its lag is tolerable", 3, nil)

		q.stamp.Time--
		work(0, true)
		go write(1, 1)
		expect("when it lags again", 0, nil)
		cancel()
		expect("after a cancel", 1, context.Canceled)
	})
}
