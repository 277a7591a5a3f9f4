// Package planner connects the relational planners of one translation to each other.
package planner

import (
	"aurora-sql/catalog"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/present"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/decorrelate"
	"aurora-sql/translate/internal/rel/exactjoin"
	"aurora-sql/translate/internal/rel/grouping"
	"aurora-sql/translate/internal/rel/joins"
	"aurora-sql/translate/internal/rel/locking"
	"aurora-sql/translate/internal/rel/ordering"
	"aurora-sql/translate/internal/typing"
)

// Planners is the relational planners, each of which is built on those before it.
type Planners struct {
	Columns    *rel.Columns
	Build      *rel.Builder
	Exact      *exactjoin.Tracker
	Joins      *joins.Planner
	Grouping   *grouping.Planner
	Ordering   *ordering.Planner
	Subqueries *decorrelate.Planner
	Locking    *locking.Planner
}

// New makes planners whose scans follow their input if live is set, and otherwise read what is stored and end.
func New(report *diag.Reporter, typer *typing.Typer, clock *present.Tracker, among *catalog.Snapshot, live bool) Planners {
	// The planner of subqueries is built on the others, and they call back into it.
	supplier := &struct{ rel.Supplier }{}
	p := Planners{Columns: rel.NewColumns(report)}
	p.Build = rel.NewBuilder(report, typer, clock, p.Columns, supplier, live)
	p.Exact = exactjoin.NewTracker(report, p.Columns, p.Build, among)
	p.Joins = joins.NewPlanner(report, typer, clock, p.Columns, p.Build, p.Exact, supplier)
	p.Grouping = grouping.NewPlanner(report, typer, p.Columns, p.Build, p.Exact, p.Joins, supplier)
	p.Ordering = ordering.NewPlanner(report, typer, p.Columns, p.Build, p.Grouping)
	p.Subqueries = decorrelate.NewPlanner(report, typer, p.Columns, p.Build, p.Joins, p.Grouping)
	p.Locking = locking.NewPlanner(report, typer, p.Columns, p.Build)
	supplier.Supplier = p.Subqueries
	return p
}
