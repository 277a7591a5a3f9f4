// Package handover lets a persistent query take the place of another without losing or repeating a result.
//
// The new query fills its boxes by replaying old input with its output suppressed, and sends its results from
// the switch on. Plan records how far the old query had got, in a catalog.Handover that is stored with the new
// definition. A Takeover applies that to the new query's boxes, so that they send what the old query had yet to,
// and nothing else. It belongs to the goroutine that drives that query.
package handover

import (
	"cmp"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// Change is the replacement of a relation's query.
type Change struct {
	Relation *catalog.Relation // the new definition
	Output   *commitlog.Stream // what the old query has written
	Old, New *graph.Graph
	Since    graph.Since // of the new query
	Position int64       // of the switch, which the old query has reached
	Time     int64
	Cause
	// Before is the handover by which the old query began, if any.
	Before catalog.Handover
}

// Cause is what an erasure has to do with a change.
type Cause struct {
	Erases      bool // the commit erases rows of the old query's input
	IsSameQuery bool // and nothing else has made it replace the query
}

// Old is the query that is being replaced.
type Old interface {
	// Shown gives the watermarks that its windows had seen at the switch.
	Shown([]Window) ([]int64, error)
	// Trace runs the graph of an OpenRows up to the switch.
	Trace(*OpenRows) error
}

// Plan finds where the new query takes over. It gives nil if neither query can have held anything back from the other.
func Plan(c Change, old Old) (*catalog.Handover, error) {
	if cut := c.rowCut(); cut != nil {
		return c.handOverRows(cut)
	}
	h, err := c.windowCuts(old)
	if err != nil || !c.replaysOpenRows() {
		return h, err
	}
	open := newOpenRows(boundedByRows(c.Old))
	if err := old.Trace(open); err != nil {
		return nil, err
	}
	h = cmp.Or(h, &catalog.Handover{Time: c.Time})
	if h.Spent = open.spent(c.Before.Spent); h.Spent != nil && len(h.Cuts) > 0 {
		h.Cuts[0].Sent = train.NoWatermark // it is given no row that has been sent
	}
	return h, nil
}

// replaysOpenRows reports whether the windows that a stream has sent may have other bounds than a replay would draw.
func (c Change) replaysOpenRows() bool {
	if !c.Relation.IsStream() || c.Since.Kind == graph.SinceNow || !c.Erases && c.Before.Spent == nil {
		return false
	}
	was, is := boundedByRows(c.Old), boundedByRows(c.New)
	return was != nil && is != nil && overlap(was) == overlap(is)
}

func (c Change) windowCuts(query Old) (*catalog.Handover, error) {
	was, is, h := Windows(c.Old), Windows(c.New), &catalog.Handover{Time: c.Time}
	if len(was) == 0 || len(is) == 0 {
		return nil, nil
	}
	closed, err := query.Shown(was)
	if err != nil {
		return nil, err
	}
	for i, old := range was {
		if closed[i] != train.NoWatermark {
			closed[i] = old.closedBy(closed[i])
		}
	}
	h.Closed = closed[len(was)-1]
	for i, j := range predecessors(is, was) {
		cut := catalog.WindowHandover{Watermark: train.NoWatermark, Sent: train.NoWatermark}
		if j >= 0 {
			cut = is[i].takeOver(was[j], closed[j])
		}
		h.Cuts = append(h.Cuts, cut)
	}
	return h, nil
}
