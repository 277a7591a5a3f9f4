package rewrite

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/predicate"
	"aurora-sql/translate/internal/scalar"
)

// equalitiesFirst reorders a Filter on a live scan so that its equalities are tested before anything that may fail. A
// shared scan can then route rows by those equalities: see predicate.Demands.
func equalitiesFirst(g *graph.Graph) {
	for _, box := range g.Boxes {
		filter, ok := box.Spec.(*graph.Filter)
		if !ok || !box.Schema.Endless || scalar.IsVolatile(filter.Predicate) {
			continue
		}
		conjuncts := filter.Predicate.Conjuncts()
		risky := slices.IndexFunc(conjuncts, predicate.MayFail)
		if _, onScan := box.Inputs[0].Box.Spec.(*graph.Scan); !onScan || risky < 0 {
			continue
		}
		first, rest := conjuncts[:risky:risky], []*expr.Expr(nil)
		for _, conjunct := range conjuncts[risky:] {
			if !predicate.MayFail(conjunct) && predicate.Equalities(conjunct) != nil {
				first = append(first, conjunct)
			} else {
				rest = append(rest, conjunct)
			}
		}
		if len(first) > risky {
			box.Spec = graph.Edit(filter, func(f *graph.Filter) { f.Predicate = expr.Conjoin(append(first, rest...)) })
		}
	}
}
