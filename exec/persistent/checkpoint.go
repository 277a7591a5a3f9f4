package persistent

import (
	"context"
	"encoding/json"
	"errors"

	"aurora-sql/catalog"
	"aurora-sql/exec/checkpoint"
	"aurora-sql/exec/pipeline"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/state"
)

// Checkpoint implements checkpoint.Saver.
func (q *Query) Checkpoint() *checkpoint.Tracker { return &q.saved }

func (q *Query) requestCheckpoint() {
	q.saved.AddWork(checkpoint.IntervalRows)
	q.manager.config.WakeMaintenance()
}

// Draft implements checkpoint.Saver. The query stands still, at the end of a commit, while it is written out.
func (q *Query) Draft(ctx context.Context) (d *state.Draft, position int64, err error) {
	if q.pauseBetweenCommits(ctx) != nil {
		return nil, 0, context.Cause(ctx) // one that is stuck keeps the checkpoint that it has
	}
	defer q.running.Unlock()
	if !q.isReady() {
		return nil, 0, nil
	}
	q.saved.ResetWork()
	if position = q.pipeline.Progress.Done(); q.saved.Covers(position) {
		return nil, 0, nil
	}
	err = q.guard(func() (err error) {
		d, err = q.manager.config.Store.Draft(checkpoint.QueryFile(q.output.Relation().ID), func(a *state.Archive) {
			state.Int(a, &q.definition.Generation)
			archiveGraph(a, q.Graph())
			q.archiveState(a, q.pipeline)
		})
		return err
	})
	return d, position, err
}

// isReady reports whether the query has a state that could be saved. The caller holds q.running.
func (q *Query) isReady() bool {
	return q.health() == nil && q.started && !q.pipeline.Progress.IsReplaying()
}

// pauseBetweenCommits is pause that first has a query which is ready finish its commit.
func (q *Query) pauseBetweenCommits(ctx context.Context) error {
	return q.pause(ctx, func() {
		if q.isReady() {
			q.attempt(q.finishCommit)
		}
	})
}

// finishCommit brings the query to the end of a commit, and past those that it has slept through.
func (q *Query) finishCommit() error {
	if err := q.pipeline.FinishCommit(q.step); err != nil {
		return err
	}
	if reached, err := q.Frontier(min(q.Live().LastCommit(), q.manager.runtime.Log.Head().Position), nil); err == nil {
		q.pipeline.Sharing.SkipTo(reached)
	}
	defer q.Wake()
	return q.writer.publish()
}

func archiveGraph(a *state.Archive, g *graph.Graph) {
	var text []byte
	var err error
	if !a.Loading() {
		text, err = json.Marshal(g)
		a.Fail(err)
	}
	if state.Numbers(a, &text); a.Loading() {
		a.Check(json.Unmarshal(text, g) == nil && len(g.Boxes) > 0)
	}
}

// archiveState saves or restores all that follows the graph in a checkpoint.
func (q *Query) archiveState(a *state.Archive, p *pipeline.Pipeline) {
	p.Archive(a)
	q.service.drops.Archive(a, p)
	if p.ArchiveFailing(a) {
		q.failures.Archive(a)
	}
}

var errSuperseded = sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the checkpoint is that of a query which has been replaced")

// restore gives the query the pipeline of its checkpoint, if it has one for its present definition. It says why
// a checkpoint that may be that one cannot be read.
func (q *Query) restore(relation *catalog.Relation) (lost error) {
	defer func() {
		if cause := recover(); cause != nil {
			lost = sqlerr.New(sqlerr.DataCorrupted, "the checkpoint of %q cannot be understood: %v", q.name(), cause)
		}
	}()
	var p *pipeline.Pipeline
	size, err := q.manager.config.Store.Load(checkpoint.QueryFile(relation.ID), func(a *state.Archive) {
		var generation int64
		if state.Int(a, &generation); generation != q.definition.Generation {
			a.Fail(errSuperseded)
		}
		query := q.planned
		query.Graph = &graph.Graph{}
		if archiveGraph(a, query.Graph); a.Err() == nil {
			var err error
			p, err = q.newPipeline(relation, query)
			a.Fail(err)
		}
		if a.Err() == nil {
			q.resetExtras(relation)
			q.archiveState(a, p)
		}
	})
	switch {
	case errors.Is(err, errSuperseded):
		return nil
	case p == nil:
		return err
	case err != nil:
		p.Discard()
		return err
	}
	p.Restored()
	q.pipeline = p
	q.saved.Note(p.Progress.Done(), size, q.manager.runtime.Now())
	return nil
}
