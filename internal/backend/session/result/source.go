package result

import (
	"context"
	"errors"
	"io"
	"math"

	"aurora-sql/internal/value/train"
)

// Unlimited is the limit that asks for all rows.
const Unlimited = math.MaxInt64

// Reader is a result that is read a range at a time. A continuous query has no rows between commits, so
// reading and waiting are separate calls.
type Reader interface {
	// Next returns up to limit rows. It returns none if none are ready, and io.EOF at the end.
	Next(ctx context.Context, limit int64) (Rows, error)
	// Wait blocks until more rows may be ready or deadline is closed. deadline may be nil.
	Wait(ctx context.Context, deadline <-chan struct{}) error
	Close()
}

// Source is the whole result of a statement. It can tell when its reader has caught up with the log.
type Source interface {
	Reader
	// Newest returns the position in the log that a read which begins now has to reach.
	Newest(ctx context.Context) (int64, error)
	// Reached reports whether all the rows of the commits up to a position have been read.
	Reached(position int64) bool
	// Endless reports whether only the client can end the result.
	Endless() bool
}

// Drain passes a result's rows to consume until they end, and counts them. It calls beforeWait whenever it
// is about to wait for more.
func Drain(ctx context.Context, reader Reader, beforeWait func() error, consume func(Rows) error) (count int64, err error) {
	for {
		rows, err := reader.Next(ctx, Unlimited)
		switch {
		case errors.Is(err, io.EOF):
			return count, nil
		case err != nil:
		case rows.Len() > 0:
			count += rows.Len()
			err = consume(rows)
		default:
			if err = beforeWait(); err == nil {
				err = reader.Wait(ctx, nil)
			}
		}
		if err != nil {
			return count, err
		}
	}
}

// Ignore is a consumer for Drain that drops the rows.
func Ignore(Rows) error { return nil }

// Materialized returns a Source of rows that are already in memory.
func Materialized(trains ...*train.Train) Source { return &materialized{later: trains} }

type materialized struct {
	rest  Rows
	later []*train.Train
}

func (m *materialized) Next(_ context.Context, limit int64) (Rows, error) {
	for m.rest.Len() == 0 {
		if len(m.later) == 0 {
			return Rows{}, io.EOF
		}
		m.rest, m.later = Rows{m.later[0], 0, m.later[0].Len}, m.later[1:]
	}
	return m.rest.Take(limit), nil
}

func (*materialized) Wait(context.Context, <-chan struct{}) error { return nil }
func (*materialized) Newest(context.Context) (int64, error)       { return 0, nil }
func (*materialized) Reached(int64) bool                          { return true }
func (*materialized) Endless() bool                               { return false }
func (*materialized) Close()                                      {}
