package stream

import (
	"iter"

	"aurora-sql/internal/base/lists"
)

// Follower is a running query with a live scan of a stream.
type Follower interface {
	// Output is the stream that it produces, or nil for a cursor.
	Output() *Stream
	// Alert is called on a cursor when a view that it reads may have begun to fail. It is to run up to
	// the position, though that may bring it no rows. Alert must not block.
	Alert(position int64)
}

type following struct {
	input    Input
	follower Follower
}

// Follow lists a query among the followers of each input, until cancel is called.
func (in Inputs) Follow(f Follower) (cancel func()) {
	keys := lists.Map(in, func(input Input) *following { return &following{input, f} })
	for _, key := range keys {
		key.input.Stream.followers.Store(key, nil)
	}
	return func() {
		for _, key := range keys {
			key.input.Stream.followers.Delete(key)
		}
	}
}

// Followers lists the live scans of the stream, each with its query.
func (s *Stream) Followers() iter.Seq2[Input, Follower] {
	return func(yield func(Input, Follower) bool) {
		s.followers.Range(func(key, _ any) bool {
			f := key.(*following)
			return yield(f.input, f.follower)
		})
	}
}

// AlertFollowers alerts the cursors that read a table or a view, directly or through other views, and wakes the subscribers of them all.
func (s *Stream) AlertFollowers(position int64) { s.alertFollowers(position, map[*Stream]bool{}) }

func (s *Stream) alertFollowers(position int64, seen map[*Stream]bool) {
	seen[s] = true
	s.progress.Notify()
	for _, f := range s.Followers() {
		if output := f.Output(); output == nil {
			f.Alert(position)
		} else if !seen[output] && output.Relation().HasContents() {
			output.alertFollowers(position, seen)
		}
	}
}
