package rewrite

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/translate/internal/scalar"
)

// shareScans reads a live stream once, however often the query names it. Scans of history stay
// apart, so that a join can finish one side before it starts the other.
func shareScans(g *graph.Graph) {
	first := map[uint64]*graph.Box{}
	replacements := map[*graph.Box]graph.Port{}
	for _, box := range g.Boxes {
		scan, ok := box.Spec.(*graph.Scan)
		if !ok || !box.Schema.Endless {
			continue
		}
		if shared, seen := first[scan.Stream]; !seen {
			first[scan.Stream] = box
		} else if slices.Equal(shared.Spec.(*graph.Scan).Columns, scan.Columns) {
			replacements[box] = graph.Port{Box: shared}
		}
	}
	redirect(g, replacements)
}

// pairFilters makes one Filter with two ports out of two that test the same rows for opposite things.
func pairFilters(g *graph.Graph) {
	unpaired := map[graph.Port][]*graph.Box{}
	replacements := map[*graph.Box]graph.Port{}
	for _, box := range g.Boxes {
		filter, ok := box.Spec.(*graph.Filter)
		if !ok || scalar.IsVolatile(filter.Predicate) {
			continue
		}
		input := box.Inputs[0]
		i := slices.IndexFunc(unpaired[input], func(sibling *graph.Box) bool {
			other := sibling.Spec.(*graph.Filter)
			return slices.Equal(other.Keep, filter.Keep) && opposite(other.Predicate, filter.Predicate)
		})
		if i < 0 {
			unpaired[input] = append(unpaired[input], box)
			continue
		}
		replacements[box] = graph.Port{Box: unpaired[input][i], Index: graph.FalsePort}
	}
	redirect(g, replacements)
}

var negations = map[string]string{"=": "<>", "<>": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}

// opposite reports whether each predicate is true exactly where the other is false.
func opposite(a, b *expr.Expr) bool {
	if a.Op == expr.Not && a.Args[0].Equal(b) || b.Op == expr.Not && b.Args[0].Equal(a) {
		return true
	}
	return a.Op == expr.Call && b.Op == expr.Call && negations[a.Name] == b.Name &&
		slices.EqualFunc(a.Args, b.Args, (*expr.Expr).Equal)
}

// insertRestreams puts a Restream after each port that feeds several boxes.
func insertRestreams(g *graph.Graph) {
	count := readers(g)
	restreams := map[graph.Port]*graph.Box{}
	for _, box := range g.Boxes {
		for i, input := range box.Inputs {
			if count[input] == 1 {
				continue
			}
			if restreams[input] == nil {
				restreams[input] = &graph.Box{Spec: &graph.Restream{}, Inputs: []graph.Port{input}, Schema: input.Box.Schema, Barrier: input.Box.Barrier}
			}
			box.Inputs[i] = graph.Port{Box: restreams[input]}
		}
	}
}
