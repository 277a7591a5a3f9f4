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
	historical := anyNode(stmt.WhereClause, s.comparesTimeWithConstant)
	for _, node := range slices.Concat(stmt.TargetList, stmt.SortClause, stmt.ValuesLists, []*pg.Node{stmt.WhereClause}) {
		historical = s.readsStreamInSubquery(node, at) || historical
	}
	for _, node := range stmt.TargetList {
		if target := node.GetResTarget(); target.Name != "" && s.isTime(target.Val) {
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
		stmt.LimitCount != nil || stmt.LimitOffset != nil ||
		len(stmt.SortClause) > 0 && !s.followsTime(stmt.SortClause, stmt.TargetList) ||
		anyNodeIn(stmt.TargetList, needsAllRows) || anyNodeIn(stmt.SortClause, needsAllRows)
}

// readsStreamInSubquery surveys every subquery of an expression, and reports whether any reads a stream.
func (s *survey) readsStreamInSubquery(node *pg.Node, at place) (reads bool) {
	anyNode(node, func(node *pg.Node) bool {
		reads = s.query(node.GetSubLink().GetSubselect().GetSelectStmt(), at) || reads
		return false
	})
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

func (s *survey) comparesTimeWithConstant(node *pg.Node) bool {
	e := node.GetAExpr()
	if e == nil || e.Kind == pg.A_Expr_Kind_AEXPR_OP && !scalar.IsComparisonOperator(syntax.LastWord(e.Name)) {
		return false
	}
	operands := append([]*pg.Node{e.Lexpr, e.Rexpr}, e.Rexpr.GetList().GetItems()...)
	isTime := func(node *pg.Node) bool {
		for node.GetTypeCast() != nil {
			node = node.GetTypeCast().Arg
		}
		return s.isTime(node) || slices.ContainsFunc(node.GetRowExpr().GetArgs(), s.isTime)
	}
	isConstant := func(node *pg.Node) bool {
		return !anyNode(node, func(node *pg.Node) bool { return node.GetColumnRef() != nil || node.GetSubLink() != nil })
	}
	return slices.ContainsFunc(operands, isTime) && slices.ContainsFunc(operands, isConstant)
}

// boundsTime reports whether the condition of a join seems to bound the distance between the times of its sides:
// whether it compares two time columns for equality, with BETWEEN, or twice.
func (s *survey) boundsTime(join *pg.JoinExpr) bool {
	if join.IsNatural || slices.ContainsFunc(syntax.Words(join.UsingClause), func(name string) bool { return s.timeNames[name] }) {
		return true
	}
	inequalities := 0
	return anyNode(join.Quals, func(node *pg.Node) bool {
		e, times := node.GetAExpr(), 0
		if e == nil || e.Kind == pg.A_Expr_Kind_AEXPR_OP && !scalar.IsComparisonOperator(syntax.LastWord(e.Name)) {
			return false
		}
		anyNode(node, func(node *pg.Node) bool {
			if s.isTime(node) {
				times++
			}
			return false
		})
		if times < 2 {
			return false
		}
		inequalities++
		return inequalities > 1 || e.Kind == pg.A_Expr_Kind_AEXPR_BETWEEN || syntax.LastWord(e.Name) == "="
	})
}
