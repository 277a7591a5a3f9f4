package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
	"aurora-sql/translate/internal/typing"
)

// operandReader reads the operands of an operator.
type operandReader interface {
	Bind(node *pg.Node) scalar.Operand
	BindRow(node *pg.Node) []scalar.Operand
	BindFields(node *pg.Node) []scalar.Operand
}

// operators reads the constructs whose meaning depends on their operands alone, and not on where they
// stand: operators, CASE, ARRAY[…] and subscripts.
type operators struct {
	report   *diag.Reporter
	typer    *typing.Typer
	operands operandReader
}

func (b Binder) operators() operators { return operators{b.report, b.typer, b} }

func (o operators) require(node *pg.Node, kind types.Kind, construct string) *expr.Expr {
	return o.typer.Require(o.operands.Bind(node), kind.Type(), construct)
}

// comparand gives the way to read each operand of a comparison. If all are row constructors they are compared field by
// field, which the planner can match to keys and indexes. Otherwise a row is one value.
func (o operators) comparand(e *pg.A_Expr) func(*pg.Node) []scalar.Operand {
	others := []*pg.Node{e.Rexpr}
	if list := e.Rexpr.GetList(); list != nil {
		others = list.Items
	}
	if e.Lexpr.GetRowExpr() != nil && !slices.ContainsFunc(others, func(node *pg.Node) bool { return node.GetRowExpr() == nil }) {
		return o.operands.BindRow
	}
	return func(node *pg.Node) []scalar.Operand { return []scalar.Operand{o.operands.Bind(node)} }
}

func (o operators) operator(e *pg.A_Expr) *expr.Expr {
	op, err := syntax.BuiltinName(e.Name)
	o.report.Check(err, e.Location)
	value, row := o.operands.Bind, o.comparand(e)
	switch e.Kind {
	case pg.A_Expr_Kind_AEXPR_IN:
		return scalar.NotIf(o.typer.In(row(e.Lexpr), lists.Map(e.Rexpr.GetList().Items, row), e.Location), op == "<>")
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		return o.typer.Quantified(op, e.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL, value(e.Lexpr), value(e.Rexpr), e.Location)
	case pg.A_Expr_Kind_AEXPR_DISTINCT, pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return scalar.NotIf(o.typer.IsDistinct(row(e.Lexpr), row(e.Rexpr), e.Location), e.Kind == pg.A_Expr_Kind_AEXPR_NOT_DISTINCT)
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		equal := o.typer.Operator("=", e.Location, value(e.Lexpr), value(e.Rexpr))
		left := o.report.Reuse(equal.Args[0])
		return expr.NewCase(equal, scalar.Null(left.Type), left).Collated(scalar.CollationOf(equal.Args...))
	case pg.A_Expr_Kind_AEXPR_BETWEEN, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN, pg.A_Expr_Kind_AEXPR_BETWEEN_SYM, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return o.between(e)
	default:
		if e.Lexpr == nil {
			return o.typer.Operator(op, e.Location, value(e.Rexpr))
		}
		return o.byKey(o.typer.CompareRows(op, row(e.Lexpr), row(e.Rexpr), e.Location))
	}
}

func (o operators) between(e *pg.A_Expr) *expr.Expr {
	ends, row := e.Rexpr.GetList().Items, o.comparand(e)
	value, low, high := row(e.Lexpr), row(ends[0]), row(ends[1])
	test := o.typer.Between(value, low, high, e.Location)
	if e.Kind == pg.A_Expr_Kind_AEXPR_BETWEEN_SYM || e.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM {
		test = scalar.AnyOf(test, o.typer.Between(value, high, low, e.Location))
	}
	return scalar.NotIf(test, e.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN || e.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM)
}

func (o operators) logic(e *pg.BoolExpr) *expr.Expr {
	word := strings.TrimSuffix(e.Boolop.String(), "_EXPR")
	args := lists.Map(e.Args, func(arg *pg.Node) *expr.Expr { return o.require(arg, types.Bool, word) })
	switch e.Boolop {
	case pg.BoolExprType_AND_EXPR:
		return scalar.AllOf(args...)
	case pg.BoolExprType_OR_EXPR:
		return scalar.AnyOf(args...)
	default:
		return scalar.Not(args[0])
	}
}

func (o operators) nullTest(test *pg.NullTest) *expr.Expr {
	return scalar.AllOf(lists.Map(o.operands.BindFields(test.Arg), func(value scalar.Operand) *expr.Expr {
		// The test says nothing of a parameter's type, which another use may yet give.
		if value.Op != expr.Param {
			value.Expr = o.typer.Typed(value)
		}
		return scalar.NotIf(scalar.IsNull(value.Expr), test.Nulltesttype == pg.NullTestType_IS_NOT_NULL)
	})...)
}

func (o operators) booleanTest(test *pg.BooleanTest) *expr.Expr {
	words := strings.ReplaceAll(test.Booltesttype.String(), "_", " ")
	arg := o.require(test.Arg, types.Bool, words)
	holds := scalar.IsNull(arg)
	if !strings.HasSuffix(words, "UNKNOWN") {
		holds = expr.NewCoalesce(scalar.NotIf(arg, strings.HasSuffix(words, "FALSE")), scalar.Bool(false))
	}
	return scalar.NotIf(holds, strings.HasPrefix(words, "IS NOT"))
}

func (o operators) caseExpr(e *pg.CaseExpr) *expr.Expr {
	var subject *expr.Expr
	if e.Arg != nil {
		subject = o.typer.Typed(o.operands.Bind(e.Arg))
	}
	// ELSE comes first, because it weighs most in the choice of a type.
	results := []scalar.Operand{scalar.Synthetic(scalar.Null(types.Unknown.Type()))}
	var conditions []*expr.Expr
	for _, node := range e.Args {
		when := node.GetCaseWhen()
		condition := o.operands.Bind(when.Expr)
		if subject != nil {
			condition.Expr = o.typer.Operator("=", when.Location, scalar.Synthetic(o.report.Reuse(subject)), condition)
		}
		conditions = append(conditions, o.typer.Require(condition, types.Bool.Type(), "CASE/WHEN"))
		results = append(results, o.operands.Bind(when.Result))
	}
	if e.Defresult != nil {
		results[0] = o.operands.Bind(e.Defresult)
	}
	values, common := o.typer.Unify("CASE", results...)
	var args []*expr.Expr
	for i, condition := range conditions {
		args = append(args, condition, values[i+1])
	}
	return &expr.Expr{Op: expr.Case, Type: common, Args: append(args, values[0])}
}

// minMax reads GREATEST or LEAST.
func (o operators) minMax(e *pg.MinMaxExpr) *expr.Expr {
	name := syntax.MinMaxName(e)
	args, _ := o.typer.Unify(strings.ToUpper(name), lists.Map(e.Args, o.operands.Bind)...)
	return o.typer.Function(name, e.Location, lists.Map(args, scalar.Synthetic)...)
}
