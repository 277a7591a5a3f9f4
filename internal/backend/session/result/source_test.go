package result

import (
	"context"
	"errors"
	"io"
	"slices"
	"testing"

	"aurora-sql/internal/value/train"
)

func TestMaterializedRowsComeInRangesWithinTrains(t *testing.T) {
	source := Materialized(&train.Train{Len: 3}, &train.Train{}, &train.Train{Len: 1})
	var got [][2]int
	for {
		rows, err := source.Next(t.Context(), 2)
		if errors.Is(err, io.EOF) {
			break
		}
		got = append(got, [2]int{rows.Start, rows.End})
	}
	if !slices.Equal(got, [][2]int{{0, 2}, {2, 3}, {0, 1}}) {
		t.Errorf("got %v", got)
	}
}

// late has no rows until it has been waited for.
type late struct {
	Source
	events []string
}

func (l *late) Next(ctx context.Context, limit int64) (Rows, error) {
	if !slices.Contains(l.events, "wait") {
		return Rows{}, nil
	}
	return l.Source.Next(ctx, limit)
}

func (l *late) Wait(context.Context, <-chan struct{}) error { return l.note("wait") }

func (l *late) note(event string) error {
	l.events = append(l.events, event)
	return nil
}

func TestDrainFlushesBeforeItWaits(t *testing.T) {
	l := &late{Source: Materialized(&train.Train{Len: 2})}
	count, err := Drain(t.Context(), l, func() error { return l.note("flush") }, func(Rows) error { return l.note("rows") })
	if count != 2 || err != nil || !slices.Equal(l.events, []string{"flush", "wait", "rows"}) {
		t.Errorf("got %d, %v after %v", count, err, l.events)
	}
}
