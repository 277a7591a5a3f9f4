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
	boxes []*graph.Box
	views []*scan
}

// findLookupSide gives nil unless the box is a lookup that could consult something which fails.
func (e *rowErrors) findLookupSide(lookup *graph.Box) *lookupSide {
	if join, ok := lookup.Spec.(*graph.Join); !ok || !join.Lookup {
		return nil
	}
	side := &lookupSide{}
	seen := map[*graph.Box]bool{}
	for open := []graph.Port{lookup.Inputs[graph.Right]}; len(open) > 0; open = open[1:] {
		box := open[0].Box
		if seen[box] || e.boxes.Nodes()[box.ID].Flows {
			continue
		}
		seen[box], open = true, append(open, box.Inputs...)
		if s := e.scans.at(box); s == nil {
			side.boxes = append(side.boxes, box)
		} else if s.planned.IsPersistent() {
			side.views = append(side.views, s)
		}
	}
	if len(side.boxes)+len(side.views) == 0 {
		return nil
	}
	return side
}

// checkLookup gives the rows of a train that are to be looked up. If the lookup fails, a query that skips failing rows
// drops them all. One that counts them lets them through, so that what it stores does not depend on any view's on_error.
func (e *rowErrors) checkLookup(side *lookupSide, t *train.Train) (*train.Train, error) {
	cause := e.lookupFailure(side)
	switch {
	case cause == nil:
	case e.failing != nil && !e.failing.HasFailedLookup():
		e.failing.SetFailedLookup(e.describeFailure(t, 0, cause))
		return t, e.holdOutput()
	case e.options.Failures == SkipFailures:
		for row := range t.Len {
			e.skipFailed(t, row, cause)
		}
		marks := train.New(t.Types())
		marks.Select(t, nil)
		return marks, nil
	}
	return t, nil
}

// lookupFailure says why the right input cannot be consulted now, or gives nil.
func (e *rowErrors) lookupFailure(side *lookupSide) error {
	for _, s := range side.views {
		if f := s.lookupFailure(); f != nil {
			return sqlerr.New(f.Code, `materialized view "%s" had a failing row when it was looked up`, f.View)
		}
	}
	if slices.ContainsFunc(side.boxes, func(box *graph.Box) bool { return e.failingByBox[box.ID] > 0 }) {
		if f := e.failing.Example(); f != nil {
			return sqlerr.New(f.Code, "%s", f.Message)
		}
	}
	return nil
}

// lookupFailure says why the view that a scan follows cannot be consulted now, or gives nil. A persistent
// query goes by the log alone, as does a preview while it replays one.
func (s *scan) lookupFailure() *catalog.Failure {
	position := max(s.progress.stamp.Position, s.contentsAt())
	if s.set.options.Persistent || s.followsWrites() && position <= s.progress.limit {
		return s.stream.FailureAt(position)
	}
	if f := s.set.FirstFailure(stream.Inputs{s.input()}, position, position); f != nil {
		return &catalog.Failure{View: f.View.Name, Code: f.Row.Code}
	}
	return nil
}
