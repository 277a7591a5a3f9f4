package exec

import (
	"context"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// A query that replaces another fills its boxes by replaying old input in silence, and sends its results from
// the switch on. Cutters make sure that it then sends what the old query had yet to, and nothing else.

// cutter stands at one box, and sees its trains.
type cutter interface {
	input(*train.Train) *train.Train
	output(*train.Train) *train.Train
	// earliest is the event time from which the replay has to give right results.
	earliest() int64
	// close is called at the end of the replay, while the query is still silent, and release once it is not.
	close() error
	release() error
	archive(*state.Archive)
}

// takeover is a pipeline's side of a handover.
type takeover struct {
	cutters  []cutter // upstream first
	switched bool
}

// Handover finds where a new query takes over from the one that feeds a relation, at a position that the old
// one has reached. It gives nil if neither can have held anything back from the other.
func (e *Engine) Handover(ctx context.Context, relation *catalog.Relation, next Query, position int64) (*catalog.Handover, error) {
	s, err := e.stream(relation.ID, relation.Name)
	if err != nil {
		return nil, err
	}
	q := s.producer()
	was, is := windowings(q.Graph), windowings(next.Graph)
	h := &catalog.Handover{Time: e.log.Head().Time, Rows: rowCutOf(s, relation, q.Query, next, position)}
	if h.Rows != nil {
		return h, nil
	}
	if len(was) == 0 || len(is) == 0 {
		return nil, nil
	}
	for _, input := range q.scans {
		if err := input.stream.await(ctx, position); err != nil {
			return nil, err
		}
	}
	closed, err := q.watermarksInto(ctx, was, position)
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
		cut := catalog.Cut{Watermark: train.NoWatermark, Sent: train.NoWatermark}
		if j >= 0 {
			cut = is[i].takeOver(was[j], closed[j])
		}
		h.Cuts = append(h.Cuts, cut)
	}
	return h, nil
}

// installCutters readies the boxes of a query that replaces another.
func (p *pipeline) installCutters() {
	if p.Handover == nil {
		return
	}
	for i, w := range windowings(p.Graph) {
		if i < len(p.Handover.Cuts) && p.Handover.Cuts[i].Watermark != train.NoWatermark {
			n := p.nodes[w.box.ID]
			n.cutter = &windowCutter{Cut: p.Handover.Cuts[i], node: n, column: w.column, seen: train.NoWatermark}
			p.cutters = append(p.cutters, n.cutter)
		}
	}
	if cut := p.Handover.Rows; cut != nil {
		p.output().cutter = &rowCutter{RowCut: *cut, node: p.output(), seen: train.NoWatermark}
		p.cutters = append(p.cutters, p.output().cutter)
	}
}

// earliestCut is the earliest event time that the replay has to go back to for a cutter's sake, or never.
func (p *pipeline) earliestCut() int64 {
	least := int64(never)
	for _, c := range p.cutters {
		least = min(least, c.earliest())
	}
	return least
}

func (p *pipeline) awaitsHandover() bool { return len(p.cutters) > 0 && !p.switched }

// handOver is called before anything of a position after the switch is sent.
func (p *pipeline) handOver() error {
	if !p.awaitsHandover() {
		return nil
	}
	silent := p.silent
	p.silent, p.current = true, nil
	for _, c := range p.cutters {
		if err := c.close(); err != nil {
			return err
		}
	}
	p.silent, p.switched = silent, true
	for _, c := range slices.Backward(p.cutters) { // downstream first, since the watermark that it has seen is the older
		if err := c.release(); err != nil {
			return err
		}
	}
	return nil
}

// archiveCutters is for a checkpoint, which is never made before the switch.
func (p *pipeline) archiveCutters(a *state.Archive) {
	p.switched = true
	for _, c := range p.cutters {
		c.archive(a)
	}
}

// selectRows copies some rows of a train, with its watermarks.
func selectRows(t *train.Train, rows []int32) *train.Train {
	selected := train.New(t.Types())
	selected.Select(t, rows)
	selected.Origins = nil // they may outlast the train that is being pushed
	return selected
}
