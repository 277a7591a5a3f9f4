package pipeline

import (
	"slices"

	"aurora-sql/exec/dataflow"
	"aurora-sql/exec/failing"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/watermark"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/commitlog"
)

// Status is the read-only view of a pipeline that any goroutine may use, without the host's lock.
type Status struct {
	log      *commitlog.Log
	graph    *graph.Graph
	boxes    *dataflow.Network
	progress *Progress
	scans    *Scans
	sharing  *Sharing
	errors   *rowErrors
}

// Graph is what the pipeline runs.
func (st *Status) Graph() *graph.Graph { return st.graph }

// Inputs lists the pipeline's scans.
func (st *Status) Inputs() stream.Inputs { return st.scans.inputs }

// Live lists the scans that never end.
func (st *Status) Live() stream.Inputs { return st.scans.liveInputs }

// IsContinuous reports whether there are any of those.
func (st *Status) IsContinuous() bool { return st.scans.isContinuous() }

// Position is the last that the pipeline has finished, or has had no need to run for.
func (st *Status) Position() int64 {
	inputs, _ := st.scans.liveInputs.Frontier(st.log.Head().Position, nil) // a failed input leaves the query where it is
	return st.ClearUpTo(st.progress.done.Load(), inputs)
}

// ClearUpTo takes a position that the pipeline has finished, and one up to which its inputs are complete. It gives
// the second if no commit between them needs the pipeline to run, and otherwise as far as is known to need none.
func (st *Status) ClearUpTo(done, inputs int64) int64 {
	for _, s := range st.scans.live {
		if s.stream.Stored().Last().Position <= done {
			continue
		}
		asleep := false
		if sub := s.subscriber.Load(); sub != nil {
			inputs, asleep = sub.SleptThrough(inputs)
		}
		if !asleep {
			return done
		}
	}
	return max(done, inputs)
}

// Meter gives what has been measured of the work that a box has really done.
func (st *Status) Meter(box int) graph.Meter { return st.boxes.Nodes()[box].Meter() }

// Meters gives the meter of each box, as it would stand if the pipeline had read the rows that a shared scan has let it sleep through.
func (st *Status) Meters() []graph.Meter {
	meters := make([]graph.Meter, len(st.boxes.Nodes()))
	for box := range meters {
		meters[box] = st.Meter(box)
	}
	for _, s := range st.scans.live {
		if sub := s.subscriber.Load(); sub != nil && s.key != nil {
			skipped, scanned := sub.Uncounted(), &meters[s.node.Box.ID]
			scanned.RowsIn, scanned.RowsOut = scanned.RowsIn+skipped, scanned.RowsOut+skipped
			meters[s.node.Next().Box.ID].RowsIn += skipped
		}
	}
	return meters
}

// Rejected counts the rows that have been skipped for being late, and for an error.
func (st *Status) Rejected() (late, failed int64) {
	return st.errors.late.Load(), st.errors.failed.Load()
}

// Failing is the rows that fail now. It is nil if they are skipped, or if the pipeline has been restored from a
// checkpoint that could not tell.
func (st *Status) Failing() *failing.Set { return st.errors.failing }

// HasTimers reports whether any box acts on deadlines of its own.
func (st *Status) HasTimers() bool { return st.boxes.HasTimers() }

// IsWaiting reports whether any box holds rows until a watermark comes.
func (st *Status) IsWaiting() bool { return st.boxes.IsWaiting() }

// Needs traces what each box waits for back to the streams that clients write.
func (st *Status) Needs() []watermark.Need {
	var t watermark.Tracer
	st.boxes.EachPublishedWait(func(w dataflow.Wait) {
		t.Branches = !st.sharing.linear || slices.ContainsFunc(st.scans.live, func(s *scan) bool { return s.stream.Producer() != nil })
		t.Trace(st.scans.inputs, w.Box, w.Port, w.Box.TimeColumn(w.Port), w.Watermark)
	})
	return t.Needs
}

// AwaitsClock reports whether a box waits for a watermark, and the clock could move that of any input.
func (st *Status) AwaitsClock() bool { return st.IsWaiting() && st.scans.liveInputs.MayFollowClock() }
