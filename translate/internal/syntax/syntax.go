// Package syntax answers the questions about a syntax tree that need no catalog and no types of columns.
package syntax

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/scope"
)

// Words lists the parts of a qualified name.
func Words(nodes []*pg.Node) []string {
	return lists.Map(nodes, func(node *pg.Node) string { return node.GetString_().GetSval() })
}

// LastWord gives a name without its qualifier.
func LastWord(nodes []*pg.Node) string { return nodes[len(nodes)-1].GetString_().GetSval() }

// BuiltinName gives the name of a built-in function or operator, and an error if it is qualified by any
// schema but the system schema that has it.
func BuiltinName(nodes []*pg.Node) (string, error) {
	name, schema := LastWord(nodes), "pg_catalog"
	if strings.HasPrefix(name, "_pg_") {
		schema = "information_schema"
	}
	if len(nodes) > 2 || len(nodes) == 2 && LastWord(nodes[:1]) != schema {
		return name, sqlerr.New(sqlerr.UndefinedFunction, "function or operator %s does not exist", strings.Join(Words(nodes), "."))
	}
	return name, nil
}

// BareName gives the name in a reference to a column that has no qualifier, or "".
func BareName(node *pg.Node) string {
	if fields := node.GetColumnRef().GetFields(); len(fields) == 1 {
		return LastWord(fields)
	}
	return ""
}

// IsStar reports whether a reference, which may be nil, is * or name.*.
func IsStar(ref *pg.ColumnRef) bool {
	return ref != nil && ref.Fields[len(ref.Fields)-1].GetAStar() != nil
}

// Alias reads the alias of a FROM item, which may be nil.
func Alias(alias *pg.Alias) *scope.Alias {
	if alias == nil {
		return nil
	}
	return &scope.Alias{Name: alias.Aliasname, Columns: Words(alias.Colnames)}
}

// SetOperator gives UNION, INTERSECT or EXCEPT, or NONE.
func SetOperator(stmt *pg.SelectStmt) string { return strings.TrimPrefix(stmt.Op.String(), "SETOP_") }

// FirstCall gives the call of a function in FROM, or the first of ROWS FROM. It may be nil.
func FirstCall(function *pg.RangeFunction) *pg.FuncCall {
	return function.Functions[0].GetList().Items[0].GetFuncCall()
}

// IsWindowTable reports whether a function in FROM is tumble() or hop().
func IsWindowTable(function *pg.RangeFunction) bool {
	name := FirstCall(function).GetFuncname()
	return len(name) == 1 && (LastWord(name) == "tumble" || LastWord(name) == "hop")
}

// AsRelationName reads the argument of a function as the name of a relation, or gives nil.
func AsRelationName(node *pg.Node) *pg.RangeVar {
	ref := node.GetColumnRef()
	if ref == nil || IsStar(ref) || len(ref.Fields) > 2 {
		return nil
	}
	words := append([]string{""}, Words(ref.Fields)...)
	return &pg.RangeVar{Schemaname: words[len(words)-2], Relname: LastWord(ref.Fields), Location: ref.Location}
}

// AsFromItem restates the argument for a port of a superbox as it would stand in FROM, or gives nil.
func AsFromItem(node *pg.Node) *pg.Node {
	switch name, link := AsRelationName(node), node.GetSubLink(); {
	case name != nil:
		return &pg.Node{Node: &pg.Node_RangeVar{RangeVar: name}}
	case link.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK:
		return &pg.Node{Node: &pg.Node_RangeSubselect{RangeSubselect: &pg.RangeSubselect{Subquery: link.Subselect}}}
	case node.GetFuncCall() != nil:
		return pg.MakeSimpleRangeFunctionNode([]*pg.Node{pg.MakeListNode([]*pg.Node{node, {}})})
	}
	return nil
}

// CheckPlainCall refuses the parts of a call that only an aggregate may have.
func CheckPlainCall(name string, call *pg.FuncCall) error {
	var extra string
	switch {
	case call.AggStar:
		extra = name + "(*)"
	case call.AggDistinct:
		extra = "DISTINCT"
	case call.AggWithinGroup:
		extra = "WITHIN GROUP"
	case len(call.AggOrder) > 0:
		extra = "ORDER BY"
	case call.AggFilter != nil:
		extra = "FILTER"
	case call.Over != nil:
		extra = "OVER"
	default:
		return nil
	}
	return sqlerr.New(sqlerr.WrongObjectType, "%s specified, but %s is not an aggregate function", extra, name).At(call.Location)
}

// MaxColumns is PostgreSQL's limit on the length of a select list, and of other lists of columns.
const MaxColumns = 1664

// CheckWidth refuses a list of more than MaxColumns.
func CheckWidth(columns int, report *diag.Reporter) {
	if columns > MaxColumns {
		report.Fail(sqlerr.New(sqlerr.TooManyColumns, "target lists can have at most %d entries", MaxColumns))
	}
}
