package session

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"aurora-sql/catalog"
	"aurora-sql/exec"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
)

// rows is a result that is read a part at a time.
type rows interface {
	// next lends up to so many rows. It gives none if there are none for now, and io.EOF at the end.
	next(ctx context.Context, limit int64) (rowRange, error)
	// wait waits until there may be more, or a deadline has passed.
	wait(ctx context.Context, deadline <-chan struct{}) error
	// newest is the position that a read which begins now has to reach.
	newest(ctx context.Context) (int64, error)
	// reached reports whether all the rows of the commits up to a position have been read.
	reached(position int64) bool
	// endless is true if only the client can end it.
	endless() bool
	close()
}

// rowRange is some rows of a train.
type rowRange struct {
	train      *train.Train
	start, end int
}

func (r rowRange) len() int64 { return int64(r.end - r.start) }

// take removes up to so many rows from the front.
func (r *rowRange) take(limit int64) rowRange {
	taken := rowRange{r.train, r.start, r.start + int(min(limit, r.len()))}
	r.start = taken.end
	return taken
}

// fixedRows is a result that is all there from the start.
type fixedRows struct {
	rest  rowRange
	later []*train.Train
}

func newFixedRows(trains ...*train.Train) rows { return &fixedRows{later: trains} }

func (f *fixedRows) next(_ context.Context, limit int64) (rowRange, error) {
	for f.rest.len() == 0 {
		if len(f.later) == 0 {
			return rowRange{}, io.EOF
		}
		f.rest, f.later = rowRange{f.later[0], 0, f.later[0].Len}, f.later[1:]
	}
	return f.rest.take(limit), nil
}

func (*fixedRows) wait(context.Context, <-chan struct{}) error { return nil }
func (*fixedRows) newest(context.Context) (int64, error)       { return 0, nil }
func (*fixedRows) reached(int64) bool                          { return true }
func (*fixedRows) endless() bool                               { return false }
func (*fixedRows) close()                                      {}

// queryRows is the result of a query.
type queryRows struct {
	cursor  *exec.Cursor
	ends    bool // it is finite, or has a LIMIT or a FOR
	taken   int  // rows of the train that the cursor last lent, to which it keeps no pointer, so that an eviction frees it
	permit  permit
	refusal error  // why the permit has lapsed, which is for good
	unwatch func() // nil until it first waits

	// A warning may quote a row, so it is held until the permit has been checked again.
	warnings []*sqlerr.Error
	warn     func(*sqlerr.Error)

	continuous     bool
	showsPositions bool
	followed       *catalog.Snapshot // the last in which its plain views were unchanged
}

func (q *queryRows) next(ctx context.Context, limit int64) (rowRange, error) {
	t := q.cursor.Lent()
	if (t == nil || q.taken == t.Len) && q.refusal == nil {
		var err error
		if t, err = q.cursor.Next(ctx); err != nil && ctx.Err() == nil {
			q.close() // it is over, and its portal may linger
		}
		if t == nil {
			if refusal := q.verify(ctx); refusal != nil && !errors.Is(err, io.EOF) {
				err = cmp.Or(context.Cause(ctx), refusal) // the query's own error may quote a row
			}
			return rowRange{}, err
		}
		q.taken = 0
	}
	// The check follows the read, so no row that was committed with or after a REVOKE gets out.
	if err := q.verify(ctx); err != nil {
		return rowRange{}, err
	}
	rest := rowRange{t, q.taken, t.Len}
	taken := rest.take(limit)
	q.taken = taken.end
	return taken, nil
}

// verify makes sure that the client may have all that the cursor has read, and passes on its warnings.
func (q *queryRows) verify(ctx context.Context) error {
	if q.refusal != nil {
		return q.refusal
	}
	if err := q.permit.settle(ctx); err != nil {
		return err
	}
	if q.refusal = cmp.Or(q.permit.verify(), q.checkFollowed()); q.refusal != nil {
		q.close()
		return q.refusal
	}
	for _, warning := range q.warnings {
		q.warn(warning)
	}
	q.warnings = nil
	return nil
}

func (q *queryRows) wait(ctx context.Context, deadline <-chan struct{}) error {
	if q.unwatch == nil {
		q.unwatch = q.permit.db.Watch(q.cursor.Wake)
	}
	if err := q.verify(ctx); err != nil {
		return err
	}
	return q.cursor.Wait(ctx, deadline)
}

func (q *queryRows) newest(ctx context.Context) (int64, error) { return q.cursor.Newest(ctx) }

func (q *queryRows) reached(position int64) bool { return q.cursor.Reached(position) }
func (q *queryRows) endless() bool               { return !q.ends }

func (q *queryRows) close() {
	if q.cursor.Close(); q.unwatch != nil {
		q.unwatch()
	}
}

// patience says when a batch may be cut short. The zero value waits for all its rows.
type patience struct {
	limited bool
	timeout time.Duration
	least   int64 // rows to wait for, however long they take
}

// usualPatience is that of aurora.fetch_timeout.
func (s *Session) usualPatience() patience {
	return patience{limited: s.settings.fetchTimeout >= 0, timeout: s.settings.fetchTimeout, least: 1}
}

// batch is the part of a result that one FETCH or Execute takes. It ends when it has its rows, or
// has caught up with the commits made before it and then run out of patience.
type batch struct {
	session       *Session
	portal        *portal
	source        rows
	wanted, taken int64
	patience      patience
	exhausted     bool // the source itself has ended
	ended         bool // it has said so itself, and so all its rows have been dealt with

	catchUpTo int64         // negative until known
	deadline  chan struct{} // nil until it has caught up
	stopTimer func()
}

func (s *Session) newBatch(p *portal, wanted int64, patience patience) *batch {
	return &batch{session: s, portal: p, source: p.rows, wanted: wanted, patience: patience, catchUpTo: -1}
}

func (b *batch) next(ctx context.Context, limit int64) (r rowRange, err error) {
	defer func() { b.ended = errors.Is(err, io.EOF) }()
	if b.taken == b.wanted {
		return r, io.EOF
	}
	if b.patience.limited && b.catchUpTo < 0 {
		if b.catchUpTo, err = b.source.newest(ctx); err != nil {
			return r, err
		}
	}
	r, err = b.source.next(ctx, min(limit, b.wanted-b.taken))
	b.taken += r.len()
	b.exhausted = errors.Is(err, io.EOF)
	if err == nil && r.len() == 0 && b.outOfPatience() {
		b.wanted = b.taken
		return r, io.EOF
	}
	return r, err
}

func (b *batch) outOfPatience() bool {
	if !b.patience.limited || !b.source.reached(b.catchUpTo) {
		return false
	}
	if b.deadline == nil {
		b.deadline, b.stopTimer = b.session.after(b.patience.timeout)
	}
	select {
	case <-b.deadline:
		return b.taken >= b.patience.least
	default:
		return false
	}
}

func (b *batch) wait(ctx context.Context, deadline <-chan struct{}) error {
	if b.deadline != nil && b.taken >= b.patience.least {
		deadline = b.deadline
	}
	return b.source.wait(ctx, deadline)
}

func (b *batch) newest(ctx context.Context) (int64, error) { return b.source.newest(ctx) }

func (b *batch) reached(position int64) bool { return b.source.reached(position) }
func (*batch) endless() bool                 { return false }

// close leaves the source open for the next batch, unless that would skip the rows of this one.
func (b *batch) close() {
	if b.stopTimer != nil {
		b.stopTimer()
	}
	if !b.ended && b.taken > 0 {
		b.portal.broken = true
		b.portal.close()
	}
}
