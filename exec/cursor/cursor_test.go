package cursor_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"aurora-sql/catalog"
	"aurora-sql/exec/cursor"
	"aurora-sql/exec/internal/exectest"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
)

type row = exectest.Row

type fixture struct {
	*exectest.Database
	input   *catalog.Relation
	cursor  *cursor.Cursor
	notices []string
}

// open starts a continuous query of a stream that has a row of time 1.
func open(t *testing.T, limit int64, query func(*graph.Box) *graph.Box) *fixture {
	db := exectest.NewDatabase(t)
	f := &fixture{Database: db, input: db.Create(catalog.Stream, "input")}
	e, _ := db.Engine(f.input)
	e.Start()
	db.Append(f.input, row{1, 1, 1})
	notice := func(err *sqlerr.Error) { f.notices = append(f.notices, err.Message) }
	var err error
	f.cursor, err = e.Open(t.Context(), exectest.Query(query(exectest.Live(f.input))), limit, cursor.Reader{Notice: notice, Warn: notice})
	exectest.Check(t, err)
	t.Cleanup(f.cursor.Close)
	return f
}

// fetch gives the rows until the cursor has caught up or ended.
func (f *fixture) fetch(ctx context.Context) (rows []row, err error) {
	for {
		next, err := f.cursor.Next(ctx)
		if next == nil {
			return rows, err
		}
		rows = append(rows, exectest.Rows(next)...)
	}
}

func TestACanceledFetchLosesNothing(t *testing.T) {
	f := open(t, 0, exectest.Divide)
	position := f.Append(f.input, row{2, 6, 3}, row{3, 6, 0}, row{4, 7, 0})
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	if rows, err := f.fetch(canceled); len(rows) > 0 || !errors.Is(err, context.Canceled) || f.cursor.Reached(position) {
		t.Fatalf("a canceled fetch gave %v, %v", rows, err)
	}
	rows, err := f.fetch(t.Context())
	exectest.Check(t, err)
	exectest.ExpectRows(t, rows, row{2, 6, 2})
	if want := []string{"a row was skipped: division by zero"}; !slices.Equal(f.notices, want) || !f.cursor.Reached(position) {
		t.Errorf("the notices are %q, or the cursor has not caught up", f.notices)
	}
}

func TestACursorEndsWithTheCommitsOfItsTimeLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := open(t, datetime.Minute, exectest.Divide)
		f.Append(f.input, row{2, 1, 1})
		f.Clock.Advance(time.Minute)
		synctest.Wait()
		f.Append(f.input, row{3, 1, 1})
		rows, err := f.fetch(t.Context())
		if exectest.ExpectRows(t, rows, row{2, 1, 1}); !errors.Is(err, io.EOF) {
			t.Errorf("got %v, want the end", err)
		}
	})
}

func TestAClientIsToldWhichStreamItWaitsFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := open(t, 0, func(input *graph.Box) *graph.Box { return exectest.Count(input, 10, 0) })
		_, err := f.fetch(t.Context())
		exectest.Check(t, err)
		done := make(chan error)
		go func() { done <- f.cursor.Wait(t.Context(), nil) }()
		synctest.Wait()
		f.Clock.Advance(time.Minute)
		exectest.Check(t, <-done)
		if want := []string{`waiting for stream "input", which is silent`}; !slices.Equal(f.notices, want) {
			t.Errorf("the notices are %q", f.notices)
		}
	})
}
