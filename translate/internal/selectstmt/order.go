package selectstmt

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/constant"
	"aurora-sql/translate/internal/rel/ordering"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
)

// sortValue reads a term of ORDER BY or DISTINCT ON, in which the name of an output takes precedence over that of an input.
func (t *Translator) sortValue(b bind.Binder, node *pg.Node, outputs []scalar.Output) *expr.Expr {
	if e := t.outputMeant(node, outputs, b.Clause()); e != nil {
		return e
	}
	return b.BindTyped(node)
}

// outputMeant finds the output whose name or number a term of a clause is, or gives nil. It settles that output's type.
func (t *Translator) outputMeant(node *pg.Node, outputs []scalar.Output, clause string) *expr.Expr {
	var meant *scalar.Output
	if literal := node.GetAConst(); literal != nil {
		number := int(literal.GetIval().GetIval())
		switch {
		case literal.GetIval() == nil:
			return t.report.Invalid(sqlerr.New(sqlerr.SyntaxError, "non-integer constant in %s", clause).At(literal.Location))
		case number < 1 || number > len(outputs):
			return t.report.Invalid(sqlerr.New(sqlerr.InvalidColumnReference, "%s position %d is not in select list", clause, number).At(literal.Location))
		}
		meant = &outputs[number-1]
	}
	name := syntax.BareName(node)
	for i, o := range outputs {
		switch {
		case o.Name != name:
		case meant == nil:
			meant = &outputs[i]
		case !meant.Equal(o.Expr):
			return t.report.Invalid(sqlerr.New(sqlerr.AmbiguousColumn, "%s %q is ambiguous", clause, name).At(syntax.Location(node)))
		}
	}
	if meant == nil {
		return nil
	}
	meant.Expr = t.typer.Typed(meant.Operand)
	return t.report.Reuse(meant.Expr)
}

// limit reads LIMIT and OFFSET.
func (t *Translator) limit(stmt *pg.SelectStmt, b bind.Binder) ordering.Limit {
	count := func(node *pg.Node, clause string, ifNegative sqlerr.Code, absent int64) int64 {
		if node == nil {
			return absent
		}
		value := constant.NewEvaluator(t.report, t.typer, b).Argument(constant.Named(node, clause), types.Int8)
		switch {
		case value.Null:
			return absent
		case value.Int < 0:
			t.report.Fail(sqlerr.New(ifNegative, "%s must not be negative", clause))
		}
		return value.Int
	}
	l := ordering.Limit{
		Offset:   count(stmt.LimitOffset, "OFFSET", sqlerr.InvalidRowCountInOffset, 0),
		Count:    count(stmt.LimitCount, "LIMIT", sqlerr.InvalidRowCountInLimit, graph.Unlimited),
		WithTies: stmt.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES,
	}
	if l.WithTies && l.Count == graph.Unlimited {
		t.report.Fail(sqlerr.New(sqlerr.InvalidRowCountInLimit, "row count cannot be null in FETCH FIRST ... WITH TIES clause"))
	}
	return l
}
