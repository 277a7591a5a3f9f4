// Package fence shields boxes from watermarks that go back.
//
// The owner of a stream can take its watermark back, as after a mistake that sent it far ahead. The lower
// watermark comes on a train of no rows, and every box lowers its own watermarks as that train passes.
//
// A box that waits on time must not go back over what it has sent. Each of its inputs therefore has a fence,
// which holds the watermark at the least value that would have made the box send all that. To the box it is
// as if the watermark had never gone further, and rows behind the fence are out of order.
package fence

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/window"
)

// Set guards the inputs of one box that waits on time.
type Set struct {
	spec  graph.Spec
	ports []fence
	// finishing gives the watermark by which the box has sent all that a row of some time can be part of.
	// It is nil if no such watermark is known, and the box then keeps the one that it has.
	finishing func(time int64) int64
}

// fence guards one input.
type fence struct {
	column int   // or graph.None, if the input has no watermark that matters
	floor  int64 // the least watermark that the box is shown
	coming int64 // the last watermark that came
	// latest has the two greatest times of the rows that were not late. With two, one wild row that has
	// yet to be sent does not hide the rest.
	latest [2]int64
}

// New gives nil for a box that does not wait on time.
func New(box *graph.Box) *Set {
	columns := box.Spec.WaitsOn()
	if columns == nil {
		return nil
	}
	fences := &Set{spec: box.Spec, finishing: finishingOf(box)}
	for port, column := range columns {
		f := fence{graph.None, train.NoWatermark, train.NoWatermark, [2]int64{train.NoWatermark, train.NoWatermark}}
		if input := box.Input(port); column != graph.None && input.Endless && input.Columns[column].IsTime {
			f.column = column
		}
		fences.ports = append(fences.ports, f)
	}
	return fences
}

// Pass gives a train as the box is to see it. Rewinds says that the train lowers a watermark on purpose.
func (fs *Set) Pass(port int, t *train.Train, rewinds bool) *train.Train {
	f := &fs.ports[port]
	if f.column == graph.None {
		return t
	}
	times, before := t.Columns[f.column], f.coming
	if f.coming = times.Watermark; f.coming < before && rewinds {
		f.floor = fs.leastWatermark(port, max(before, f.floor))
	}
	if min(before, f.coming) < f.floor {
		t = Raise(t, f.column, f.floor)
	}
	f.noteTimes(t.Columns[f.column], t.Len, fs.finishing)
	return t
}

// Shown is the watermark that the box has been shown on a port.
func (fs *Set) Shown(port int) int64 { return max(fs.ports[port].coming, fs.ports[port].floor) }

// noteTimes updates latest. It goes backwards, since the last rows are likely to be the latest.
func (f *fence) noteTimes(times *train.Vector, rows int, finishing func(int64) int64) {
	for row, time := range slices.Backward(times.Ints[:rows]) {
		if time <= f.latest[1] || time == f.latest[0] || times.IsNull(row) {
			continue
		}
		if arrival := times.Arrival(row); arrival <= time || finishing == nil || arrival < finishing(time) {
			f.latest = [2]int64{max(time, f.latest[0]), min(time, f.latest[0])}
		}
	}
}

// latestBefore is an upper bound on the times, of those before a limit, that have come.
func (f *fence) latestBefore(limit int64) int64 {
	if f.latest[0] < limit {
		return f.latest[0]
	}
	return f.latest[1]
}

