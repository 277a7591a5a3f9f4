package translate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/types"
)

// foldConstants computes what is the same for every row. An error in that fails the statement, unless
// it is in a column that may turn out to be unused.
func (t *translator) foldConstants(g *graph.Graph) {
	if _, bound := t.env.Params.Values(); !bound {
		return
	}
	// PostgreSQL takes the columns of a lone row for constants, which may rule a branch out.
	inBranches := t.env.Defines == nil && !slices.ContainsFunc(g.Boxes, func(box *graph.Box) bool {
		values, ok := box.Spec.(*graph.Values)
		return ok && len(values.Rows) == 1
	})
	for _, box := range g.Boxes {
		switch spec := box.Spec.(type) {
		case *graph.Filter:
			spec.Predicate = neverTrueIfNull(t.folded(spec.Predicate, true, inBranches))
		case *graph.Join:
			if spec.Other != nil {
				spec.Other = neverTrueIfNull(t.folded(spec.Other, false, false))
			}
		case *graph.Clock:
			spec.Comparisons = mapped(spec.Comparisons, func(e *expr.Expr) *expr.Expr { return t.folded(e, false, false) })
			spec.Comparisons = slices.DeleteFunc(spec.Comparisons, func(e *expr.Expr) bool { return !e.Any(builtin.IsPresent) })
		case *graph.Map:
			for i, e := range spec.Exprs {
				spec.Exprs[i] = t.folded(e, box == g.Output().Inputs[0].Box, inBranches)
			}
		}
	}
}

// neverTrueIfNull reduces a condition that has a NULL among its conjuncts to that NULL, so that no row
// evaluates the others.
func neverTrueIfNull(condition *expr.Expr) *expr.Expr {
	for _, conjunct := range condition.Conjuncts() {
		if conjunct.Op == expr.Const && conjunct.Value.Null {
			return conjunct
		}
	}
	return condition
}

// hasNullOperand reports whether a constant NULL makes an expression NULL, so that it will be folded.
func hasNullOperand(e *expr.Expr) bool {
	return e.Op == expr.Const && e.Value.Null || e.Op == expr.Call && slices.ContainsFunc(e.Args, hasNullOperand) && builtin.IsStrict(e)
}

func (t *translator) folded(e *expr.Expr, isUsed, inBranches bool) *expr.Expr {
	result, err := eval.Fold(t.withSessionFixed(e), t.env.Eval)
	if err == nil && isUsed && inBranches {
		err = t.failedConstant(result)
	}
	if err == nil {
		return result
	}
	if isUsed {
		t.fail(err)
	}
	return e
}

// withSessionFixed gives calls such as current_setting('name') the values that they have when an EMIT CHANGES starts.
// Its session may change them while it runs, and a row must be taken back just as it was added.
func (t *translator) withSessionFixed(e *expr.Expr) *expr.Expr {
	if _, needsSession := builtin.NeedsSession(e); !needsSession || !t.emitsChanges {
		return e
	}
	return e.Replace(func(node *expr.Expr) *expr.Expr {
		if builtin.NodeVolatility(node) != builtin.Stable || !namesNoColumn(node) || isVolatile(node) || builtin.ReadsClock(node) {
			return nil
		}
		if value, err := eval.Constant(node, t.env.Eval); err == nil {
			return expr.NewConst(value)
		}
		return nil // the rows that evaluate it get the error
	})
}

// failedConstant gives the error of a constant that folding has left in a branch. PostgreSQL reports it
// even if no row takes that branch.
func (t *translator) failedConstant(e *expr.Expr) (err error) {
	varies := func(arg *expr.Expr) bool { return arg.Op != expr.Const }
	e.Any(func(node *expr.Expr) bool {
		if isFoldedByPostgres(node) && !slices.ContainsFunc(node.Args, varies) {
			_, err = eval.Constant(node, t.env.Eval)
		}
		return err != nil
	})
	return err
}

// isFoldedByPostgres is false of the planner's own checks, and of reading a time or an array, which is not immutable there.
func isFoldedByPostgres(e *expr.Expr) bool {
	switch to := e.Type; {
	case builtin.NodeVolatility(e) != builtin.Immutable:
		return false
	case e.Op == expr.Cast || e.Op == expr.Assign:
		isTime := to.IsTimestamp() || to.Kind == types.Date || to.Kind == types.Time || to.Kind == types.Interval
		return !e.Args[0].Type.IsString() || !isTime && !to.IsArray()
	}
	return e.Op == expr.Call && e.Name != builtin.ValidFraction && e.Name != builtin.AtMostOneRow
}

// sameForRole has the functions of a session that give the same whenever one role connects.
var sameForRole = []string{"current_user", "session_user", "current_database"}

// checkRepeatable refuses, in a persistent query, a call whose result belongs to one connection. Elsewhere it notes it.
func (t *translator) checkRepeatable(call *expr.Expr, location int32) {
	if t.env.Defines == nil && t.reading != live {
		return
	}
	switch name, needs := builtin.NeedsSession(call); {
	case !needs:
	case t.env.Defines != nil:
		t.fail(sqlerr.Unsupported("%s() in a persistent query", name).At(location).
			WithHint("A persistent query belongs to no session, and must give the same rows when it is run again."))
	case !slices.Contains(sameForRole, name):
		t.sessionCall = name
	}
}
