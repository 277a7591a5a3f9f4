package stream

import (
	"context"
	"iter"

	"aurora-sql/graph"
)

// Views may be layered so that the number of paths from one to its inputs doubles with each layer.
// Whatever walks upstream therefore has to visit each query once, and not once for each path.

// Input is a Scan box, and the stream that it reads.
type Input struct {
	Stream *Stream
	Box    *graph.Box
	Spec   *graph.Scan
}

// Inputs is some scans of one graph.
type Inputs []Input

// StreamAt gives the stream that a box scans, or nil.
func (in Inputs) StreamAt(box *graph.Box) *Stream {
	for _, input := range in {
		if input.Box == box {
			return input.Stream
		}
	}
	return nil
}

// IDs lists the relations that are scanned, one for each scan.
func (in Inputs) IDs() (ids []uint64) {
	for _, input := range in {
		ids = append(ids, input.Spec.Stream)
	}
	return ids
}

// LastCommit is the position of the newest commit to any of the inputs.
func (in Inputs) LastCommit() (position int64) {
	for _, input := range in {
		position = max(position, input.Stream.stored.Last().Position)
	}
	return position
}

// Await waits until all the inputs have their rows up to a durable position.
func (in Inputs) Await(ctx context.Context, position int64) error {
	for _, input := range in {
		if err := input.Stream.Await(ctx, position); err != nil {
			return err
		}
	}
	return nil
}

// Memo remembers the frontiers of the producers at which paths divide, while one frontier is worked out.
// It is nil until a producer needs one.
type Memo map[MemoKey]int64

// MemoKey is a question that has been put to a producer.
type MemoKey struct {
	Producer Producer
	Head     int64
}

// Frontier is the last position, up to a durable one, for which all the inputs are complete. Only a producer passes a memo.
func (in Inputs) Frontier(head int64, memo Memo) (_ int64, err error) {
	for _, input := range in {
		if q := input.Stream.Producer(); q != nil {
			if head, err = q.Frontier(head, memo); err != nil {
				return 0, err
			}
		}
	}
	return head, nil
}

// Upstream lists the inputs, and the live inputs of the queries that produce them, directly or not.
func (in Inputs) Upstream() iter.Seq[Input] {
	return func(yield func(Input) bool) {
		var w walk
		w.visit(in, yield)
	}
}

// walk is the producers that have been visited.
type walk struct{ seen map[Producer]bool }

func (w *walk) visit(in Inputs, yield func(Input) bool) (more bool) {
	for _, input := range in {
		if !yield(input) {
			return false
		}
		q := input.Stream.Producer()
		if q == nil || w.seen[q] {
			continue
		}
		if w.seen == nil {
			w.seen = map[Producer]bool{}
		}
		if w.seen[q] = true; !w.visit(q.Live(), yield) {
			return false
		}
	}
	return true
}

// UpstreamIDs is the set of the relations that Upstream lists.
func (in Inputs) UpstreamIDs() map[uint64]bool {
	ids := map[uint64]bool{}
	for input := range in.Upstream() {
		ids[input.Stream.Relation().ID] = true
	}
	return ids
}

// Root is some stream upstream that clients write to, or nil if there is none. A tick of it reaches the inputs.
func (in Inputs) Root() *Stream {
	for input := range in.Upstream() {
		if input.Stream.Producer() == nil {
			return input.Stream
		}
	}
	return nil
}
