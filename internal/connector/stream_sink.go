package connector

import (
	"aurora-sql/catalog"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/value/train"
)

// streamSink is the sink that writes to another stream of the same server.
type streamSink struct {
	bookmark *stream.Bookmark // nil if there is an error
	err      error
}

func newStreamSink(host *Host, sink *catalog.Relation, among *catalog.Snapshot, at progress) *streamSink {
	from := among.Lookup(sink.Connector.From)
	bookmark, err := host.Engine.Bookmark(from, sink.Name, max(at.Done, sink.Query.Starts[from.ID]-1))
	return &streamSink{bookmark, err}
}

func (s *streamSink) open(r *run) (reader, error) {
	if s.err != nil {
		return nil, s.err
	}
	return streamReader{s.bookmark, s.bookmark.Subscribe(r.plan.Slots, r.wake)}, nil
}

func (s *streamSink) describe(status *Status, _ progress) {
	if s.err == nil {
		status.Lag = s.bookmark.Lag()
	}
}

func (s *streamSink) setStalled(stalled bool) {
	if s.err == nil {
		s.bookmark.SetStalled(stalled)
	}
}

func (s *streamSink) release() {
	if s.err == nil {
		s.bookmark.Release()
	}
}

type streamReader struct {
	bookmark     *stream.Bookmark
	subscription *stream.Subscription
}

func (r streamReader) fill(s *step) (next int64, err error) {
	done, more, err := r.subscription.Read(func(rows *train.Train) error { return s.write(rows, nil) }, s.enough)
	if s.progress.Done = done; more {
		return s.began, err
	}
	return never, err
}

func (r streamReader) committed(at progress) { r.bookmark.Move(at.Done) }

func (r streamReader) close() { r.subscription.Close() }
