package translate

import (
	"fmt"
	"slices"
	"strings"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

func setOperator(stmt *pg.SelectStmt) string { return strings.TrimPrefix(stmt.Op.String(), "SETOP_") }

func (b binder) setOperation(stmt *pg.SelectStmt) relation {
	word := setOperator(stmt)
	left, right := b.query(stmt.Larg, b.scope), b.query(stmt.Rarg, b.scope)
	if len(left.outputs) != len(right.outputs) {
		err := sqlerr.New(sqlerr.SyntaxError, "each %s query must have the same number of columns", word)
		if len(right.outputs) > 0 {
			err = err.At(right.outputs[0].location)
		}
		b.fail(err)
		return left.in
	}
	var ids []int
	inputs, exprs := []relation{left.in, right.in}, make([][]*expr.Expr, 2)
	for i, o := range left.outputs {
		pair, common := b.unify(word, []operand{b.notRecord(o.operand), b.notRecord(right.outputs[i].operand)})
		if stmt.Op != pg.SetOperation_SETOP_UNION || !stmt.All {
			b.needEquality(common, "equality", o.location)
		}
		ids, exprs[0], exprs[1] = append(ids, b.newColumn(o.name, common)), append(exprs[0], pair[0]), append(exprs[1], pair[1])
	}
	if stmt.Op == pg.SetOperation_SETOP_UNION {
		all := b.union(ids, inputs, exprs)
		if stmt.All {
			return all
		}
		b.looksBack(all, "UNION without ALL")
		return b.groupByKeys(computed{relation: all}, all.ids, nil)
	}
	isLeft := b.newColumn("is_left", types.Bool.Type())
	all := b.union(append(slices.Clip(ids), isLeft), inputs, [][]*expr.Expr{append(exprs[0], boolean(true)), append(exprs[1], boolean(false))})
	b.looksBack(all, word)
	out := b.compareCounts(stmt, all, isLeft)
	kept := slices.Concat(ids, out.outer)
	return b.mapTo(out, kept, b.refs(kept))
}

// compareCounts is INTERSECT or EXCEPT over the rows of both sides: it counts each row on each.
func (t *translator) compareCounts(stmt *pg.SelectStmt, all relation, isLeft int) relation {
	onLeft, onRight := t.countRows(t.ref(isLeft)), t.countRows(not(t.ref(isLeft)))
	counted := t.summarize(all, t.refs(without(all.own(), []int{isLeft})), onLeft, onRight).relation
	l, r := t.ref(onLeft.id), t.ref(onRight.id)
	copies := t.function("least", nowhere, unwritten(l), unwritten(r))
	switch {
	case stmt.Op == pg.SetOperation_SETOP_INTERSECT:
	case stmt.All:
		copies = t.apply("-", l, r)
	default:
		return t.filter(counted, t.apply("=", r, bigint(0)), t.apply(">", l, bigint(0)))
	}
	if !stmt.All {
		return t.filter(counted, t.apply(">", copies, bigint(0)))
	}
	series := t.function(builtin.GenerateSeries, nowhere, unwritten(bigint(1)), unwritten(copies))
	return t.expand(counted, t.newExpansion(t.newSetCall(series, nil, nowhere)))
}

// union merges relations, for each of which exprs says how to compute the ids.
func (t *translator) union(ids []int, inputs []relation, exprs [][]*expr.Expr) relation {
	var outer []int
	for i := range inputs {
		inputs[i] = t.provide(inputs[i], exprs[i]...)
		outer = merged(outer, inputs[i].outer)
	}
	all := slices.Concat(ids, outer)
	windows := map[string]int{}
	for column, id := range ids {
		t.inheritBound(id, mapped(exprs, func(row []*expr.Expr) *expr.Expr { return row[column] }), windows)
	}
	for i, in := range inputs {
		inputs[i] = t.mapTo(t.correlate(in, outer), all, slices.Concat(exprs[i], t.refs(outer)))
	}
	// A finite input with no time of its own, such as a VALUES, holds up no watermark.
	timed, _ := lists.Partition(inputs, func(in relation) bool { return in.endless() || in.time != graph.None })
	times, _ := lists.Partition(all, func(id int) bool {
		return len(timed) > 0 && !slices.ContainsFunc(timed, func(in relation) bool { return !in.isTime(id) })
	})
	return t.emit(&graph.Union{}, all, times, inputs...)
}

// inheritBound marks a column of a union as a window bound, if it is the same kind of bound in each input.
func (t *translator) inheritBound(id int, values []*expr.Expr, windows map[string]int) {
	var key string
	for _, e := range values {
		if e.Op != expr.Column || t.columns[e.Index].bound == nil {
			return
		}
		bound, first := t.columns[e.Index].bound, t.columns[values[0].Index].bound
		if bound.IsEnd != first.IsEnd || bound.Size != first.Size {
			return
		}
		key += fmt.Sprint(bound.Window, " ")
	}
	setBound(t, id, *t.columns[values[0].Index].bound, windows, key)
}
