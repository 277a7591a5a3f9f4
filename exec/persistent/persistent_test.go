package persistent_test

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"aurora-sql/catalog"
	"aurora-sql/exec"
	"aurora-sql/exec/handover"
	"aurora-sql/exec/internal/exectest"
)

type row = exectest.Row

func expectStored(t *testing.T, e *exec.Engine, relation *catalog.Relation, want ...row) {
	t.Helper()
	rows, err := exectest.Read(t.Context(), e, exectest.History(relation), nil)
	exectest.Check(t, err)
	exectest.ExpectRows(t, rows, want...)
}

func TestARestartRepeatsNoOutput(t *testing.T) {
	for name, checkpoints := range map[string]bool{"from a checkpoint": true, "from the beginning": false} {
		t.Run(name, func(t *testing.T) {
			db := exectest.NewDatabase(t)
			input, counts := db.Create(catalog.Stream, "input"), db.Create(catalog.DerivedStream, "counts")
			start := func() (*exec.Engine, func()) {
				e, stop := db.Engine(input)
				exectest.Check(t, e.Derive(counts, exectest.Query(exectest.Count(exectest.Live(input), 10, 0))))
				e.Start()
				return e, stop
			}
			e, stop := start()
			if db.Append(input, row{1, 0, 0}, row{11, 0, 0}); checkpoints {
				exectest.Check(t, e.Checkpoint(t.Context()))
			}
			db.Append(input, row{12, 0, 0}, row{21, 0, 0})
			expectStored(t, e, counts, row{0, 10, 1}, row{10, 20, 2})
			stop()

			db.Append(input, row{30, 0, 0})
			e, _ = start()
			expectStored(t, e, counts, row{0, 10, 1}, row{10, 20, 2}, row{20, 30, 1})
		})
	}
}

func TestAReplacementSendsTheWindowsThatTheOldQueryWasHolding(t *testing.T) {
	db := exectest.NewDatabase(t)
	input, counts := db.Create(catalog.Stream, "input"), db.Create(catalog.DerivedStream, "counts")
	e, _ := db.Engine(input)
	exectest.Check(t, e.Derive(counts, exectest.Query(exectest.Count(exectest.Live(input), 10, 10))))
	e.Start()
	db.Append(input, row{1, 0, 0}, row{11, 0, 0}, row{21, 0, 0})
	expectStored(t, e, counts, row{0, 10, 1})

	positions, _, err := e.Retire(t.Context(), []*catalog.Relation{counts})
	exectest.Check(t, err)
	replaced, next := *counts, exectest.Query(exectest.Count(exectest.Live(input), 10, 0))
	replaced.Query = &catalog.Query{Generation: 1, Position: positions[0], Time: db.Now()}
	next.Handover, err = e.Handover(t.Context(), &replaced, next, positions[0], handover.Cause{})
	exectest.Check(t, err)
	exectest.Check(t, e.Derive(&replaced, next))
	db.Append(input, row{30, 0, 0})
	expectStored(t, e, counts, row{0, 10, 1}, row{10, 20, 1}, row{20, 30, 1})
}

func TestALaggingQuerySlowsOnlyTheWritersUpstreamOfIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := exectest.NewDatabase(t)
		input, other, output := db.Create(catalog.Stream, "input"), db.Create(catalog.Stream, "other"), db.Create(catalog.DerivedStream, "output")
		for time := range int64(200) { // more trains than a slice takes
			db.Append(input, row{time, 0, 0})
		}
		db.Clock.Advance(time.Minute)
		db.Append(input, row{200, 0, 0})
		// The query stands still at the end of its first slice, when it publishes its output.
		e, _ := db.Engine(input, other)
		query, proceed := exectest.Query(exectest.Live(input)), make(chan struct{})
		exectest.Check(t, e.Derive(output, query))
		var once sync.Once
		unsubscribe := db.Log.Stream(output.ID).Subscribe(func() { once.Do(func() { <-proceed }) })
		defer unsubscribe()
		e.Start()
		synctest.Wait()

		exectest.Check(t, e.Admit(t.Context(), other, 1<<20))
		exectest.Check(t, e.Admit(t.Context(), input, 1<<20)) // this spends all the credit
		admitted := make(chan error, 1)
		go func() { admitted <- e.Admit(t.Context(), input, 1) }()
		if synctest.Wait(); len(admitted) > 0 {
			t.Error("a writer did not wait for the query")
		}
		close(proceed)
		exectest.Check(t, <-admitted)
	})
}
