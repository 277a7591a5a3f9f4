package staging

import (
	"context"
	"log/slog"

	"aurora-sql/catalog"
	"aurora-sql/catalog/document"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/replay"
	"aurora-sql/graph"
	"aurora-sql/internal/base/clock"
	"aurora-sql/translate"
)

// Host is what staging needs of the database besides its catalog.
type Host struct {
	Engine    Engine
	Documents *document.Store
	IDs       *IDs
	Clock     clock.Clock
	Logger    *slog.Logger
	// LastValue gives how far a sequence has counted.
	LastValue func(sequence *catalog.Relation) int64
	// HasRows reports whether the log has any rows of a relation.
	HasRows func(id uint64) bool
	// CheckResume checks the SINCE POSITION of a persistent query that is about to start, if it has one.
	CheckResume func(context.Context, *translate.Plan) error
}

// Engine is the questions that staging may ask the engine. None of them changes what it runs.
type Engine interface {
	Starts(g *graph.Graph) (map[uint64]int64, error)
	RetainedFrom(relation *catalog.Relation) (int64, error)
	PositionOfRow(stream *catalog.Relation, rows int64) int64
	Timeline() int64
	Stale(mirror *catalog.Relation) error
	KnowsFailingRows(relation *catalog.Relation) bool
	PlanReplay(relation *catalog.Relation, query pipeline.Query, readFrom, lookedUpFrom map[uint64]int64) replay.Plan
}

// Engine returns the host's engine.
func (c *Change) Engine() Engine { return c.host.Engine }

// HasStoredRows reports whether a relation has any committed rows.
func (c *Change) HasStoredRows(r *catalog.Relation) bool { return c.host.HasRows(r.ID) }

// LastValue gives how far a sequence has counted.
func (c *Change) LastValue(sequence *catalog.Relation) int64 { return c.host.LastValue(sequence) }

// CheckResume checks the SINCE POSITION of a persistent query that is about to start, if it has one.
func (c *Change) CheckResume(plan *translate.Plan) error { return c.host.CheckResume(c.ctx, plan) }
