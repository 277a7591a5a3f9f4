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
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/commitlog"
)

// Lookback says what a replay is for: the results of the commits after a position must come out right.
type Lookback struct {
	Position int64
	// Horizon is that of all the boxes together. If it is not Bounded they need all the history.
	graph.Horizon
	// Watermark is the least that a handover holds any box to, or math.MaxInt64 if all follow their inputs.
	Watermark int64
}

// LookBack gives the lookback from a position for the boxes of a graph that come before one.
func LookBack(g *graph.Graph, gate *graph.Box, position int64) Lookback {
	return Lookback{Position: position, Horizon: reach.Before(g, gate), Watermark: math.MaxInt64}
}

// Starts gives, for each live input, a position early enough that boxes filled from there send, after the
// lookback's position, just what they would have sent had they seen everything.
func (b Lookback) Starts(live stream.Inputs) []int64 {
	if b.Position < 1 || !b.Bounded {
		return slices.Repeat([]int64{1}, len(live))
	}
	if !b.Stateful && b.Watermark == math.MaxInt64 {
		return slices.Repeat([]int64{b.Position + 1}, len(live))
	}

	// No result still to come depends on a row further than the span behind the least watermark.
	least := b.Watermark
	for _, input := range live {
		for _, column := range input.Box.Schema.TimeColumns() {
			least = min(least, input.Stream.Stored().WatermarkAt(b.Position, input.Spec.Columns[column]))
		}
	}
	return lists.Map(live, func(input stream.Input) int64 {
		return min(b.Position+1, positionAtTime(input, saturating.Sub(least, b.Span), b.Position))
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
