package rel

import (
	"cmp"
	"fmt"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
)

// Union is UNION ALL. For each input, exprs says how to compute the ids.
func (b *Builder) Union(ids []int, inputs []Relation, exprs [][]*expr.Expr) Relation {
	var outer []int
	for i := range inputs {
		inputs[i] = b.supplier.Supply(inputs[i], exprs[i]...)
		outer = lists.Union(outer, inputs[i].Outer)
	}
	all, windows := slices.Concat(ids, outer), windowIDs[string]{}
	for column, id := range ids {
		b.inheritBound(id, lists.Map(exprs, func(row []*expr.Expr) *expr.Expr { return row[column] }), windows)
	}
	for i, in := range inputs {
		inputs[i] = b.Map(b.supplier.Correlate(in, outer), all, slices.Concat(exprs[i], b.columns.Refs(outer)))
	}
	// A finite input with no time column, such as a VALUES, holds back no watermark.
	timed := lists.Filter(inputs, func(in Relation) bool { return in.Endless() || in.Time != graph.None })
	times := lists.Filter(all, func(id int) bool {
		return len(timed) > 0 && !slices.ContainsFunc(timed, func(in Relation) bool { return !in.IsTime(id) })
	})
	return b.Add(&graph.Union{}, all, times, inputs...)
}

// inheritBound marks a column of a union as a window bound, if it is the same kind of bound in each input.
func (b *Builder) inheritBound(id int, values []*expr.Expr, windows windowIDs[string]) {
	var key string
	var first *catalog.WindowBound
	for _, e := range values {
		if e.Op != expr.Column || b.columns.At(e.Index).Bound == nil {
			return
		}
		bound := b.columns.At(e.Index).Bound
		if first = cmp.Or(first, bound); bound.IsEnd != first.IsEnd || bound.Size != first.Size {
			return
		}
		key += fmt.Sprint(bound.Window, " ")
	}
	b.columns.At(id).Bound = windows.bound(id, key, *first)
}
