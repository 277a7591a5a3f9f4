package rewrite

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/predicate"
)

// demandFirst has a Filter on a live scan test its equalities before anything that may fail, so that a shared scan
// can route rows by them: see predicate.Demands.
func demandFirst(g *graph.Graph) {
	for _, box := range g.Boxes {
		filter, ok := box.Spec.(*graph.Filter)
		if !ok || !box.Schema.Endless || isVolatile(filter.Predicate) {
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
