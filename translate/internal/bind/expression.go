package bind

import (
	"math"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
)

// BindTyped reads an expression whose context asks for no type.
func (b Binder) BindTyped(node *pg.Node) *expr.Expr { return b.typer.Typed(b.Bind(node)) }

// BindAs reads the argument of a construct that takes one kind of value.
func (b Binder) BindAs(node *pg.Node, kind types.Kind, construct string) *expr.Expr {
	return b.typer.Require(b.Bind(node), kind.Type(), construct)
}

// Conditions reads a clause that keeps the rows for which it is true, as the terms of an AND. The node may be nil.
func (b Binder) Conditions(node *pg.Node, construct string) []*expr.Expr {
	if node == nil {
		return nil
	}
	if and := node.GetBoolExpr(); and.GetBoolop() == pg.BoolExprType_AND_EXPR {
		return slices.Concat(lists.Map(and.Args, func(arg *pg.Node) []*expr.Expr { return b.Conditions(arg, "AND") })...)
	}
	b.conjunct = node.GetSubLink()
	return b.BindAs(node, types.Bool, construct).Conjuncts()
}

// Bind reads an expression.
func (b Binder) Bind(node *pg.Node) scalar.Operand {
	if b.report.Charge(1); b.report.Failed() {
		return scalar.Synthetic(scalar.Null(types.Unknown.Type()))
	}
	b.report.Nest(1)
	defer b.report.Nest(-1)
	return scalar.At(b.expression(node), syntax.Location(node))
}

func (b Binder) expression(node *pg.Node) *expr.Expr {
	switch n := node.Node.(type) {
	case *pg.Node_AConst:
		return b.literal(n.AConst)
	case *pg.Node_ParamRef:
		if number := int(n.ParamRef.Number); number >= 1 && number <= len(b.arguments) {
			return b.arguments[number-1]
		}
		return b.typer.Param(int(n.ParamRef.Number), n.ParamRef.Location)
	case *pg.Node_ColumnRef:
		return b.columnRef(n.ColumnRef)
	case *pg.Node_TypeCast:
		return b.typeCast(n.TypeCast)
	case *pg.Node_AExpr:
		return b.operators().operator(n.AExpr)
	case *pg.Node_BoolExpr:
		return b.operators().logic(n.BoolExpr)
	case *pg.Node_NullTest:
		return b.operators().nullTest(n.NullTest)
	case *pg.Node_BooleanTest:
		return b.operators().booleanTest(n.BooleanTest)
	case *pg.Node_CaseExpr:
		return b.conditional("CASE").operators().caseExpr(n.CaseExpr)
	case *pg.Node_CoalesceExpr:
		args, common := b.typer.Unify("COALESCE", lists.Map(n.CoalesceExpr.Args, b.conditional("COALESCE").Bind)...)
		return &expr.Expr{Op: expr.Coalesce, Type: common, Args: args}
	case *pg.Node_MinMaxExpr:
		return b.operators().minMax(n.MinMaxExpr)
	case *pg.Node_FuncCall:
		return b.funcCall(n.FuncCall)
	case *pg.Node_SqlvalueFunction:
		return b.valueFunction(n.SqlvalueFunction)
	case *pg.Node_GroupingFunc:
		if b.allows&AllowAggregates == 0 || b.allows&InAggregate != 0 {
			return b.report.Invalid(sqlerr.New(sqlerr.GroupingError, "grouping operations are not allowed in %s", b.clause).At(n.GroupingFunc.Location))
		}
		return b.collector.Grouping(b, n.GroupingFunc)
	case *pg.Node_SubLink:
		return b.subquery(n.SubLink)
	case *pg.Node_AArrayExpr:
		return b.operators().array(n.AArrayExpr)
	case *pg.Node_AIndirection:
		return b.indirection(n.AIndirection.Arg, n.AIndirection.Indirection)
	case *pg.Node_RowExpr:
		return b.row(node)
	case *pg.Node_CollateClause:
		return b.collate(n.CollateClause)
	case *pg.Node_SetToDefault:
		return b.report.Invalid(sqlerr.New(sqlerr.SyntaxError, "DEFAULT is not allowed in this context").At(n.SetToDefault.Location))
	}
	return b.report.Invalid(sqlerr.Unsupported("%s", describeUnsupported(node)).At(syntax.Location(node)))
}

func describeUnsupported(node *pg.Node) string {
	switch node.Node.(type) {
	case *pg.Node_NamedArgExpr:
		return "a named argument"
	case *pg.Node_XmlExpr, *pg.Node_XmlSerialize:
		return "XML"
	}
	return "this kind of expression"
}

func (b Binder) literal(c *pg.A_Const) *expr.Expr {
	switch value := c.Val.(type) {
	case nil:
		return scalar.Null(types.Unknown.Type())
	case *pg.A_Const_Boolval:
		return scalar.Bool(value.Boolval.Boolval)
	case *pg.A_Const_Ival:
		return scalar.Integer(int64(value.Ival.Ival))
	case *pg.A_Const_Sval:
		return untyped(value.Sval.Sval)
	case *pg.A_Const_Fval:
		n, err := strconv.ParseInt(value.Fval.Fval, 10, 64)
		switch {
		case err != nil:
			return b.typer.Parse(value.Fval.Fval, types.Numeric.Type(), c.Location)
		case n >= math.MinInt32 && n <= math.MaxInt32:
			return scalar.Integer(n)
		}
		return scalar.Bigint(n)
	}
	return b.report.Invalid(sqlerr.Unsupported("a bit string").At(c.Location))
}

// untyped is a quoted literal, which takes its type from its context.
func untyped(text string) *expr.Expr {
	return expr.NewConst(train.Value{Type: types.Unknown.Type(), Text: text})
}

func (b Binder) typeCast(cast *pg.TypeCast) *expr.Expr {
	to, err := b.text.Type(cast.TypeName)
	if err != nil {
		return b.report.Invalid(err)
	}
	if constructor := cast.Arg.GetAArrayExpr(); constructor != nil {
		if b.report.Refuse(to.IsVector(), "a cast of an array to "+to.String(), cast.Location); to.IsArray() {
			return b.operators().castArray(constructor, to)
		}
	}
	return b.typer.Cast(b.Bind(cast.Arg), to, cast.Location)
}

func (b Binder) collate(clause *pg.CollateClause) *expr.Expr {
	e := b.BindTyped(clause.Arg)
	_, err := syntax.Collation(clause, e.Type)
	b.report.Check(err, clause.Location)
	collation := &expr.Collation{Name: syntax.LastWord(clause.Collname), Explicit: true}
	if e.Op != expr.Column || clause.Arg.GetColumnRef() == nil {
		return e.Collated(collation)
	}
	e.Collation = collation // the reference is new, and a copy would lose its location
	return e
}

func (b Binder) subquery(link *pg.SubLink) *expr.Expr {
	b.report.Refuse(b.clause == FunctionBody, "a subquery in a function", link.Location)
	if b.allows&AllowSubqueries == 0 {
		return b.report.Invalid(sqlerr.New(sqlerr.FeatureNotSupported, "cannot use subquery in %s", b.clause).At(link.Location))
	}
	value, name := b.subqueries.Subquery(b, link, link == b.conjunct)
	if name != "" {
		b.subqueryNames[link] = name
	}
	return value
}
