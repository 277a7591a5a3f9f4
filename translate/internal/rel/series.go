package rel

import (
	"cmp"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
)

// SetCall is the call of a set-returning function. Without a function, it is the one value of its argument.
type SetCall struct {
	Function string
	Args     []*expr.Expr
	Names    []string // of its columns, whatever aliases they get
	IDs      []int
	IsRecord bool // it gives the fields of a record as columns
	Depth    int  // how deeply other such calls are nested in its arguments
}

// NewSetCall allots the columns of a resolved call. defined is its column definition list, if it has one.
func (cs *Columns) NewSetCall(call *expr.Expr, defined []builtin.Column, location int32) *SetCall {
	c, columns := &SetCall{Args: []*expr.Expr{call}}, []builtin.Column(nil)
	if call.Op == expr.Call && builtin.ReturnsSet(call.Name) {
		c, columns = &SetCall{Function: call.Name, Args: call.Args, IsRecord: call.Type == types.Record.Type()}, builtin.SetColumns(call)
	}
	problem := ""
	switch {
	case len(defined) > 0 && !c.IsRecord:
		problem = `a column definition list is only allowed for functions returning "record"`
	case len(defined) > 0 && len(columns) > 0:
		problem = "a column definition list is redundant for a function with OUT parameters"
	case len(defined) > 0:
		columns = defined
	case c.IsRecord && len(columns) == 0:
		problem = `a column definition list is required for functions returning "record"`
	}
	if problem != "" {
		cs.report.Fail(sqlerr.New(sqlerr.SyntaxError, "%s", problem).At(location))
	}
	if len(columns) == 0 {
		columns = []builtin.Column{{Type: call.Type}}
	}
	for _, column := range columns {
		c.Names, c.IDs = append(c.Names, column.Name), append(c.IDs, cs.NewOf(cmp.Or(column.Name, expr.PlainName(c.Function)), column.Type, c.Args...))
	}
	return c
}

// SetCalls is a list of calls, in which each comes after those that are nested in its arguments.
type SetCalls []*SetCall

// Args lists the arguments of all the calls.
func (calls SetCalls) Args() []*expr.Expr {
	return slices.Concat(lists.Map(calls, func(c *SetCall) []*expr.Expr { return c.Args })...)
}

// IDs lists the columns of all the calls.
func (calls SetCalls) IDs() []int {
	return slices.Concat(lists.Map(calls, func(c *SetCall) []int { return c.IDs })...)
}

// NeededBy sorts the calls into those that it takes to evaluate some expressions, and the rest.
func (calls SetCalls) NeededBy(exprs ...*expr.Expr) (needed, rest SetCalls) {
	reads := scalar.ColumnsIn(exprs...)
	isRead := func(c *SetCall) bool { return len(lists.Intersect(c.IDs, reads)) > 0 }
	for _, c := range slices.Backward(calls) {
		if isRead(c) {
			reads = lists.Union(reads, scalar.ColumnsIn(c.Args...))
		}
	}
	return lists.Partition(calls, isRead)
}

// Expansion pairs each row with the rows of some calls, which advance in step.
type Expansion struct {
	Calls    SetCalls
	Ordinal  int  // the id of the column that numbers the rows of the calls
	KeepsAll bool // a row for which the calls give none is kept, with NULLs
}

// NewExpansion allots the ordinal column of an expansion.
func (cs *Columns) NewExpansion(calls ...*SetCall) *Expansion {
	e := &Expansion{Calls: calls, Ordinal: cs.New("ordinality", types.Int8.Type())}
	cs.list[e.Ordinal].IsOrdinal = true
	return e
}

// Expand applies an expansion.
func (b *Builder) Expand(in Relation, e *Expansion) Relation {
	ids, args := append(e.Calls.IDs(), e.Ordinal), e.Calls.Args()
	if !slices.ContainsFunc(e.Calls, func(c *SetCall) bool { return c.Function != "" }) {
		return b.Extend(b.supplier.Supply(in, args...), ids, append(args, scalar.Bigint(1)))
	}
	c := b.Compute(in, args)
	spec := &graph.Series{Keep: lists.UpTo[int](len(c.IDs)), Ordinality: true, KeepsAll: e.KeepsAll}
	for _, call := range e.Calls {
		spec.Calls = append(spec.Calls, graph.SeriesCall{Function: call.Function, Args: lists.Map(call.Args, c.At), Columns: call.Names})
	}
	return b.Add(spec, slices.Concat(c.IDs, ids), c.Times(), c.Relation)
}

// ExpandNested runs the calls of a select list, the innermost first.
func (b *Builder) ExpandNested(in Relation, calls SetCalls) Relation {
	for depth := 0; len(calls) > 0; depth++ {
		var level SetCalls
		if level, calls = lists.Partition(calls, func(c *SetCall) bool { return c.Depth == depth }); len(level) > 0 {
			in = b.Expand(in, b.columns.NewExpansion(level...))
		}
	}
	return in
}
