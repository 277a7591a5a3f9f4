package exec

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/window"
)

// The owner of a stream can take its watermark back, as after a mistake that sent it far ahead. The lower
// watermark comes on a train of no rows, and every box lowers its own promises as that train passes.
//
// A box that waits on time must not go back over what it has sent. Each of its inputs therefore has a fence,
// which holds the watermark at the least value that would have made the box send all that. To the box it is
// as if the watermark had never gone further, and rows behind the fence are stragglers.

// fence guards one input of a box that waits on time.
type fence struct {
	column int   // or graph.None, if the input has no watermark that matters
	floor  int64 // the least watermark that the box is shown
	coming int64 // the last that came
	// latest has the two greatest times of the rows that counted. One wild row, which has yet to be sent,
	// so does not hide the rest.
	latest [2]int64
}

// addFences gives fences to a box that needs them.
func (n *node) addFences() {
	spec, ok := n.box.Spec.(graph.Timed)
	for port := 0; ok && port < len(n.box.Inputs); port++ {
		f := fence{graph.None, train.NoWatermark, train.NoWatermark, [2]int64{train.NoWatermark, train.NoWatermark}}
		if column, input := spec.TimeColumn(port), n.box.Input(port); column != graph.None && input.Endless && input.Columns[column].IsTime {
			f.column = column
		}
		n.fences = append(n.fences, f)
	}
}

// passFence gives a train as the box is to see it.
func (n *node) passFence(port int, t *train.Train) *train.Train {
	f := &n.fences[port]
	if f.column == graph.None {
		return t
	}
	times, before := t.Columns[f.column], f.coming
	if f.coming = times.Watermark; f.coming < before && n.pipeline.takingBack {
		f.floor = n.leastWatermark(port, max(before, f.floor))
	}
	if min(before, f.coming) < f.floor {
		t = keepPromise(t, f.column, f.floor)
	}
	f.noteTimes(t.Columns[f.column], t.Len, n.box.Spec)
	return t
}

// noteTimes goes backwards, since the last rows are likely to be the latest.
func (f *fence) noteTimes(times *train.Vector, rows int, spec graph.Spec) {
	for row, time := range slices.Backward(times.Ints[:rows]) {
		if time <= f.latest[1] || time == f.latest[0] || times.IsNull(row) {
			continue
		}
		if arrival := times.Arrival(row); arrival <= time || arrival < finishing(spec, time) {
			f.latest = [2]int64{max(time, f.latest[0]), min(time, f.latest[0])}
		}
	}
}

// latestBefore is a time that no row before a limit has passed.
func (f *fence) latestBefore(limit int64) int64 {
	if f.latest[0] < limit {
		return f.latest[0]
	}
	return f.latest[1]
}

// leastWatermark is one for an input that would have had the box send all that it has sent under a higher one.
func (n *node) leastWatermark(port int, shown int64) int64 {
	own := &n.fences[port]
	least := finishing(n.box.Spec, own.latestBefore(shown))
	switch spec := n.box.Spec.(type) {
	case *graph.Sort, *graph.Over, *graph.RowWindow: // these may have sent a row that is just at the watermark
		least = finishing(spec, own.latestBefore(window.Add(shown, 1)))
	case interface{ Reach(port int) int64 }: // a join has let go of the other side's rows too
		reach := spec.Reach(port)
		if other := n.fences[1-port].latestBefore(window.Sub(shown, reach)); other != train.NoWatermark {
			least = max(least, sum(other, reach, 1))
		}
	}
	return min(least, shown)
}

// finishing is the watermark by which a box has sent all that a row of some time can be part of. A kind
// of box that is not known here keeps the watermark that it has.
func finishing(spec graph.Spec, time int64) int64 {
	if time == train.NoWatermark {
		return time
	}
	switch spec := spec.(type) {
	case *graph.TimeWindow:
		if spec.Labelled {
			return sum(time, spec.Slack, 1)
		}
		windows := window.Of(spec.Windows)
		end := windows.End(windows.Span(time).Last)
		if spec.Fill > 0 {
			end = windows.End(windows.Span(sum(end, spec.Fill-1)).Last)
		}
		return sum(end, spec.Slack)
	case *graph.Grid:
		instants := window.Around(spec.Within, spec.Every, spec.Origin)
		return sum(max(instants.End(instants.Span(time).Last), time), spec.Slack)
	case *graph.Session:
		return sum(time, spec.Gap, spec.Slack)
	case *graph.RowWindow:
		return sum(time, spec.Slack, 1)
	case *graph.Sort:
		return sum(time, spec.Slack, 1)
	case *graph.Over: // it has let go of the rows that its frames no longer reach
		frames, _ := overReach(spec)
		return sum(time, frames.time)
	case *graph.TopN, *graph.XSection, *graph.Join, *graph.AsOfJoin, *graph.ResampleJoin:
		return sum(time, 1)
	}
	return never
}

// TakesBack implements boxes.Retreat.
func (n *node) TakesBack() bool { return n.pipeline.takingBack }

// takesBack notes the watermarks of the train that a live scan has read, and reports whether any is lower than before.
func (s *scan) takesBack(t *train.Train) (lower bool) {
	for i, column := range s.timeColumns {
		watermark := t.Columns[column].Watermark
		lower, s.promised[i] = lower || watermark < s.promised[i], watermark
	}
	return lower
}

// recallWatermarks finds those that stood before a train, for a scan that has just started or has left its feed.
// If the train takes one back, the boxes are shown it first: the scan may have passed over the train that raised it.
func (s *scan) recallWatermarks(t *train.Train) error {
	s.timeColumns = s.node.box.Schema.TimeColumns()
	s.promised = make([]int64, len(s.timeColumns))
	marks, lower := train.New(t.Types()), false
	for i, column := range s.timeColumns {
		s.promised[i] = s.stream.stored.WatermarkAt(s.node.pipeline.stamp.Position-1, s.spec.Columns[column])
		marks.Columns[column].Watermark = s.promised[i]
		lower = lower || t.Columns[column].Watermark < s.promised[i]
	}
	if !lower {
		return nil
	}
	return s.node.emit(marks)
}

func (n *node) archiveFences(a *state.Archive) {
	for i := range n.fences {
		if f := &n.fences[i]; a.Version() >= state.WithFences {
			state.Int(a, &f.floor, &f.coming, &f.latest[0], &f.latest[1])
		} else {
			f.latest = [2]int64{never, never} // what the box has sent is unknown, so it cannot go back
		}
	}
}
