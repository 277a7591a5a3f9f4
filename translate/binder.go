package translate

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// permission is a set of things that a clause may hold.
type permission uint8

const (
	subqueries permission = 1 << iota
	aggregates
	windowFunctions
	setFunctions
	resampledColumns
)

// binder translates syntax at one place in a statement. It is passed by value, so that a change
// holds for the part below that place only.
type binder struct {
	*translator
	text   *sqlfront.Query // the statement, or the view that is being expanded
	inView bool
	// defined is the stored form of the text, if it has one.
	defined *catalog.Query
	scope   *scope
	block   *block // the SELECT that collects calls, if any may be made
	clause  string
	allows  permission
	// conjunct is the subquery, if any, that is one whole term of a condition.
	conjunct *pg.SubLink
	// gathersRows says that the call at hand is an array_agg whose result is made JSON.
	gathersRows bool
	// positional has what $1, $2 and so on mean in the body of a function.
	positional []*expr.Expr
}

func (t *translator) binder(text *sqlfront.Query) binder {
	return binder{translator: t, text: text, scope: &scope{}}
}

func (b binder) in(clause string, allows permission) binder {
	b.clause, b.allows = clause, allows
	return b
}

// conditional enters a construct that leaves some arguments unevaluated, which a set-returning
// function cannot be.
func (b binder) conditional(construct string) binder {
	if b.allows&setFunctions == 0 {
		return b
	}
	return b.in(construct, b.allows&^setFunctions)
}

func (b binder) within(s *scope) binder {
	b.scope = s
	return b
}

// invalid fails, and gives an expression to go on with.
func (t *translator) invalid(err error) *expr.Expr {
	t.fail(err)
	return null(types.Unknown.Type())
}

func (b binder) bind(node *pg.Node) operand { return b.notRecord(b.bindAny(node)) }

func (b binder) bindAny(node *pg.Node) operand {
	if b.spend(1); b.failed() {
		return unwritten(null(types.Unknown.Type()))
	}
	b.depth++
	defer func() { b.depth-- }()
	return operand{b.expression(node), locationOf(node)}
}

func (b binder) bindTyped(node *pg.Node) *expr.Expr { return b.typed(b.bind(node)) }

// bindRow gives the fields of a row constructor, or else the one value.
func (b binder) bindRow(node *pg.Node) []operand {
	if row := node.GetRowExpr(); row != nil {
		if len(row.Args) > maxOutputs {
			b.fail(sqlerr.New(sqlerr.TooManyColumns, "ROW expressions can have at most %d entries", maxOutputs).At(row.Location))
		}
		return mapped(row.Args, b.bind)
	}
	return []operand{b.bind(node)}
}

// conditions reads a clause that keeps the rows for which it is true, as the terms of an AND.
func (b binder) conditions(node *pg.Node) []*expr.Expr { return b.terms(node, b.clause) }

func (b binder) terms(node *pg.Node, construct string) []*expr.Expr {
	if node == nil {
		return nil
	}
	if and := node.GetBoolExpr(); and.GetBoolop() == pg.BoolExprType_AND_EXPR {
		return slices.Concat(mapped(and.Args, func(arg *pg.Node) []*expr.Expr { return b.terms(arg, "AND") })...)
	}
	b.conjunct = node.GetSubLink()
	return b.demand(b.bind(node), types.Bool, construct).Conjuncts()
}

func (b binder) expression(node *pg.Node) *expr.Expr {
	switch n := node.Node.(type) {
	case *pg.Node_AConst:
		return b.literal(n.AConst)
	case *pg.Node_ParamRef:
		return b.param(n.ParamRef)
	case *pg.Node_ColumnRef:
		return b.columnRef(n.ColumnRef)
	case *pg.Node_TypeCast:
		return b.typeCast(n.TypeCast)
	case *pg.Node_AExpr:
		return b.operatorExpr(n.AExpr)
	case *pg.Node_BoolExpr:
		return b.logic(n.BoolExpr)
	case *pg.Node_NullTest:
		return b.nullTest(n.NullTest)
	case *pg.Node_BooleanTest:
		return b.booleanTest(n.BooleanTest)
	case *pg.Node_CaseExpr:
		return b.conditional("CASE").caseExpr(n.CaseExpr)
	case *pg.Node_CoalesceExpr:
		args, common := b.unify("COALESCE", mapped(n.CoalesceExpr.Args, b.conditional("COALESCE").bind))
		return &expr.Expr{Op: expr.Coalesce, Type: common, Args: args}
	case *pg.Node_MinMaxExpr:
		return b.extreme(n.MinMaxExpr)
	case *pg.Node_FuncCall:
		return b.funcCall(n.FuncCall)
	case *pg.Node_SqlvalueFunction:
		return b.valueFunction(n.SqlvalueFunction)
	case *pg.Node_GroupingFunc:
		return b.groupingCall(n.GroupingFunc)
	case *pg.Node_SubLink:
		b.refuse(b.clause == inFunction, "a subquery in a function", n.SubLink.Location)
		return b.subLink(n.SubLink)
	case *pg.Node_AArrayExpr:
		return b.arrayConstructor(n.AArrayExpr)
	case *pg.Node_AIndirection:
		return b.indirection(n.AIndirection)
	case *pg.Node_CollateClause:
		return b.collate(n.CollateClause)
	case *pg.Node_SetToDefault:
		return b.invalid(sqlerr.New(sqlerr.SyntaxError, "DEFAULT is not allowed in this context").At(n.SetToDefault.Location))
	}
	return b.invalid(sqlerr.Unsupported("%s", describeAbsent(node)).At(locationOf(node)))
}

func describeAbsent(node *pg.Node) string {
	switch node.Node.(type) {
	case *pg.Node_RowExpr:
		return "a row value outside a comparison"
	case *pg.Node_NamedArgExpr:
		return "a named argument"
	case *pg.Node_XmlExpr, *pg.Node_XmlSerialize:
		return "XML"
	}
	return "this kind of expression"
}

func (b binder) typeCast(cast *pg.TypeCast) *expr.Expr {
	to, err := Type(cast.TypeName)
	if err != nil {
		return b.invalid(err)
	}
	b.refuse(cast.Arg.GetAArrayExpr() != nil && to.IsVector(), "a cast of an array to "+to.String(), cast.Location)
	if constructor := cast.Arg.GetAArrayExpr(); constructor != nil && to.IsArray() {
		return b.castConstructor(constructor, to)
	}
	return b.cast(b.bind(cast.Arg), to, cast.Location)
}

// collate accepts the names of code-point order, which is the only one.
func (b binder) collate(clause *pg.CollateClause) *expr.Expr {
	e, name := b.bindTyped(clause.Arg), lastOf(stringsOf(clause.Collname))
	switch {
	case !e.Type.Element().IsString() && e.Type.Kind.Element() != types.Bpchar:
		b.fail(sqlerr.New(sqlerr.DatatypeMismatch, "collations are not supported by type %s", e.Type.Kind).At(clause.Location))
	case !slices.Contains([]string{"default", "C", "POSIX", "C.utf8", "ucs_basic"}, name):
		b.fail(sqlerr.Unsupported("collation %q", name).At(clause.Location))
	}
	return e
}
