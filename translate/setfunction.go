package translate

import (
	"cmp"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// setCall is a call of a set-returning function or, without a function, the one value of its argument.
type setCall struct {
	function string
	args     []*expr.Expr
	names    []string // of its columns, whatever aliases they get
	ids      []int
	isRecord bool
	depth    int // how deep other such calls are nested in its arguments
}

// expansion adds to each row the rows of some calls, which advance in step.
type expansion struct {
	calls    []*setCall
	ordinal  int  // the id of the column that numbers them
	keepsAll bool // a row for which there are none gets NULLs
}

func (t *translator) newExpansion(calls ...*setCall) *expansion {
	e := &expansion{calls: calls, ordinal: t.newColumn("ordinality", types.Int8.Type())}
	t.columns[e.ordinal].isOrdinal = true
	return e
}

func (e *expansion) args() []*expr.Expr {
	return slices.Concat(mapped(e.calls, func(c *setCall) []*expr.Expr { return c.args })...)
}

func setIDs(calls []*setCall) []int {
	return slices.Concat(mapped(calls, func(c *setCall) []int { return c.ids })...)
}

func (t *translator) expand(in relation, e *expansion) relation {
	ids, args := append(setIDs(e.calls), e.ordinal), e.args()
	if !slices.ContainsFunc(e.calls, func(c *setCall) bool { return c.function != "" }) {
		return t.extend(t.provide(in, args...), ids, append(args, bigint(1)))
	}
	c := t.compute(in, args)
	spec := &graph.Series{Keep: upTo(len(c.ids)), Ordinality: true, KeepsAll: e.keepsAll}
	for _, call := range e.calls {
		spec.Calls = append(spec.Calls, graph.SeriesCall{Function: call.function, Args: mapped(call.args, c.at), Columns: call.names})
	}
	return t.emit(spec, slices.Concat(c.ids, ids), c.times(), c.relation)
}

// expandNested runs the calls of a select list, those in the arguments of others first.
func (t *translator) expandNested(in relation, calls []*setCall) relation {
	for depth := 0; len(calls) > 0; depth++ {
		var level []*setCall
		if level, calls = lists.Partition(calls, func(c *setCall) bool { return c.depth == depth }); len(level) > 0 {
			in = t.expand(in, t.newExpansion(level...))
		}
	}
	return in
}

// setCallsIn sorts calls into those that it takes to evaluate some expressions, and the rest.
func setCallsIn(calls []*setCall, exprs []*expr.Expr) (needed, rest []*setCall) {
	reads := idsIn(exprs...)
	isRead := func(c *setCall) bool { return len(shared(c.ids, reads)) > 0 }
	for _, c := range slices.Backward(calls) {
		if isRead(c) {
			reads = merged(reads, idsIn(c.args...))
		}
	}
	return lists.Partition(calls, isRead)
}

// newSetCall gives columns to a resolved call. defined is its column definition list, if any.
func (t *translator) newSetCall(call *expr.Expr, defined []builtin.Column, location int32) *setCall {
	c, columns := &setCall{args: []*expr.Expr{call}}, []builtin.Column(nil)
	if call.Op == expr.Call && builtin.ReturnsSet(call.Name) {
		c, columns = &setCall{function: call.Name, args: call.Args, isRecord: call.Type.Kind == types.Record}, builtin.SetColumns(call)
	}
	problem := ""
	switch {
	case len(defined) > 0 && !c.isRecord:
		problem = `a column definition list is only allowed for functions returning "record"`
	case len(defined) > 0 && len(columns) > 0:
		problem = "a column definition list is redundant for a function with OUT parameters"
	case len(defined) > 0:
		columns = defined
	case c.isRecord && len(columns) == 0:
		problem = `a column definition list is required for functions returning "record"`
	}
	if problem != "" {
		t.fail(sqlerr.New(sqlerr.SyntaxError, "%s", problem).At(location))
	}
	if len(columns) == 0 {
		columns = []builtin.Column{{Type: call.Type}}
	}
	for _, column := range columns {
		c.names, c.ids = append(c.names, column.Name), append(c.ids, t.newColumn(cmp.Or(column.Name, c.function), column.Type))
	}
	return c
}

// selectSet reads a call of a set-returning function in a select list.
func (b binder) selectSet(name string, node *pg.FuncCall) *expr.Expr {
	call := b.plainCall(name, node)
	b.refuse(call.Type.Kind == types.Record && len(builtin.SetColumns(call)) == 0, name+" outside FROM", node.Location)
	return b.noteSet(call, nil, node.Location)
}

// noteSet has the select list run a resolved call, and gives its value.
func (b binder) noteSet(call *expr.Expr, defined []builtin.Column, location int32) *expr.Expr {
	if b.allows&setFunctions == 0 {
		return b.invalid(sqlerr.New(sqlerr.FeatureNotSupported, "set-returning functions are not allowed in %s", b.clause).At(location))
	}
	c, k := b.newSetCall(call, defined, location), b.block
	b.spend(len(k.sets))
	same := func(other *setCall) bool {
		return other.function == call.Name && slices.EqualFunc(other.args, c.args, (*expr.Expr).Equal) && !slices.ContainsFunc(c.args, isVolatile)
	}
	if at := slices.IndexFunc(k.sets, same); at >= 0 {
		c = k.sets[at]
	} else {
		nested, _ := setCallsIn(k.sets, c.args)
		for _, inner := range nested {
			c.depth = max(c.depth, inner.depth+1)
		}
		k.sets = append(k.sets, c)
	}
	if c.isRecord {
		return b.record(c.names, b.refs(c.ids))
	}
	return b.ref(c.ids[0])
}
