package selectstmt

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/rel/grouping"
	"aurora-sql/translate/internal/syntax"
)

const (
	maxGroupingSets = 4096
	maxCubeElements = 12
)

// groupByReader expands ROLLUP, CUBE and GROUPING SETS to a list of sets. A set has the places of its keys in keys.
type groupByReader struct {
	report  *diag.Reporter
	readKey func(*pg.Node) *expr.Expr
	keys    []*expr.Expr
}

// readGroupBy reads a GROUP BY clause. Without one there is a single, empty set.
func readGroupBy(stmt *pg.SelectStmt, report *diag.Reporter, readKey func(*pg.Node) *expr.Expr) grouping.Sets {
	r, all := groupByReader{report: report, readKey: readKey}, [][]int{nil}
	for _, node := range stmt.GroupClause {
		all = r.product(all, r.item(node), syntax.Location(node))
	}
	by := grouping.Sets{Keys: r.keys}
	for _, set := range all {
		isSame := func(other []int) bool { return len(other) == len(set) && lists.IsSubset(set, other) }
		if !stmt.GroupDistinct || !slices.ContainsFunc(by.Sets, isSame) {
			by.Sets = append(by.Sets, set)
		}
	}
	return by
}

// product unites each set of one list with each of another.
func (r *groupByReader) product(left, right [][]int, location int32) (sets [][]int) {
	if len(left)*len(right) > maxGroupingSets {
		r.report.Fail(sqlerr.New(sqlerr.StatementTooComplex, "too many grouping sets present (maximum %d)", maxGroupingSets).At(location))
	}
	for i := 0; i < len(left)*len(right) && !r.report.Failed(); i++ {
		sets = append(sets, lists.Union(left[i/len(right)], right[i%len(right)]))
		r.report.Charge(len(sets[i]))
	}
	return sets
}

// item reads one item of GROUP BY.
func (r *groupByReader) item(node *pg.Node) (sets [][]int) {
	clause := node.GetGroupingSet()
	switch {
	case clause == nil:
		return [][]int{r.set(node)}
	case clause.Kind == pg.GroupingSetKind_GROUPING_SET_SETS:
		for _, inner := range clause.Content {
			sets = r.product(append(sets, r.item(inner)...), [][]int{nil}, clause.Location)
		}
		return sets
	case clause.Kind == pg.GroupingSetKind_GROUPING_SET_CUBE && len(clause.Content) > maxCubeElements:
		r.report.Fail(sqlerr.New(sqlerr.TooManyColumns, "CUBE is limited to %d elements", maxCubeElements).At(clause.Location))
	}
	sets = [][]int{nil}
	for _, element := range clause.Content {
		if keys := r.set(element); clause.Kind == pg.GroupingSetKind_GROUPING_SET_CUBE {
			sets = r.product(sets, [][]int{keys, nil}, clause.Location)
		} else if r.report.Charge(len(sets)); !r.report.Failed() {
			sets = slices.Insert(sets, 0, lists.Union(sets[0], keys))
		}
	}
	return sets
}

// set reads an expression, or a list of them in parentheses.
func (r *groupByReader) set(node *pg.Node) (set []int) {
	if row := node.GetRowExpr(); row != nil && row.RowFormat == pg.CoercionForm_COERCE_IMPLICIT_CAST {
		for _, arg := range row.Args {
			set = lists.Union(set, r.set(arg))
		}
		return set
	}
	key := r.readKey(node)
	r.report.Charge(len(r.keys))
	at := slices.IndexFunc(r.keys, key.Equal)
	if at < 0 {
		at, r.keys = len(r.keys), append(r.keys, key)
		syntax.CheckWidth(len(r.keys), r.report)
	}
	return []int{at}
}
