package portal

import (
	"context"
	"errors"
	"io"
	"time"

	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/base/clock"
)

// Timeout says when a fetch may return fewer rows than were asked for. The zero value waits for them all.
type Timeout struct {
	Enabled bool
	After   time.Duration // counted from when the fetch has caught up with the commits that preceded it
	MinRows int64         // to wait for, however long they take
}

// DefaultTimeout returns that of aurora.fetch_timeout. It waits for one row, because drivers take an empty batch for the end.
func (t *Table) DefaultTimeout() Timeout {
	after := t.settings.Current().FetchTimeout
	return Timeout{Enabled: after >= 0, After: after, MinRows: 1}
}

// Fetch is the part of a portal's rows that one FETCH or Execute takes. It implements result.Source.
type Fetch struct {
	portal        *Portal
	clock         clock.Clock
	wanted, taken int64
	timeout       Timeout
	exhausted     bool // the portal has no more rows
	complete      bool // Next has returned io.EOF, so its reader has dealt with all the rows taken

	catchUpTo int64         // a position in the log; negative until the first Next
	deadline  chan struct{} // nil until the fetch has caught up
	stopTimer func()
}

// Fetch begins to take up to count rows from a portal that is open.
func (t *Table) Fetch(p *Portal, count int64, timeout Timeout) *Fetch {
	return &Fetch{portal: p, clock: t.clock, wanted: count, timeout: timeout, catchUpTo: -1}
}

// Next implements result.Reader.
func (f *Fetch) Next(ctx context.Context, limit int64) (rows result.Rows, err error) {
	defer func() { f.complete = errors.Is(err, io.EOF) }()
	if f.taken == f.wanted {
		return rows, io.EOF
	}
	if f.timeout.Enabled && f.catchUpTo < 0 {
		if f.catchUpTo, err = f.Newest(ctx); err != nil {
			return rows, err
		}
	}
	rows, err = f.portal.source.Next(ctx, min(limit, f.wanted-f.taken))
	f.taken += rows.Len()
	f.exhausted = errors.Is(err, io.EOF)
	if err == nil && rows.Len() == 0 && f.timedOut() {
		f.wanted = f.taken
		return rows, io.EOF
	}
	return rows, err
}

func (f *Fetch) timedOut() bool {
	if !f.timeout.Enabled || !f.Reached(f.catchUpTo) {
		return false
	}
	if f.deadline == nil {
		f.startTimer()
	}
	select {
	case <-f.deadline:
		return f.taken >= f.timeout.MinRows
	default:
		return false
	}
}

func (f *Fetch) startTimer() {
	deadline := make(chan struct{})
	if f.deadline = deadline; f.timeout.After <= 0 {
		close(deadline)
		return
	}
	f.stopTimer = f.clock.AfterFunc(f.timeout.After, func() { close(deadline) })
}

// Wait implements result.Reader.
func (f *Fetch) Wait(ctx context.Context, deadline <-chan struct{}) error {
	if f.deadline != nil && f.taken >= f.timeout.MinRows {
		deadline = f.deadline
	}
	return f.portal.source.Wait(ctx, deadline)
}

// Close implements result.Reader. It leaves the portal open for the next fetch, unless this one was
// abandoned after it had taken rows: the next would silently skip those.
func (f *Fetch) Close() {
	if f.stopTimer != nil {
		f.stopTimer()
	}
	if !f.complete && f.taken > 0 {
		f.portal.lostRows = true
		f.portal.Close()
	}
}

// Newest implements result.Source.
func (f *Fetch) Newest(ctx context.Context) (int64, error) { return f.portal.source.Newest(ctx) }

// Reached implements result.Source.
func (f *Fetch) Reached(position int64) bool { return f.portal.source.Reached(position) }

// Endless implements result.Source.
func (*Fetch) Endless() bool { return false }
