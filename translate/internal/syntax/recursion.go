package syntax

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/reflect/protoreflect"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/diag"
)

// reference is a place where a query names a relation.
type reference struct {
	location int32
	within   string // the construct, if any, within which a recursive reference is not allowed
}

// referencesTo searches a syntax tree for a name that has no schema.
func referencesTo(name string, tree protoreflect.Message, within string) (found []reference) {
	forbids := map[protoreflect.Name]string{}
	switch n := tree.Interface().(type) {
	case *pg.RangeVar:
		if n.Relname == name && n.Schemaname == "" {
			return []reference{{n.Location, within}}
		}
	case *pg.SubLink:
		within = "a subquery"
	case *pg.JoinExpr:
		if n.Jointype == pg.JoinType_JOIN_RIGHT || n.Jointype == pg.JoinType_JOIN_FULL {
			forbids["larg"] = "an outer join"
		}
		if n.Jointype == pg.JoinType_JOIN_LEFT || n.Jointype == pg.JoinType_JOIN_FULL {
			forbids["rarg"] = "an outer join"
		}
	case *pg.SelectStmt:
		if slices.ContainsFunc(n.WithClause.GetCtes(), func(cte *pg.Node) bool { return cte.GetCommonTableExpr().Ctename == name }) {
			return nil
		}
		if word := SetOperator(n); word != "UNION" && n.All {
			within = word
		} else if word == "EXCEPT" {
			forbids["rarg"] = word
		}
	}
	fields := tree.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		if field.Message() == nil || !tree.Has(field) {
			continue
		}
		inside := cmp.Or(forbids[field.Name()], within)
		if !field.IsList() {
			found = append(found, referencesTo(name, tree.Get(field).Message(), inside)...)
			continue
		}
		for list, j := tree.Get(field).List(), 0; j < list.Len(); j++ {
			found = append(found, referencesTo(name, list.Get(j).Message(), inside)...)
		}
	}
	return found
}

// IsRecursive reports whether a query of WITH RECURSIVE reads itself, and checks that it may. later has
// the queries that follow it in the WITH clause.
func IsRecursive(cte *pg.CommonTableExpr, later []*pg.Node, report *diag.Reporter) bool {
	stmt := cte.Ctequery.GetSelectStmt()
	for _, node := range later {
		if report.ChargeBox(0); report.Failed() {
			return false
		}
		for _, ref := range referencesTo(node.GetCommonTableExpr().Ctename, stmt.ProtoReflect(), "") {
			report.Refuse(true, "a reference to a later query of WITH RECURSIVE", ref.location)
		}
	}
	references := referencesTo(cte.Ctename, stmt.ProtoReflect(), "")
	invalid := func(location int32, format string, args ...any) {
		report.Fail(sqlerr.New(sqlerr.InvalidRecursion, format, args...).At(location))
	}
	if len(references) == 0 {
		return false
	} else if stmt.Op != pg.SetOperation_SETOP_UNION {
		invalid(cte.Location, "recursive query %q does not have the form non-recursive-term UNION [ALL] recursive-term", cte.Ctename)
		return false
	}
	for i, ref := range slices.Concat(referencesTo(cte.Ctename, stmt.Larg.ProtoReflect(), "its non-recursive term"), references) {
		if ref.within != "" {
			invalid(ref.location, "recursive reference to query %q must not appear within %s", cte.Ctename, ref.within)
		} else if i > 0 {
			invalid(ref.location, "recursive reference to query %q must not appear more than once", cte.Ctename)
		}
	}
	report.Refuse(len(stmt.SortClause) > 0 || stmt.LimitCount != nil || stmt.LimitOffset != nil || stmt.WithClause != nil,
		"ORDER BY, LIMIT, OFFSET or WITH over the whole of a recursive query", cte.Location)
	return !report.Failed()
}
