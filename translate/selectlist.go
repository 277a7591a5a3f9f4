package translate

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"

	pg "github.com/pganalyze/pg_query_go/v5"
)

func (b binder) selectList(targets []*pg.Node, from names) []output {
	var outputs []output
	for _, node := range targets {
		target := node.GetResTarget()
		if _, keeps := b.keptBy[target]; keeps {
			outputs = b.keepTime(target, outputs, from)
		} else if ref := target.Val.GetColumnRef(); isStar(ref) {
			outputs = append(outputs, b.star(ref, from)...)
		} else if fields, ok := b.starOfRecord(target.Val.GetAIndirection()); ok {
			outputs = append(outputs, fields...)
		} else {
			o := output{target.Name, b.bindAny(target.Val)}
			if o.name == "" {
				o.name, _ = b.outputName(target.Val)
			}
			outputs = append(outputs, o)
		}
		if b.checkWidth(len(outputs)); b.failed() {
			break
		}
	}
	return outputs
}

// outputMeant finds the output that a term of a clause gives the name or the number of, or gives nil.
func (b binder) outputMeant(node *pg.Node, outputs []output) *expr.Expr {
	var meant *output
	if constant := node.GetAConst(); constant != nil {
		number := int(constant.GetIval().GetIval())
		switch {
		case constant.GetIval() == nil:
			return b.invalid(sqlerr.New(sqlerr.SyntaxError, "non-integer constant in %s", b.clause).At(constant.Location))
		case number < 1 || number > len(outputs):
			return b.invalid(sqlerr.New(sqlerr.InvalidColumnReference, "%s position %d is not in select list", b.clause, number).At(constant.Location))
		}
		meant = &outputs[number-1]
	}
	name := bareName(node)
	for i, o := range outputs {
		switch {
		case o.name != name:
		case meant == nil:
			meant = &outputs[i]
		case !meant.Equal(o.Expr):
			return b.invalid(sqlerr.New(sqlerr.AmbiguousColumn, "%s %q is ambiguous", b.clause, name).At(locationOf(node)))
		}
	}
	if meant == nil {
		return nil
	}
	meant.Expr = b.typed(meant.operand)
	return b.reuse(meant.Expr)
}

// sortValue reads a term of ORDER BY or DISTINCT ON, in which the name of an output comes first.
func (b binder) sortValue(node *pg.Node, outputs []output) *expr.Expr {
	if e := b.outputMeant(node, outputs); e != nil {
		return e
	}
	return b.bindTyped(node)
}

// groupKey reads a term of GROUP BY, in which the name of an input comes first.
func (b binder) groupKey(node *pg.Node) *expr.Expr {
	k := b.block
	var key *expr.Expr
	if name := bareName(node); len(called(k.rowScope.fields, name))+len(called(b.scope.fields, name)) == 0 {
		key = b.outputMeant(node, k.outputs)
	}
	if key == nil {
		key = b.bindTyped(node)
	}
	b.needEquality(key.Type, "equality", locationOf(node))
	sets, _ := setCallsIn(k.sets, []*expr.Expr{key})
	reads := idsIn(append((&expansion{calls: sets}).args(), key)...)
	for _, c := range k.calls {
		if slices.Contains(reads, c.id) {
			b.fail(sqlerr.New(sqlerr.GroupingError, "aggregate functions are not allowed in GROUP BY").At(c.location))
		}
	}
	if slices.ContainsFunc(k.groupings, func(g groupingCall) bool { return slices.Contains(reads, g.id) }) {
		b.fail(sqlerr.New(sqlerr.GroupingError, "grouping operations are not allowed in GROUP BY").At(locationOf(node)))
	}
	for _, c := range k.overs {
		if slices.Contains(reads, c.id) {
			b.fail(sqlerr.New(sqlerr.WindowingError, "window functions are not allowed in GROUP BY").At(c.location))
		}
	}
	if w := k.window; w != nil && !w.isBound(key) && key.Any(w.isBound) {
		b.fail(sqlerr.New(sqlerr.GroupingError, "GROUP BY cannot compute with the bounds of its own window").At(locationOf(node)).
			WithHint("Rows are grouped by window already, so this key can be left out."))
	}
	return key
}

// determinedBy lists the columns that are read after grouping, of tables whose primary keys are among the keys.
func (b binder) determinedBy(keys []*expr.Expr) []*expr.Expr {
	bare, _ := lists.Partition(keys, func(key *expr.Expr) bool { return key.Op == expr.Column })
	var determined []int
	b.block.restate(func(e *expr.Expr) *expr.Expr {
		for _, id := range b.dependencies(e) {
			if key := b.columns[id].tableKey; len(key) > 0 && b.block.owns(id) && len(without(key, idsIn(bare...))) == 0 {
				determined = merged(determined, []int{id})
			}
		}
		return e
	})
	return b.refs(without(determined, idsIn(bare...)))
}
