package stream

import (
	"sync/atomic"

	"aurora-sql/exec/layout"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// Bookmark is a sink's place in a stream. Nothing after it is deleted.
type Bookmark struct {
	stream  *Stream
	sink    string
	done    atomic.Int64
	stalled atomic.Bool
}

// Bookmark marks a position as the last that a sink has dealt with. The caller holds the definitions lock.
func (s *Stream) Bookmark(sink string, done int64) *Bookmark {
	b := &Bookmark{stream: s, sink: sink}
	b.done.Store(max(done, s.stored.First()-1)) // a sink does not store that it has passed commits with no rows
	s.retention.bookmarks.Store(b, nil)
	return b
}

// Stream is the stream that it marks.
func (b *Bookmark) Stream() *Stream { return b.stream }

// Move lets go of the rows up to a position.
func (b *Bookmark) Move(done int64) {
	b.done.Store(done)
	if b.stream.retention.sinksMoved.Notify(); b.stream.retention.IsOverfull() {
		b.stream.registry.config.Overfull()
	}
}

// SetStalled says whether the sink has stopped, so that writes which it keeps over max_bytes must fail.
func (b *Bookmark) SetStalled(stalled bool) {
	b.stalled.Store(stalled)
	b.stream.retention.sinksMoved.Notify()
}

// Lag is how many positions the stream's newest rows are ahead.
func (b *Bookmark) Lag() int64 { return b.stream.stored.CommitsBehind(b.done.Load()) }

// Release removes the bookmark.
func (b *Bookmark) Release() {
	b.stream.retention.bookmarks.Delete(b)
	b.stream.retention.sinksMoved.Notify()
}

// Subscription reads a stream's rows from a bookmark on, with no boxes and no regard for time.
type Subscription struct {
	bookmark    *Bookmark
	slots       []int
	reader      *commitlog.Reader
	done        int64
	unsubscribe func()
}

// Subscribe begins to read some columns of the log. Wake, which must not block, is called when there may be more.
func (b *Bookmark) Subscribe(slots []int, wake func()) *Subscription {
	done := b.done.Load()
	return &Subscription{b, slots, b.stream.stored.NewReader(done+1, slots), done, b.stream.Subscribe(wake)}
}

// Read hands over the trains of whole commits, until there are no more or it has had enough. It gives
// the last position that it has dealt with.
func (t *Subscription) Read(take func(*train.Train) error, enough func() bool) (done int64, more bool, err error) {
	s := t.bookmark.stream
	limit, err := s.Frontier(s.registry.config.Log.Head().Position)
	for err == nil {
		var next commitlog.Stamp
		if next, more, err = t.reader.Peek(limit); !more || next.Position > t.done && enough() {
			break
		}
		t.done, err = next.Position, t.pass(take)
	}
	return t.done, more, err
}

func (t *Subscription) pass(take func(*train.Train) error) error {
	rows, err := layout.Read(t.reader, t.slots, t.bookmark.stream.Relation())
	if err != nil || rows.Len == 0 {
		return err
	}
	return take(&rows)
}

// Close ends the reading, and leaves the bookmark.
func (t *Subscription) Close() {
	t.unsubscribe()
	t.reader.Close()
}
