// Package job is what every running connector has: its definition, its stored progress and its status.
package job

import (
	"context"
	"log/slog"

	"aurora-sql/catalog"
	"aurora-sql/exec/rejects"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/transaction"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/translate"
)

// Engine is what connectors need of the engine.
type Engine interface {
	Begin() *transaction.Transaction
	Admit(ctx context.Context, relation *catalog.Relation, rows int) error
	Stream(relation *catalog.Relation) (*stream.Stream, error)
	Head() int64
	HasHad(position int64) bool
	Timeline() int64
}

// Host is what connectors run in.
type Host struct {
	Engine  Engine
	Rejects *rejects.List
	Memory  *memory.Budget
	Clock   clock.Clock
	Logger  *slog.Logger
	// Plan translates a stored connector, if its owner has the privileges that it needs.
	Plan func(*catalog.Relation, *catalog.Snapshot) (*translate.ConnectorPlan, eval.Env, error)
	// Spec describes a stored connector to its driver.
	Spec func(*catalog.Relation, *catalog.Snapshot) (*driver.Spec, error)
	// Metadata returns those keys of the log's metadata that have a prefix. Connectors store their progress there.
	Metadata func(prefix string) map[string][]byte
}

// Now is the time, as a timestamptz.
func (h *Host) Now() int64 { return datetime.FromTime(h.Clock.Now()) }
