package pipeline

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/stream"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
)

// A lookup is made once, as of its row's commit. If what it consults is failing then, mending that later
// cannot correct the answer, so the row that looks it up fails too.

// lookupSide is all that the right input of a lookup descends from.
type lookupSide struct {
	nodes []*node
	views []*scan
}

// findLookupSide gives nil unless the box is a lookup that could consult something which fails.
func (n *node) findLookupSide() *lookupSide {
	if join, ok := n.box.Spec.(*graph.Join); !ok || !join.Lookup {
		return nil
	}
	p, side := n.pipeline, &lookupSide{}
	seen := map[*graph.Box]bool{}
	for open := []graph.Port{n.box.Inputs[graph.Right]}; len(open) > 0; open = open[1:] {
		box := open[0].Box
		if seen[box] || p.nodes[box.ID].flows {
			continue
		}
		seen[box], open = true, append(open, box.Inputs...)
		if s := p.scanAt(box); s == nil {
			side.nodes = append(side.nodes, p.nodes[box.ID])
		} else if s.planned.IsPersistent() {
			side.views = append(side.views, s)
		}
	}
	if len(side.nodes)+len(side.views) == 0 {
		return nil
	}
	return side
}

// checkLookup gives the rows of a train that are to be looked up. If the lookup fails, a query that skips failing rows
// drops them all. One that counts them lets them through, so that what it stores does not depend on any view's on_error.
func (n *node) checkLookup(t *train.Train) (*train.Train, error) {
	p := n.pipeline
	cause := n.lookupFailure()
	switch {
	case cause == nil:
	case p.failing != nil && !p.failing.HasFailedLookup():
		p.failing.SetFailedLookup(p.describeFailure(t, 0, cause))
		return t, p.holdOutput()
	case p.options.Failures == SkipFailures:
		for row := range t.Len {
			p.skipFailed(t, row, cause)
		}
		marks := train.New(t.Types())
		marks.Select(t, nil)
		return marks, nil
	}
	return t, nil
}

// lookupFailure says why the right input cannot be consulted now, or gives nil.
func (n *node) lookupFailure() error {
	p := n.pipeline
	for _, s := range n.lookup.views {
		if f := s.lookupFailure(); f != nil {
			return sqlerr.New(f.Code, `materialized view "%s" had a failing row when it was looked up`, f.View)
		}
	}
	if slices.ContainsFunc(n.lookup.nodes, func(n *node) bool { return n.failingRows > 0 }) {
		if f := p.failing.Example(); f != nil {
			return sqlerr.New(f.Code, "%s", f.Message)
		}
	}
	return nil
}

// lookupFailure says why the view that a scan follows cannot be consulted now, or gives nil. A persistent
// query goes by the log alone, as does a preview while it replays one.
func (s *scan) lookupFailure() *catalog.Failure {
	p := s.node.pipeline
	position := max(p.stamp.Position, s.contentsAt())
	if p.options.Persistent || s.followsWrites() && position <= p.limit {
		return s.stream.FailureAt(position)
	}
	if f := p.FirstFailure(stream.Inputs{s.input()}, position, position); f != nil {
		return &catalog.Failure{View: f.View.Name, Code: f.Row.Code}
	}
	return nil
}
