// Package locking plans the locks on rows that SELECT … FOR UPDATE, UPDATE, DELETE and MERGE take.
//
// A Lock box comes after the joins, the filters and the sort, so that it locks only the rows that count. If it meets a row
// that has been updated, it has to redo their work for that row alone. So the planner reads that work back from the graph.
package locking

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/typing"
)

// Strength is how much a lock keeps others from doing to a row. The zero value is no lock.
type Strength uint8

// The strengths, from the weakest.
const (
	KeyShare Strength = iota + 1
	Share
	NoKeyUpdate
	Update
)

func (s Strength) String() string {
	return [...]string{KeyShare: "FOR KEY SHARE", Share: "FOR SHARE", NoKeyUpdate: "FOR NO KEY UPDATE", Update: "FOR UPDATE"}[s]
}

// Policy is what to do about a row that another transaction has locked. Of two, the greater applies.
type Policy uint8

// The policies.
const (
	Wait Policy = iota
	SkipLocked
	NoWait
)

// Mode is what a locking clause asks for.
type Mode struct {
	Strength Strength
	Policy   Policy
}

// Join gives what two clauses ask for together.
func (m Mode) Join(other Mode) Mode {
	return Mode{max(m.Strength, other.Strength), max(m.Policy, other.Policy)}
}

func (m Mode) String() string {
	return m.Strength.String() + [...]string{SkipLocked: " SKIP LOCKED", NoWait: " NOWAIT"}[m.Policy]
}

// Table is one appearance of a table whose rows are locked.
type Table struct {
	Relation *catalog.Relation
	Mode
	IsTarget bool // the statement goes on to update or delete the rows
	// Fixed lists the columns on which more depends than a Lock box can compute again, such as a correlated subquery.
	// If a row turns out to have changed in one of them, the statement has to start over.
	Fixed []int
	// Mark is set for a table on the nullable side of an outer join. It is the column that is NULL in the rows without a match.
	Mark *expr.Expr

	scan *graph.Box
	ids  []int // of its columns, at the level of the query that is being translated
}

// NewTable notes the scan of a table whose rows are to be locked.
func NewTable(relation *catalog.Relation, scan rel.Relation, mode Mode) *Table {
	return &Table{Relation: relation, Mode: mode, scan: scan.Box(), ids: scan.IDs}
}

// Use is a table or a view to which a locking clause applies. That takes the privilege to update it.
type Use struct {
	Relation *catalog.Relation
	View     *catalog.Relation // whose text names it, and whose owner therefore needs the privilege; or nil
	Strength Strength
}

// Locks is all that a statement locks.
type Locks struct {
	Tables []*Table // by graph.LockedTable.Number
	Uses   []Use
}

// MayStartOver reports whether the statement can meet a change that it is unable to follow.
func (l Locks) MayStartOver() bool {
	return slices.ContainsFunc(l.Tables, func(t *Table) bool { return len(t.Fixed) > 0 })
}

// Planner plans the locks of one translation.
type Planner struct {
	Locks

	report  *diag.Reporter
	typer   *typing.Typer
	columns *rel.Columns
	build   *rel.Builder
}

// NewPlanner makes a Planner.
func NewPlanner(report *diag.Reporter, typer *typing.Typer, columns *rel.Columns, build *rel.Builder) *Planner {
	return &Planner{report: report, typer: typer, columns: columns, build: build}
}

// Carry materializes a subquery, with more columns after its own, by which the rows of some of its tables reach a Lock outside it.
func (p *Planner) Carry(r rel.Result, tables []*Table, materialize func(rel.Result) rel.Relation) rel.Relation {
	if p.report.Failed() {
		return materialize(r)
	}
	next := len(r.Outputs)
	for _, table := range tables {
		for _, column := range p.columns.Refs(table.ids) {
			r.Outputs = append(r.Outputs, scalar.Output{Operand: scalar.Synthetic(column)})
		}
	}
	rows := materialize(r)
	for _, table := range tables {
		table.ids, next = rows.IDs[next:next+len(table.ids)], next+len(table.ids)
	}
	return rows
}

// Lock locks the rows of some tables from which the first so many rows of a relation have come.
func (p *Planner) Lock(in rel.Relation, tables []*Table, count int64) rel.Relation {
	if len(tables) == 0 || p.report.Failed() {
		return in
	}
	spec := &graph.Lock{Count: count, IsLazy: !tables[0].IsTarget}
	if count != graph.Unlimited {
		spec.Per = in.Positions(in.Outer)
	}
	for _, table := range tables {
		if !in.HasAll(table.ids) {
			p.report.Fail(sqlerr.Unsupported("%s of table %q in this query", table.Strength, table.Relation.Name))
			return in
		}
		label := table.Relation.Name
		if !table.IsTarget {
			label += " " + table.String()
		}
		spec.Tables = append(spec.Tables, graph.LockedTable{Number: len(p.Tables), Label: label, Columns: in.Positions(table.ids)})
		if p.Tables = append(p.Tables, table); table.Mark != nil {
			spec.Outer = &graph.OuterLock{Mark: in.Position(table.Mark.Index)}
		}
	}
	trace(p, tables, in.Box()).describe(spec, in.Box())
	return p.build.Add(spec, in.IDs, in.Times(), in)
}
