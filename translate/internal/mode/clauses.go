package mode

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
)

// asksAboutPast reports whether the clauses of one SELECT ask about a stream's past. overStream says that its
// FROM clause, or a side of its set operation, reads a stream.
func (s *survey) asksAboutPast(stmt *pg.SelectStmt, at place, overStream bool) bool {
	// A LATERAL subquery can compare the time of a stream that it does not read itself.
	historical := anyNode(stmt.WhereClause, func(node *pg.Node) bool { return s.comparesTimeWithConstant(node, at) })
	for _, node := range slices.Concat(stmt.TargetList, stmt.SortClause, stmt.ValuesLists, []*pg.Node{stmt.WhereClause}) {
		historical = s.readsStreamInSubquery(node, at) || historical
	}
	for _, node := range stmt.TargetList {
		if target := node.GetResTarget(); target.Name != "" && s.isTimeOrCast(target.Val) {
			s.timeNames[target.Name] = true
		}
	}
	if historical || !overStream {
		return historical
	}
	isUnionAll := stmt.Op == pg.SetOperation_SETOP_UNION && stmt.All
	needsAllRows := func(node *pg.Node) bool { return s.needsAllRows(node.GetFuncCall(), stmt, at) }
	return stmt.Op != pg.SetOperation_SETOP_NONE && !isUnionAll ||
		len(stmt.GroupClause)+len(stmt.DistinctClause) > 0 || stmt.HavingClause != nil ||
		isLimited(stmt) ||
		len(stmt.SortClause) > 0 && !s.followsTime(stmt.SortClause, stmt.TargetList) ||
		anyNodeIn(stmt.TargetList, needsAllRows) || anyNodeIn(stmt.SortClause, needsAllRows)
}

// isLimited reports whether a query has a LIMIT or an OFFSET, other than LIMIT ALL and OFFSET 0.
func isLimited(stmt *pg.SelectStmt) bool {
	offset := stmt.LimitOffset.GetAConst().GetIval()
	return stmt.LimitCount != nil && !stmt.LimitCount.GetAConst().GetIsnull() || stmt.LimitOffset != nil && (offset == nil || offset.Ival != 0)
}

// readsStreamInSubquery surveys every subquery of an expression, and reports whether any reads a stream.
func (s *survey) readsStreamInSubquery(node *pg.Node, at place) (reads bool) {
	for _, link := range nodesIn(node, func(node *pg.Node) bool { return node.GetSubLink() != nil }) {
		reads = s.query(link.GetSubLink().Subselect.GetSelectStmt(), at) || reads
	}
	return reads
}

// needsAllRows reports whether a call, which may be nil, is an aggregate or a window function that is not ordered by time.
func (s *survey) needsAllRows(call *pg.FuncCall, stmt *pg.SelectStmt, at place) bool {
	if call == nil {
		return false
	}
	if call.Over == nil {
		return call.AggWithinGroup || aggregate.IsAggregate(syntax.LastWord(call.Funcname)) || len(at.text.Routines(call.Funcname, catalog.Aggregate)) > 0
	}
	// A window without an order of its own has that of the named window which it builds on, and which comes earlier.
	order, base := call.Over.OrderClause, cmp.Or(call.Over.Name, call.Over.Refname)
	for _, node := range slices.Backward(stmt.WindowClause) {
		if def := node.GetWindowDef(); len(order) == 0 && def.Name == base {
			order, base = def.OrderClause, def.Refname
		}
	}
	return !s.followsTime(order, nil)
}

// followsTime reports whether an order begins with a time column, ascending. A number in it means one of some targets.
func (s *survey) followsTime(order, targets []*pg.Node) bool {
	if len(order) == 0 || order[0].GetSortBy().SortbyDir == pg.SortByDir_SORTBY_DESC {
		return false
	}
	first := order[0].GetSortBy().Node
	if number := int(first.GetAConst().GetIval().GetIval()); number >= 1 && number <= len(targets) {
		first = targets[number-1].GetResTarget().Val
	}
	return s.isTime(first)
}

// isTime reports whether an expression is a bare column that has the name of a time column.
func (s *survey) isTime(node *pg.Node) bool {
	ref := node.GetColumnRef()
	return ref != nil && s.timeNames[syntax.LastWord(ref.Fields)]
}

// isTimeOrCast is isTime for an expression that may be cast.
func (s *survey) isTimeOrCast(node *pg.Node) bool {
	for node.GetTypeCast() != nil {
		node = node.GetTypeCast().Arg
	}
	return s.isTime(node)
}

// comparesTimeWithConstant reports whether a node compares a time column with something that reads no column.
// A user's function that is given a time column is taken to do that.
//
// In a LATERAL subquery any column is taken for a time column. A live translation looks such a subquery up, and
// would not notice the comparison, so it could not correct a wrong guess that the query is continuous.
func (s *survey) comparesTimeWithConstant(node *pg.Node, at place) bool {
	if call := node.GetFuncCall(); call != nil {
		return (at.lateral || anyNodeIn(call.Args, s.isTime)) && len(at.text.Routines(call.Funcname, catalog.Function)) > 0
	}
	e := asComparison(node)
	if e == nil {
		return false
	}
	isTime := func(node *pg.Node) bool {
		return s.isTimeOrCast(node) || at.lateral && anyNode(node, isColumn) || slices.ContainsFunc(node.GetRowExpr().GetArgs(), s.isTimeOrCast)
	}
	varies := func(node *pg.Node) bool {
		ref := node.GetColumnRef()
		return node.GetSubLink() != nil || ref != nil && !slices.Contains(at.scalars, syntax.LastWord(ref.Fields))
	}
	operands := append([]*pg.Node{e.Lexpr, e.Rexpr}, e.Rexpr.GetList().GetItems()...)
	return slices.ContainsFunc(operands, isTime) && slices.ContainsFunc(operands, func(node *pg.Node) bool { return !anyNode(node, varies) })
}

func isColumn(node *pg.Node) bool { return node.GetColumnRef() != nil }

// asComparison gives a node that is a comparison, a BETWEEN, an IN or the like, and nil for any other.
func asComparison(node *pg.Node) *pg.A_Expr {
	e := node.GetAExpr()
	if e.GetKind() == pg.A_Expr_Kind_AEXPR_OP && !scalar.IsComparisonOperator(syntax.LastWord(e.Name)) {
		return nil
	}
	return e
}

// boundsTime reports whether the condition of a join seems to bound the distance between the times of its sides:
// whether it compares two time columns for equality, with BETWEEN, or twice.
func (s *survey) boundsTime(join *pg.JoinExpr) bool {
	if join.IsNatural || slices.ContainsFunc(syntax.Words(join.UsingClause), func(name string) bool { return s.timeNames[name] }) {
		return true
	}
	comparesTimes := func(node *pg.Node) bool { return asComparison(node) != nil && len(nodesIn(node, s.isTime)) > 1 }
	comparisons := nodesIn(join.Quals, comparesTimes)
	return len(comparisons) > 1 || slices.ContainsFunc(comparisons, func(node *pg.Node) bool {
		e := node.GetAExpr()
		return e.Kind == pg.A_Expr_Kind_AEXPR_BETWEEN || syntax.LastWord(e.Name) == "="
	})
}
