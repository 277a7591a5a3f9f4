package connector

import (
	"aurora-sql/catalog"
	"aurora-sql/exec"
	"aurora-sql/internal/value/train"
)

// loop is the sink that writes to another stream of the same server.
type loop struct {
	bookmark *exec.Bookmark // nil if there is an error
	err      error
}

func newLoop(host *Host, sink *catalog.Relation, among *catalog.Snapshot, at progress) *loop {
	from := among.Lookup(sink.Connector.From)
	bookmark, err := host.Engine.Bookmark(from, sink.Name, max(at.Done, sink.Query.Starts[from.ID]-1))
	return &loop{bookmark, err}
}

func (l *loop) open(r *run) (feed, error) {
	if l.err != nil {
		return nil, l.err
	}
	return loopFeed{l.bookmark, l.bookmark.Tap(r.plan.Slots, r.wake)}, nil
}

func (l *loop) describe(status *Status, _ progress) {
	if l.err == nil {
		status.Lag = l.bookmark.Lag()
	}
}

func (l *loop) setStalled(stalled bool) {
	if l.err == nil {
		l.bookmark.SetStalled(stalled)
	}
}

func (l *loop) release() {
	if l.err == nil {
		l.bookmark.Release()
	}
}

type loopFeed struct {
	bookmark *exec.Bookmark
	tap      *exec.Tap
}

func (f loopFeed) fill(s *step) (next int64, err error) {
	done, more, err := f.tap.Read(func(rows *train.Train) error { return s.write(rows, nil) }, s.enough)
	if s.progress.Done = done; more {
		return s.began, err
	}
	return never, err
}

func (f loopFeed) settle(at progress) { f.bookmark.Move(at.Done) }

func (f loopFeed) close() { f.tap.Close() }
