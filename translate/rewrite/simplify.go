package rewrite

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
)

// simplify drops Maps that change nothing, fuses adjacent ones, and flattens nested Unions.
func simplify(g *graph.Graph) {
	count := readers(g)
	for _, box := range g.Boxes {
		for i, input := range box.Inputs {
			if isIdentity(input.Box) {
				box.Inputs[i] = input.Box.Inputs[0]
				count[box.Inputs[i]] = max(count[box.Inputs[i]], count[input])
			}
		}
		switch spec := box.Spec.(type) {
		case *graph.Map:
			if count[box.Inputs[0]] == 1 {
				fuseMaps(box, spec)
			}
		case *graph.Union:
			flattenUnion(box, count)
		default: // any other kind stays as it is
		}
	}
}

func isIdentity(box *graph.Box) bool {
	spec, ok := box.Spec.(*graph.Map)
	if !ok || len(spec.Exprs) != len(box.Input(0).Columns) {
		return false
	}
	for i, e := range spec.Exprs {
		if e.Op != expr.Column || e.Index != i || box.Schema.Columns[i].Type != box.Input(0).Columns[i].Type {
			return false
		}
	}
	return true
}

// fuseMaps merges a Map with the one before it, if one of the two computes nothing. Otherwise an expression could be
// evaluated twice, or grow without bound along a chain.
func fuseMaps(box *graph.Box, outer *graph.Map) {
	below := box.Inputs[0].Box
	inner, ok := below.Spec.(*graph.Map)
	if !ok || computes(inner) && (computes(outer) || repeatsComputed(outer, inner) || crossesBarrier(below, box) || len(lockingColumns(below)) > 0) {
		return
	}
	fused := make([]*expr.Expr, len(outer.Exprs))
	for i, e := range outer.Exprs {
		fused[i] = substitute(e, inner.Exprs)
	}
	box.Spec, box.Inputs = &graph.Map{Exprs: fused}, slices.Clone(below.Inputs)
}

// repeatsComputed reports whether a Map that computes nothing has two copies of a column that is computed.
func repeatsComputed(outer, inner *graph.Map) bool {
	seen := make([]bool, len(inner.Exprs))
	for _, e := range outer.Exprs {
		if e.Op == expr.Column && isComputed(inner.Exprs[e.Index]) {
			if seen[e.Index] {
				return true
			}
			seen[e.Index] = true
		}
	}
	return false
}

func computes(m *graph.Map) bool { return slices.ContainsFunc(m.Exprs, isComputed) }

func isComputed(e *expr.Expr) bool { return e.Op != expr.Column && e.Op != expr.Const }

// substitute rewrites an expression over a Map's output as one over its input.
func substitute(e *expr.Expr, columns []*expr.Expr) *expr.Expr {
	return e.Replace(func(node *expr.Expr) *expr.Expr {
		if node.Op != expr.Column {
			return nil
		}
		return columns[node.Index]
	})
}

func flattenUnion(box *graph.Box, count map[graph.Port]int) {
	var inputs []graph.Port
	for _, input := range box.Inputs {
		if _, nested := input.Box.Spec.(*graph.Union); nested && count[input] == 1 {
			inputs = append(inputs, input.Box.Inputs...)
		} else {
			inputs = append(inputs, input)
		}
	}
	box.Inputs = inputs
}
