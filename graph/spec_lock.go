package graph

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
)

// Lock locks the rows of tables from which each of its input's rows has come. Where another transaction has updated one
// meanwhile, it puts the newest version in its place, and sends the result if that still qualifies. Its input always ends.
type Lock struct {
	unbounded
	passesInput
	Tables []LockedTable `json:"Tables"`
	// Recheck, unless it is nil, is what a row has to satisfy again, and Derived the columns that are then computed again.
	Recheck *expr.Expr      `json:"Recheck"`
	Derived []DerivedColumn `json:"Derived"`
	// Count is how many rows are wanted for each value of the columns Per, or Unlimited. No more are locked.
	Count int64 `json:"Count"`
	Per   []int `json:"Per"`
	// IsLazy says that each row is sent before the next is locked, since its reader may not want that one.
	IsLazy bool `json:"IsLazy"`
	// Outer is set if the one table is on the nullable side of an outer join, as the target of a MERGE may be.
	Outer *OuterLock `json:"Outer"`
}

// OuterLock describes the outer join before a Lock. A row whose match has been deleted, or no longer matches, is sent on as one that
// has none.
type OuterLock struct {
	Mark int        `json:"Mark"` // the column that is NULL in a row without a match
	On   *expr.Expr `json:"On"`   // what a newer version has to satisfy to match, or nil
}

// LockedTable is one of the tables of a Lock.
type LockedTable struct {
	Number  int    `json:"Number"` // among all those that the statement locks
	Label   string `json:"Label"`
	Columns []int  `json:"Columns"` // the input column for each of the table's
}

// DerivedColumn is a column that has been computed from the row of a locked table.
type DerivedColumn struct {
	Column int        `json:"Column"`
	Value  *expr.Expr `json:"Value"`
}

// Kind implements Spec.
func (*Lock) Kind() string { return "Lock" }

// Describe implements Spec.
func (l *Lock) Describe(*Describer) string {
	return words(list(lists.Map(l.Tables, func(t LockedTable) string { return t.Label })), countClause("LIMIT", l.Count, Unlimited))
}

// Expressions implements Spec.
func (l *Lock) Expressions() []*expr.Expr {
	all := append(lists.Map(l.Derived, func(d DerivedColumn) *expr.Expr { return d.Value }), l.Recheck.Conjuncts()...)
	if l.Outer != nil {
		all = append(all, l.Outer.On.Conjuncts()...)
	}
	return all
}

// Narrow implements Spec.
func (l *Lock) Narrow(_ *Box, wanted []int) (Spec, []int) {
	return Edit(l, func(l *Lock) {
		l.Derived = lists.Filter(l.Derived, func(d DerivedColumn) bool { return slices.Contains(wanted, d.Column) })
	}), nil
}

// Renumber implements Spec.
func (l *Lock) Renumber(r Renumbering) Spec {
	n := r.input(0)
	return Edit(l, func(l *Lock) {
		l.Tables = lists.Map(l.Tables, func(t LockedTable) LockedTable { return LockedTable{t.Number, t.Label, n.columns(t.Columns)} })
		l.Derived = lists.Map(l.Derived, func(d DerivedColumn) DerivedColumn { return DerivedColumn{n(d.Column), n.expr(d.Value)} })
		l.Recheck, l.Per = n.expr(l.Recheck), n.columns(l.Per)
		if l.Outer != nil {
			l.Outer = &OuterLock{n(l.Outer.Mark), n.expr(l.Outer.On)}
		}
	})
}
