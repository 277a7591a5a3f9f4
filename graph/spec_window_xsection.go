package graph

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/types"
)

// XSection has one open window for each key, which takes rows as they arrive. Its bounds are the least
// time and the greatest, and it has no time column.
type XSection struct {
	Grouping
	// Until closes a window. Its columns are UntilCalls, over the window's rows so far, followed by the
	// columns of the newest of those rows. It may be nil.
	Until      *expr.Expr      `json:"Until"`
	UntilCalls []AggregateCall `json:"UntilCalls"`
	// Timeout, unless 0, closes a window that many microseconds after its first row was committed.
	Timeout int64 `json:"Timeout"`
	// Committed is the column that holds the time of each row's commit, if the input is not live. Otherwise it is None.
	Committed int `json:"Committed"`
}

// Kind implements Spec.
func (*XSection) Kind() string { return "XSection" }

// Describe implements Spec.
func (x *XSection) Describe(d *Describer) string {
	var until, timeout string
	if x.Until != nil {
		until = d.expr(x.Until, slices.Concat(formatCalls(x.UntilCalls, d.Inputs[0]), d.Inputs[0]))
	}
	if x.Timeout != 0 {
		timeout = d.Length(types.Interval, x.Timeout)
	}
	return x.describe(d, clause("UNTIL", until), clause("TIMEOUT", timeout))
}

// Origins implements Spec.
func (x *XSection) Origins(_ *Box, column int) []Origin { return x.origins(column, Origin{}, Origin{}) }

// Expressions implements Spec.
func (x *XSection) Expressions() []*expr.Expr { return x.Until.Conjuncts() }

// Renumber implements Spec.
func (x *XSection) Renumber(r Renumbering) Spec {
	return Edit(x, func(x *XSection) {
		x.Grouping, x.Committed = x.renumbered(r), r.input(0).optional(x.Committed)
		x.RenumberUntil(r.input(0))
	})
}

// RenumberUntil makes the closing condition and its calls read other input columns.
func (x *XSection) RenumberUntil(to func(column int) int) {
	if x.Until == nil {
		return
	}
	calls := len(x.UntilCalls)
	x.UntilCalls = numbering(to).calls(x.UntilCalls)
	x.Until = x.Until.Renumber(func(column int) int {
		if column < calls {
			return column
		}
		return calls + to(column-calls)
	})
}

// Horizon implements Spec. An open window may have begun at any time.
func (*XSection) Horizon(*Box) Horizon { return forever }

// Clone implements Windowed.
func (x XSection) Clone() Windowed { return &x }
