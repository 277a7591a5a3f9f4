package finish

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
)

// Folder computes the parts of expressions that are the same for every row.
type Folder struct {
	Env *eval.Env
	// Persistent says that the graph is that of a persistent query.
	Persistent bool
	// FixSession says that calls such as current_setting('name') are to keep their present values. A session may change
	// those while an EMIT CHANGES runs, and a row must be retracted just as it was added.
	FixSession bool
}

// Fold folds the constants of a graph. It gives the first error in a filter or in the select list. An error
// elsewhere, as in a column that may turn out to be unused, is left for the rows that evaluate it.
func (f Folder) Fold(g *graph.Graph) (first error) {
	// PostgreSQL takes the columns of a lone row for constants, which may rule out a branch that would fail.
	checkBranches := !f.Persistent && !slices.ContainsFunc(g.Boxes, func(box *graph.Box) bool {
		values, ok := box.Spec.(*graph.Values)
		return ok && len(values.Rows) == 1
	})
	fold := func(e *expr.Expr, isUsed bool) *expr.Expr {
		folded, err := eval.Fold(f.withSessionFixed(e), f.Env)
		if err == nil && isUsed && checkBranches {
			err = f.errorInBranch(folded)
		}
		if err == nil {
			return folded
		}
		if isUsed && first == nil {
			first = err
		}
		return e
	}
	for _, box := range g.Boxes {
		// Any other kind of box evaluates its constants when it runs, and reads the session's settings as they are then.
		// A kind that evaluates expressions again for a retraction must therefore be listed here.
		switch spec := box.Spec.(type) {
		case *graph.Filter:
			spec.Predicate = neverTrueIfNull(fold(spec.Predicate, true))
		case *graph.Join:
			if spec.Other != nil {
				spec.Other = neverTrueIfNull(fold(spec.Other, false))
			}
		case *graph.Clock:
			spec.Comparisons = lists.Map(spec.Comparisons, func(e *expr.Expr) *expr.Expr { return fold(e, false) })
			spec.Comparisons = slices.DeleteFunc(spec.Comparisons, func(e *expr.Expr) bool { return !e.Any(builtin.IsNow) })
		case *graph.Values:
			// As in PostgreSQL, a statement that has a bad constant fails before it has drawn from a sequence.
			if len(spec.Rows) > 0 && slices.ContainsFunc(spec.Rows[0], func(e *expr.Expr) bool { return e.Any(builtin.UsesSequence) }) {
				for _, row := range spec.Rows {
					copy(row, lists.Map(row, func(e *expr.Expr) *expr.Expr { return fold(e, true) }))
				}
			}
		case *graph.Map:
			for i, e := range spec.Exprs {
				spec.Exprs[i] = fold(e, box == g.Output().Inputs[0].Box)
			}
		}
	}
	return first
}

// neverTrueIfNull reduces a condition that has a NULL among its conjuncts to that NULL, so that no row evaluates the others.
func neverTrueIfNull(condition *expr.Expr) *expr.Expr {
	for _, conjunct := range condition.Conjuncts() {
		if conjunct.Op == expr.Const && conjunct.Value.Null {
			return conjunct
		}
	}
	return condition
}

func (f Folder) withSessionFixed(e *expr.Expr) *expr.Expr {
	if _, needsSession := builtin.NeedsSession(e); !needsSession || !f.FixSession {
		return e
	}
	return e.Replace(func(node *expr.Expr) *expr.Expr {
		if builtin.NodeVolatility(node) != builtin.Stable || !scalar.ReadsNoColumn(node) || scalar.IsVolatile(node) || builtin.ReadsClock(node) {
			return nil
		}
		if value, err := eval.Constant(node, f.Env); err == nil {
			return expr.NewConst(value)
		}
		return nil // the rows that evaluate it get the error
	})
}

// errorInBranch gives the error of a constant that folding has left in a branch, as of a CASE. PostgreSQL
// reports it even if no row takes that branch.
func (f Folder) errorInBranch(e *expr.Expr) (err error) {
	varies := func(arg *expr.Expr) bool { return arg.Op != expr.Const }
	e.Any(func(node *expr.Expr) bool {
		if isFoldedByPostgres(node) && !slices.ContainsFunc(node.Args, varies) {
			_, err = eval.Constant(node, f.Env)
		}
		return err != nil
	})
	return err
}

// isFoldedByPostgres reports whether PostgreSQL would fold a node whose arguments are constant. It has none of the
// translator's own checks, and does not take the parsing of a time or an array to be immutable.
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
