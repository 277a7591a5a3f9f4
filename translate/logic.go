package translate

import (
	"strings"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

func (b binder) logic(e *pg.BoolExpr) *expr.Expr {
	word := strings.TrimSuffix(e.Boolop.String(), "_EXPR")
	args := mapped(e.Args, func(arg *pg.Node) *expr.Expr { return b.demand(b.bind(arg), types.Bool, word) })
	switch e.Boolop {
	case pg.BoolExprType_AND_EXPR:
		return allOf(args...)
	case pg.BoolExprType_OR_EXPR:
		return anyOf(args...)
	default:
		return not(args[0])
	}
}

func (b binder) nullTest(test *pg.NullTest) *expr.Expr {
	return allOf(mapped(b.bindRow(test.Arg), func(o operand) *expr.Expr {
		// The test says nothing of a parameter's type, which another use may yet give.
		if o.Op != expr.Param {
			o.Expr = b.typed(o)
		}
		return negated(isNull(o.Expr), test.Nulltesttype == pg.NullTestType_IS_NOT_NULL)
	})...)
}

func negated(e *expr.Expr, negate bool) *expr.Expr {
	if negate {
		return not(e)
	}
	return e
}

func (b binder) booleanTest(test *pg.BooleanTest) *expr.Expr {
	words := strings.ReplaceAll(test.Booltesttype.String(), "_", " ")
	arg := b.demand(b.bind(test.Arg), types.Bool, words)
	holds := isNull(arg)
	if !strings.HasSuffix(words, "UNKNOWN") {
		holds = expr.NewCoalesce(negated(arg, strings.HasSuffix(words, "FALSE")), boolean(false))
	}
	return negated(holds, strings.HasPrefix(words, "IS NOT"))
}

func (b binder) caseExpr(e *pg.CaseExpr) *expr.Expr {
	var subject *expr.Expr
	if e.Arg != nil {
		subject = b.bindTyped(e.Arg)
	}
	// ELSE comes first, because it weighs most in the choice of a type.
	results := []operand{unwritten(null(types.Unknown.Type()))}
	var conditions []*expr.Expr
	for _, node := range e.Args {
		when := node.GetCaseWhen()
		condition := b.bind(when.Expr)
		if subject != nil {
			condition.Expr = b.operator("=", when.Location, unwritten(b.reuse(subject)), condition)
		}
		conditions, results = append(conditions, b.demand(condition, types.Bool, "CASE/WHEN")), append(results, b.bind(when.Result))
	}
	if e.Defresult != nil {
		results[0] = b.bind(e.Defresult)
	}
	values, common := b.unify("CASE", results)
	var args []*expr.Expr
	for i, condition := range conditions {
		args = append(args, condition, values[i+1])
	}
	return &expr.Expr{Op: expr.Case, Type: common, Args: append(args, values[0])}
}
