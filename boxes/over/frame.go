package over

import (
	"aurora-sql/graph"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/window"
)

// windowFrame is a frame and the aggregates over it. Both of its ends only move forward, so a row enters
// once and leaves once.
type windowFrame struct {
	graph.Frame
	start, end frameEdge

	calls   []graph.AggregateCall
	results []*train.Vector
	set     *aggregate.Set // nil if there are no calls
	queues  *window.Queues // nil too if no row ever leaves
	// latest is the state from which the last row of results was computed. If its frame has not moved, that row is
	// repeated.
	latest *frameState
}

// frameState is where a frame stands in one partition.
type frameState struct {
	start, end int64 // the positions of its first row and the one after its last
	left       int64 // rows before this position have left the aggregates
	entered    int64 // and those before this one have entered them
	total      int32 // the slot of the aggregates, if no row ever leaves
	queue      window.Queue
}

func (f *windowFrame) compile(input graph.Schema, order []graph.SortKey, env *eval.Env) (err error) {
	f.start = newFrameEdge(f.Unit, f.Start, false, input, order, env)
	f.end = newFrameEdge(f.Unit, f.End, true, input, order, env)
	if len(f.calls) == 0 {
		return nil
	}
	if f.set, err = aggregate.New(f.calls, input.Types()); err == nil && f.Start.Kind != graph.UnboundedPreceding {
		f.queues = window.NewQueues(f.set)
	}
	return err
}

func (f *windowFrame) open() frameState {
	f.latest = nil
	if f.set != nil && f.queues == nil {
		return frameState{total: f.set.Alloc()}
	}
	return frameState{}
}

func (f *windowFrame) close(at *frameState) {
	if f.queues != nil {
		f.queues.Leave(&at.queue, at.entered)
	} else if f.set != nil {
		f.set.Free(at.total)
	}
}

// move puts the frame around a partition's next row.
func (f *windowFrame) move(store *rowstore.Store, p *partition, at *frameState) {
	at.start, at.end = f.start.find(store, p, at.start), f.end.find(store, p, at.end)
}

// aggregate appends the aggregates over the frame as it stands. Those that fail are NULL.
func (f *windowFrame) aggregate(store *rowstore.Store, p *partition, at *frameState) error {
	if f.set == nil {
		return nil
	}
	if last := f.results[0].Len() - 1; f.latest == at && last >= 0 && at.left == at.start && at.entered >= at.end {
		for _, result := range f.results {
			result.AppendRow(result, last)
		}
		return nil
	}
	slot := f.catchUp(store, p, at)
	f.latest = at
	failures := f.set.Results([]int32{slot}, f.results)
	if f.queues != nil {
		f.set.Free(slot)
	}
	if len(failures) > 0 {
		f.latest = nil
		return failures[0].Err
	}
	return nil
}

// catchUp lets rows leave and enter, and returns a slot with the aggregates: a new one if rows can leave.
func (f *windowFrame) catchUp(store *rowstore.Store, p *partition, at *frameState) int32 {
	if f.queues == nil {
		for ; at.entered < at.end; at.entered++ {
			t, row := store.At(p.at(at.entered).ref)
			f.set.AddRow(at.total, t, row)
		}
		return at.total
	}
	f.queues.Leave(&at.queue, at.start-1)
	at.left, at.entered = at.start, max(at.entered, at.start)
	for ; at.entered < at.end; at.entered++ {
		slot := f.set.Alloc()
		t, row := store.At(p.at(at.entered).ref)
		f.set.AddRow(slot, t, row)
		f.queues.Push(&at.queue, at.entered, slot)
	}
	return f.queues.Sum(&at.queue)
}

// firstNeeded is the least position that the frame may read again, not counting pinned rows.
func (f *windowFrame) firstNeeded(at *frameState) int64 {
	if f.Start.Kind == graph.UnboundedPreceding {
		return at.end - 1
	}
	return min(at.start, at.end)
}

// includesPeers reports whether a row's frame is unknown until all the rows of the same time have come.
func (f *windowFrame) includesPeers() bool {
	return f.Unit != graph.Rows && f.End.Kind >= graph.CurrentRow
}

func (f *windowFrame) countsRowsAhead() bool { return f.Unit == graph.Rows && f.end.steps > 0 }

// finalAt is the watermark from which no row still to come can enter the frame of a partition's next row.
func (f *windowFrame) finalAt(p *partition) int64 {
	row := p.at(p.sent)
	switch {
	case f.End.Kind == graph.UnboundedFollowing:
		return endOfInput
	case f.end.distance != nil:
		limit, _ := f.end.distance.fromInt(row.value)
		return saturating.Add(limit, 1)
	case f.Unit == graph.Rows:
		if f.end.steps >= p.len()-p.sent {
			return endOfInput
		}
	case f.end.steps > p.last().group-row.group:
		return endOfInput
	case f.end.steps == p.last().group-row.group:
		return saturating.Add(p.last().value, 1)
	}
	return train.NoWatermark
}

// lifetime is how long after its time a row can enter the frame of a row still to come.
func (f *windowFrame) lifetime() int64 {
	switch {
	case f.Start.Kind >= graph.CurrentRow:
		return 0
	case f.start.distance != nil:
		return f.start.distance.longest()
	default:
		return unbounded
	}
}

func (f *windowFrame) archive(a *state.Archive, at *frameState, slots *state.IDs) {
	state.Int(a, &at.start, &at.end, &at.left, &at.entered)
	if f.queues != nil {
		f.queues.Archive(a, &at.queue, slots)
	} else if f.set != nil {
		a.ID(slots, &at.total)
	}
}

func (f *windowFrame) bytes() (size int) {
	if f.set != nil {
		size = f.set.Bytes()
	}
	if f.queues != nil {
		size += f.queues.Bytes()
	}
	return size
}
