package translate

import (
	"aurora-sql/internal/builtin"
	"aurora-sql/internal/eval"
	"aurora-sql/internal/expr"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/sqlerr"
)

// foldConstants computes what is the same for every row. An error in that fails the statement, unless
// it is in a column that may turn out to be unused.
func (t *translator) foldConstants(g *graph.Graph) {
	if _, bound := t.env.Params.Values(); !bound {
		return
	}
	for _, box := range g.Boxes {
		switch spec := box.Spec.(type) {
		case *graph.Filter:
			spec.Predicate = t.folded(spec.Predicate, true)
		case *graph.Map:
			for i, e := range spec.Exprs {
				spec.Exprs[i] = t.folded(e, box == g.Output().Inputs[0].Box)
			}
		}
	}
}

func (t *translator) folded(e *expr.Expr, isUsed bool) *expr.Expr {
	result, err := eval.Fold(e, t.env.Eval)
	if err == nil {
		return result
	}
	if isUsed {
		t.fail(err)
	}
	return e
}

// checkRepeatable refuses, in a persistent query, a call whose result belongs to one connection.
func (t *translator) checkRepeatable(call *expr.Expr, location int32) {
	if t.env.Defines == nil {
		return
	}
	if name, needs := builtin.NeedsSession(call); needs {
		t.fail(sqlerr.Unsupported("%s() in a persistent query", name).At(location).
			WithHint("A persistent query belongs to no session, and must give the same rows when it is run again."))
	}
}
