package persistent

import (
	"aurora-sql/catalog"
	"aurora-sql/exec/failing"
	"aurora-sql/exec/monitor"
	"aurora-sql/exec/replay"
)

// A view stores only its sound rows. It records when it has had failing ones, and its readers are given the error.

// Failures implements stream.Producer.
func (q *Query) Failures() *failing.History { return q.failures }

// recordFailing adds the outcome of a commit to the history.
func (q *Query) recordFailing(int64) error {
	rows := q.pipeline.Status.Failing()
	since, changed := rows.ChangedSince()
	if !changed {
		return nil
	}
	// A shared scan may have given several commits as one, and all that a new view has is of one position.
	position := min(max(since, q.definition.Position+1), q.pipeline.Stamp().Position)
	q.failures.Record(position, rows.Example(), q.Inputs().IDs())
	q.output.AlertFollowers(position)
	return nil
}

// KnowsFailingRows is false of a view that has to be rebuilt to tell whether any of its rows fail, because
// its state comes from a checkpoint that did not count them. If that checkpoint had seen none fail, and a rebuild
// is not possible or would make its lookups anew, the view is taken to have none.
func (m *Manager) KnowsFailingRows(relation *catalog.Relation) bool {
	q, _ := m.queryOf(relation)
	if q == nil {
		return true
	}
	switch rows := q.pipeline.Status.Failing(); {
	case rows == nil:
		return false
	case !rows.IsPresumed() || len(q.Graph().LookedUp()) > 0:
		return true
	}
	rebuild := replay.Replacement{Relation: relation, Graph: q.planned.Graph, Since: q.planned.Since, ReadFrom: relation.Query.Starts}
	return replay.PlanReplacement(m.runtime.Streams, rebuild, m.runtime.Log.Head().Position, m.runtime.Now()).Expired != ""
}

func describeFailing(status *monitor.QueryStatus, view *catalog.Relation, failures *failing.History) {
	if status.SkipsErrors = view.IsStream() || view.Options.SkipErrors; !status.SkipsErrors {
		if row := failures.Current(); row != nil {
			status.RowFailure = row.ViewError(view.Name, true).Message
		}
	}
}
