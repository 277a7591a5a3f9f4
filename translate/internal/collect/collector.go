// Package collect reads the calls that a SELECT computes in boxes of their own: aggregates, window functions
// with their frames, set-returning functions and GROUPING. Each stands in its expression as a column, and equal
// calls share one.
package collect

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/grouping"
	"aurora-sql/translate/internal/rel/ordering"
	"aurora-sql/translate/internal/routine"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/typing"
)

// Input is the rows that the calls of a SELECT are computed over.
type Input struct {
	Rows      rel.Relation // after FROM and WHERE
	Scope     *scope.Scope // the names that an aggregate's arguments see
	Resamples []*grouping.ResampleJoin
	IsGrouped bool // by a clause, whatever the calls
}

// Owns reports whether a column has a value for each row before grouping.
func (in Input) Owns(id int) bool {
	return in.Rows.Has(id) && !slices.Contains(in.Rows.Outer, id) ||
		slices.ContainsFunc(in.Resamples, func(join *grouping.ResampleJoin) bool { return slices.Contains(rel.CallIDs(join.Calls), id) })
}

// Calls is what has been collected. The aggregates of a RESAMPLE JOIN are added to that join instead.
type Calls struct {
	Aggregates []*rel.Call
	Overs      []*ordering.OverCall
	Sets       rel.SetCalls
	Indicators []grouping.Indicator
}

// Collector collects the calls of one SELECT. It implements bind.Collector.
type Collector struct {
	report   *diag.Reporter
	typer    *typing.Typer
	columns  *rel.Columns
	routines *routine.Inliner
	input    Input
	windows  []namedWindow
	Calls    Calls
}

// New makes a Collector.
func New(report *diag.Reporter, typer *typing.Typer, columns *rel.Columns, routines *routine.Inliner, input Input) *Collector {
	return &Collector{report: report, typer: typer, columns: columns, routines: routines, input: input}
}

const maxGroupingArgs = 31

// Grouping implements bind.Collector.
func (k *Collector) Grouping(b bind.Binder, node *pg.GroupingFunc) *expr.Expr {
	if len(node.Args) > maxGroupingArgs {
		return k.report.Invalid(sqlerr.New(sqlerr.TooManyArguments, "GROUPING must have fewer than %d arguments", maxGroupingArgs+1).At(node.Location))
	}
	args := lists.Map(node.Args, b.In("GROUPING", bind.AllowSubqueries).Bind)
	k.report.Charge(len(k.Calls.Indicators))
	for _, earlier := range k.Calls.Indicators {
		if slices.EqualFunc(earlier.Args, args, func(a, b scalar.Operand) bool { return a.Equal(b.Expr) }) {
			return k.columns.Ref(earlier.ID)
		}
	}
	id := k.columns.New("grouping", types.Int4.Type())
	k.Calls.Indicators = append(k.Calls.Indicators, grouping.Indicator{ID: id, Args: args})
	return k.columns.Ref(id)
}

// SetFunction implements bind.Collector.
func (k *Collector) SetFunction(call *expr.Expr, columns []builtin.Column, location int32) *expr.Expr {
	c := k.columns.NewSetCall(call, columns, location)
	k.report.Charge(len(k.Calls.Sets))
	same := func(other *rel.SetCall) bool {
		return other.Function == call.Name && slices.EqualFunc(other.Args, c.Args, (*expr.Expr).Equal) && !slices.ContainsFunc(c.Args, scalar.IsVolatile)
	}
	if at := slices.IndexFunc(k.Calls.Sets, same); at >= 0 {
		c = k.Calls.Sets[at]
	} else {
		nested, _ := k.Calls.Sets.NeededBy(c.Args...)
		for _, inner := range nested {
			c.Depth = max(c.Depth, inner.Depth+1)
		}
		k.Calls.Sets = append(k.Calls.Sets, c)
	}
	if c.IsRecord {
		return k.typer.Record(c.Names, k.columns.Refs(c.IDs))
	}
	return k.columns.Ref(c.IDs[0])
}