// leastWatermark is how far back the watermark of an input may go, given the one that the box has been shown.
// It is the lowest watermark that would have produced the same output so far.
func (fs *Set) leastWatermark(port int, shown int64) int64 {
	if fs.finishing == nil {
		return shown
	}
	sentBefore, least := shown, train.NoWatermark
	switch spec := fs.spec.(type) {
	case *graph.TimeWindow, *graph.Grid, *graph.Session, *graph.XSection, *graph.TopN: // these send only rows from before the watermark
	case interface{ Reach(port int) int64 }: // a join has let go of the other side's rows too
		span := spec.Reach(port)
		if other := fs.ports[1-port].latestBefore(saturating.Sub(shown, span)); other != train.NoWatermark {
			least = saturating.Sum(other, span, 1)
		}
	default: // the box may have sent a row that is just at the watermark
		sentBefore = saturating.Add(shown, 1)
	}
	if own := fs.ports[port].latestBefore(sentBefore); own != train.NoWatermark {
		least = max(least, fs.finishing(own))
	}
	return min(least, shown)
}

// finishingOf gives Set.finishing. It is exact for the kinds of box that are listed, and errs on the late side for any other.
func finishingOf(box *graph.Box) func(time int64) int64 {
	after := func(lengths ...int64) func(int64) int64 {
		length := saturating.Sum(lengths...)
		return func(time int64) int64 { return saturating.Add(time, length) }
	}
	switch spec := box.Spec.(type) {
	case *graph.TimeWindow:
		if spec.Labelled {
			return after(spec.Slack, 1)
		}
		windows := window.Of(spec.Windows)
		return func(time int64) int64 {
			end := windows.End(windows.Span(time).Last)
			if spec.Fill > 0 {
				end = windows.End(windows.Span(saturating.Sum(end, spec.Fill-1)).Last)
			}
			return saturating.Sum(end, spec.Slack)
		}
	case *graph.Grid:
		instants := window.Around(spec.Within, spec.Every, spec.Origin)
		return func(time int64) int64 {
			return saturating.Sum(max(instants.End(instants.Span(time).Last), time), spec.Slack)
		}
	case *graph.Session:
		return after(spec.Gap, spec.Slack)
	case *graph.RowWindow:
		return after(spec.Slack, 1)
	case *graph.Sort:
		return after(spec.Slack, 1)
	case *graph.Over: // it has let go of the rows that its frames in time no longer reach
		return after(max(1, timeFrames(box, spec).Span))
	case *graph.TopN, *graph.XSection, *graph.Join, *graph.AsOfJoin, *graph.ResampleJoin:
		return after(1)
	default:
		if horizon := spec.Horizon(box); horizon.Bounded {
			return after(horizon.Span, 1)
		}
		return nil
	}
}

// timeFrames is the horizon of those of an Over's calls whose frames are bounded in time.
func timeFrames(box *graph.Box, spec *graph.Over) graph.Horizon {
	bounded, probe := *spec, *spec
	bounded.Calls = nil
	for i, call := range spec.Calls {
		if probe.Calls = spec.Calls[i : i+1]; probe.Horizon(box).Bounded {
			bounded.Calls = append(bounded.Calls, call)
		}
	}
	return bounded.Horizon(box)
}

// Archive saves or restores the fences.
func (fs *Set) Archive(a *state.Archive) {
	for i := range fs.ports {
		if f := &fs.ports[i]; a.Version() >= state.WithFences {
			state.Int(a, &f.floor, &f.coming, &f.latest[0], &f.latest[1])
		} else {
			f.latest = [2]int64{saturating.Never, saturating.Never} // what the box has sent is unknown, so it cannot go back
		}
	}
}

// Raise gives a train whose column has at least some watermark. The rows behind that are marked as having
// arrived after it, so that boxes treat them as out of order.
func Raise(t *train.Train, column int, watermark int64) *train.Train {
	times := train.NewVector(t.Columns[column].Type)
	times.AppendRange(t.Columns[column], 0, t.Len)
	times.Watermark = max(watermark, t.Columns[column].Watermark)
	for row, time := range times.Ints {
		if time < watermark && times.Arrival(row) < watermark {
			times.SetArrival(row, watermark)
		}
	}
	raised := *t
	raised.Columns = slices.Clone(t.Columns)
	raised.Columns[column] = times
	return &raised
}
