// Package replay works out how much of the log a query has to read again to rebuild its state, and whether
// doing so is sure to give the state that it had. It keeps no state of its own.
package replay

import (
	"cmp"
	"math"
	"slices"

	"aurora-sql/exec/reach"
	"aurora-sql/exec/stream"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/window"
)

// Horizon is the reason to replay: the results of the commits after a position must come out right.
type Horizon struct {
	Position int64
	// Reach is that of the boxes. If it is not Bounded they need all the history.
	Reach   reach.Reach
	Bounded bool
	// Watermark is the least that any box is held to, if that may be earlier than those of the inputs, and otherwise NoCut.
	Watermark int64
}

// NoCut is the Watermark of a horizon whose boxes all follow their inputs.
const NoCut = math.MaxInt64

// HorizonBefore gives the horizon at a position for the boxes of a graph that come before one.
func HorizonBefore(g *graph.Graph, last *graph.Box, position int64) Horizon {
	h := Horizon{Position: position, Watermark: NoCut}
	h.Reach, h.Bounded = reach.Before(g, last)
	return h
}

// Starts gives, for each live input, a position early enough that boxes filled from there send, after the
// horizon, just what they would have sent had they seen everything.
func (h Horizon) Starts(live stream.Inputs) []int64 {
	if h.Position < 1 || !h.Bounded {
		return slices.Repeat([]int64{1}, len(live))
	}
	if !h.Reach.Holds && h.Watermark == NoCut {
		return slices.Repeat([]int64{h.Position + 1}, len(live))
	}

	// No result still to come depends on a row further than the reach behind the least watermark.
	least := h.Watermark
	for _, input := range live {
		for _, column := range input.Box.Schema.TimeColumns() {
			least = min(least, input.Stream.Stored().WatermarkAt(h.Position, input.Spec.Columns[column]))
		}
	}
	return lists.Map(live, func(input stream.Input) int64 {
		return min(h.Position+1, positionAtTime(input, window.Sub(least, h.Reach.Time), h.Position))
	})
}

// positionAtTime gives a position before which all the input's time columns are earlier than a time.
func positionAtTime(input stream.Input, time, position int64) int64 {
	var byEvent, byCommit bool
	for _, column := range input.Box.Schema.TimeColumns() {
		byCommit = byCommit || input.Spec.Columns[column] == commitlog.CommitTime
		byEvent = byEvent || input.Spec.Columns[column] != commitlog.CommitTime
	}
	switch {
	case byEvent && byCommit: // nothing bounds how far apart the two are
		return 1
	case byEvent:
		return input.Stream.Stored().PositionAtEventTime(time)
	case byCommit:
		return input.Stream.Stored().PositionAtCommitTime(time)
	}
	return position + 1 // with no time column it feeds no box that holds rows for a bounded time
}

// Gate is the box of a cursor before which the results of replayed commits are dropped. A final LIMIT
// counts only the rows that are sent.
func Gate(g *graph.Graph) *graph.Box { return cmp.Or(g.FinalLimit(), g.Output()) }
