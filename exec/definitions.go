package exec

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/exec/handover"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/replay"
	"aurora-sql/exec/table"
	"aurora-sql/graph"
)

// This file is the part of the Engine that DDL uses.

// HoldDefinitions is the lock for DDL. While it is held no query is resumed, and no history deleted.
func (e *Engine) HoldDefinitions(ctx context.Context) (release func(), err error) {
	return e.streams.HoldDefinitions(ctx)
}

// Attach makes an input stream or a table known to queries.
func (e *Engine) Attach(relation *catalog.Relation) { e.streams.Publish(e.streams.Define(relation)) }

// Derive makes a derived stream or a materialized view known to queries, and runs the query that
// writes it. One that already does must have been retired, or have failed.
func (e *Engine) Derive(relation *catalog.Relation, query pipeline.Query) error {
	return e.persistent.Derive(relation, query)
}

// Alter gives a stream new options or columns.
func (e *Engine) Alter(relation *catalog.Relation) error {
	e.maintenance.NoteGarbage() // it may have lost its unique_key
	return e.streams.Alter(relation)
}

// SetIndexes gives a table or a materialized view its indexes, before Attach or Derive if it is new. It does not block.
func (e *Engine) SetIndexes(relation uint64, indexes []*graph.Index) {
	e.streams.SetIndexes(relation, indexes)
}

// Rename gives a stream a definition that differs only in its names, or in what else the engine does not act on.
func (e *Engine) Rename(relation *catalog.Relation) { e.streams.Rename(relation) }

// Detach forgets a stream, and stops the query that writes it if there is one.
func (e *Engine) Detach(id uint64) {
	if e.streams.Remove(id) {
		e.maintenance.NoteDrop()
	}
}

// Resume starts a failed query again, and reports whether it had failed. The caller holds the definitions lock.
func (e *Engine) Resume(relation *catalog.Relation) (bool, error) {
	return e.persistent.Resume(relation)
}

// Await waits until a persistent query, and the heap of its view, have caught up with every commit so far.
func (e *Engine) Await(ctx context.Context, relation *catalog.Relation) error {
	s, err := e.streams.Get(relation.ID, relation.Name)
	if err != nil {
		return err
	}
	if err = s.Await(ctx, e.Head()); err == nil && relation.HasContents() {
		_, err = s.Heap().RowsAt(table.Newest)
	}
	return err
}

// Starts gives the first position that each stream under a graph retains, or will once it is created.
func (e *Engine) Starts(g *graph.Graph) (map[uint64]int64, error) {
	return replay.Retained(e.streams, g, e.runtime.Now())
}

// PlanReplay says what a new query has to read again to replace that of a relation. It takes the positions from
// which the old query has read each stream, and has looked up each table.
func (e *Engine) PlanReplay(relation *catalog.Relation, query pipeline.Query, readFrom, lookedUpFrom map[uint64]int64) replay.Plan {
	return e.PlanReplayAt(e.Head(), relation, query, readFrom, lookedUpFrom)
}

// PlanReplayAt is PlanReplay for a query that would take over after some position.
func (e *Engine) PlanReplayAt(position int64, relation *catalog.Relation, query pipeline.Query, readFrom, lookedUpFrom map[uint64]int64) replay.Plan {
	r := replay.Replacement{Relation: relation, Graph: query.Graph, Since: query.Since, ReadFrom: readFrom, LookedUpFrom: lookedUpFrom}
	return replay.PlanReplacement(e.streams, r, position, e.runtime.Now())
}

// Retire holds persistent queries that are to be replaced, and returns the positions at which they stand. Unless other
// queries are then derived in their places, the caller must resume them.
func (e *Engine) Retire(ctx context.Context, relations []*catalog.Relation) (positions []int64, resume func(), err error) {
	return e.persistent.Retire(ctx, relations)
}

// Handover finds where a new query takes over from a retired one. It gives nil if neither can have held anything back from the other.
func (e *Engine) Handover(ctx context.Context, relation *catalog.Relation, next pipeline.Query, position int64, cause handover.Cause) (*catalog.Handover, error) {
	return e.persistent.Handover(ctx, relation, next, position, cause)
}

// Failures lists when a view could not be looked up, through the position at which its query has been retired.
func (e *Engine) Failures(view *catalog.Relation, through int64) []catalog.Failure {
	if s := e.streams.Find(view.ID); s != nil {
		return s.FailuresThrough(through)
	}
	return nil
}

// KnowsFailingRows is false of a view that has to be rebuilt to tell whether any of its rows fail.
func (e *Engine) KnowsFailingRows(relation *catalog.Relation) bool {
	return e.persistent.KnowsFailingRows(relation)
}

// AnnounceOnError is called within the commit that changes a view's on_error. Queries that look the view up
// wait at that position until settle is called.
func (e *Engine) AnnounceOnError(view *catalog.Relation, position int64) (settle func(committed bool)) {
	return e.streams.AnnounceOnError(view, position)
}
