package rewrite

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Demand is the values of which a column must have one. NULL may be among them.
type Demand struct {
	Column int
	Values []train.Value
}

// Demands lists what a predicate asks of some columns. For a row that fails a demand the predicate is
// not true, and meets no error either, so nothing shows whether it was evaluated.
func Demands(predicate *expr.Expr) (demands []Demand) {
	if isVolatile(predicate) {
		return nil
	}
	for _, conjunct := range predicate.Conjuncts() {
		if mayFail(conjunct) {
			// AND goes on past a NULL.
			for i, d := range demands {
				demands[i].Values = append(demands[i].Values, train.Null(d.Values[0].Type))
			}
			break
		}
		for _, d := range demandsOf(conjunct) {
			if !slices.ContainsFunc(demands, func(other Demand) bool { return other.Column == d.Column }) {
				demands = append(demands, d)
			}
		}
	}
	return demands
}

// demandsOf lists the demands that make a test false of every other value but NULL.
func demandsOf(test *expr.Expr) (demands []Demand) {
	for _, column := range columnsOf(test) {
		values := demandedOf(column, test)
		if values != nil && !slices.ContainsFunc(values, func(v train.Value) bool { return v.Null }) {
			demands = append(demands, Demand{column, values})
		}
	}
	return demands
}

// demandFirst has a Filter on a live scan test its equalities before anything that may fail, so that Demands finds them.
func demandFirst(g *graph.Graph) {
	for _, box := range g.Boxes {
		filter, ok := box.Spec.(*graph.Filter)
		if !ok || !box.Schema.Endless || isVolatile(filter.Predicate) {
			continue
		}
		conjuncts := filter.Predicate.Conjuncts()
		risky := slices.IndexFunc(conjuncts, mayFail)
		if _, onScan := box.Inputs[0].Box.Spec.(*graph.Scan); !onScan || risky < 0 {
			continue
		}
		first, rest := conjuncts[:risky:risky], []*expr.Expr(nil)
		for _, conjunct := range conjuncts[risky:] {
			if !mayFail(conjunct) && demandsOf(conjunct) != nil {
				first = append(first, conjunct)
			} else {
				rest = append(rest, conjunct)
			}
		}
		if len(first) > risky {
			box.Spec = edit(filter, func(f *graph.Filter) { f.Predicate = expr.Conjoin(append(first, rest...)) })
		}
	}
}

// mayFail is false only of logic and comparisons on columns and constants.
func mayFail(e *expr.Expr) bool {
	return e.Any(func(e *expr.Expr) bool {
		switch e.Op {
		case expr.Column, expr.Const, expr.And, expr.Or, expr.Not, expr.IsNull, expr.IsDistinct, expr.In:
			return false
		case expr.Call:
			return !slices.Contains([]string{"=", "<>", "<", "<=", ">", ">="}, e.Name)
		case expr.Cast, expr.Assign:
			from, to := e.Args[0].Type.Kind, e.Type
			widens := from.IsInteger() && to.IsInteger() && from.Size() <= to.Size() || from == types.Varchar && to == types.Text.Type()
			return !widens
		}
		return true
	})
}
