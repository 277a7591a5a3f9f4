package persistent

import (
	"aurora-sql/exec/pipeline"
	"aurora-sql/graph"
)

// start readies the boxes and the readers. It returns false if a derived input has yet to catch up.
func (q *Query) start() (bool, error) {
	p, relation := q.pipeline, q.output.Relation()
	began := pipeline.Moment{Position: q.definition.Position, Time: q.definition.Time, Contents: q.definition.ContentsAt()}
	stored := q.output.Stored().Last().Position
	needed := max(began.Position, began.Contents, stored)
	if reached, _ := p.Status.Inputs().Frontier(needed, nil); reached < needed {
		return false, nil
	}
	restored := q.saved.Position() > 0
	start := q.planStart(began, stored, restored)
	if restored {
		p.Startup.Continue(start)
		return true, nil
	}
	located, err := p.Startup.Locate(start)
	if err != nil {
		return false, err
	}
	// A view that has yet to store its first rows stores only their net effect, and only what the query before it lacked.
	if !relation.IsStream() && stored <= began.Position && (q.definition.Generation > 0 || p.Graph().Output().Schema.Retracts) {
		if err := located.SendDifference(q.output.Heap()); err != nil {
			return false, err
		}
	}
	err = located.Prime(began.Position, relation)
	return err == nil, err
}

// planStart decides from which position the query sends, given the last of which output is stored.
func (q *Query) planStart(began pipeline.Moment, stored int64, restored bool) pipeline.Start {
	start := pipeline.Start{Moment: began, Retained: q.definition.Starts, OutputFrom: 1, SendFrom: stored + 1, HasShed: q.service.hasShed}
	switch isStream := q.output.Relation().IsStream(); {
	case !isStream && !restored:
		// All that a view has at first is the change of one position, that of its CREATE.
		if start.PresentAt = began.Position + 1; stored < start.PresentAt {
			start.SendFrom = 1
		}
	case isStream && q.definition.Generation > 0:
		start.OutputFrom, start.SendFrom = began.Position+1, max(began.Position, stored)+1
		if q.pipeline.AwaitsHandover() && !restored {
			start.PresentAt = began.Position + 1 // windows may be due at the switch itself
		}
	}
	if since := q.planned.Since; since.Kind == graph.SincePosition {
		start.OutputFrom, start.SendFrom = max(start.OutputFrom, since.Position), max(start.SendFrom, since.Position)
	}
	return start
}
