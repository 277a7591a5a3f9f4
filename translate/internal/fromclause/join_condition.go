package fromclause

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
)

func joinsByName(node *pg.JoinExpr) bool { return node.IsNatural || len(node.UsingClause) > 0 }

// joinConditions reads ON, USING or NATURAL. It also gives the two sides as one source, not yet joined.
func (r *Reader) joinConditions(node *pg.JoinExpr, left, right Source, at Context) (Source, []*expr.Expr) {
	out := r.Cross(left, right)
	r.plan.Subqueries.ExposeAll(left.Set)
	r.plan.Subqueries.ExposeAll(right.Set)
	conditions := r.on(node, at.With(out.Names))
	if joinsByName(node) {
		conditions, out.Names = r.using(node, left.Names, right.Names, r.queries.Binder(at))
	}
	switch node.Jointype {
	case pg.JoinType_JOIN_LEFT:
		scope.FindWitnesses(out.Names.Items[len(left.Names.Items):], conditions)
	case pg.JoinType_JOIN_RIGHT:
		scope.FindWitnesses(out.Names.Items[:len(left.Names.Items)], conditions)
	default:
	}
	return out, conditions
}

func (r *Reader) on(node *pg.JoinExpr, at Context) []*expr.Expr {
	return r.queries.Binder(at).In("JOIN conditions", bind.AllowSubqueries).Conditions(node.Quals, "JOIN/ON")
}

// using reads USING or NATURAL. The columns of each pair become one, and those come first.
func (r *Reader) using(node *pg.JoinExpr, left, right scope.Names, b bind.Binder) ([]*expr.Expr, scope.Names) {
	shared := syntax.Words(node.UsingClause)
	if node.IsNatural {
		onRight := right.Fields.Visible()
		for _, f := range left.Fields.Visible() {
			if len(onRight.Named(f.Name)) > 0 && !slices.Contains(shared, f.Name) {
				shared = append(shared, f.Name)
			}
		}
	}
	var conditions []*expr.Expr
	var merged scope.Fields
	for i, name := range shared {
		if slices.Index(shared, name) < i {
			r.report.Fail(sqlerr.New(sqlerr.DuplicateColumn, "column name %q appears more than once in USING clause", name))
		}
		pair := []scalar.Operand{r.usingColumn(b, left, name, "left"), r.usingColumn(b, right, name, "right")}
		values, typ := r.typer.Unify("JOIN/USING", pair...)
		conditions = append(conditions, r.typer.Operator("=", diag.Nowhere, pair...))
		value := values[0]
		switch node.Jointype {
		case pg.JoinType_JOIN_RIGHT:
			value = values[1]
		case pg.JoinType_JOIN_FULL:
			value = &expr.Expr{Op: expr.Coalesce, Type: typ, Args: values}
		default:
		}
		merged = append(merged, scope.Field{Name: name, Value: value})
	}
	out := scope.Merge(left, right, r.report)
	if node.JoinUsingAlias != nil {
		out = scope.Merge(out, scope.Names{Items: []scope.Item{{Name: node.JoinUsingAlias.Aliasname, Fields: merged}}}, r.report)
	}
	out.Fields = slices.Concat(merged, slices.DeleteFunc(out.Fields, func(f scope.Field) bool { return slices.Contains(shared, f.Name) }))
	return conditions, out
}

func (r *Reader) usingColumn(b bind.Binder, side scope.Names, name, which string) scalar.Operand {
	switch matches := side.Fields.Named(name); len(matches) {
	case 0:
		return scalar.Synthetic(r.report.Invalid(sqlerr.New(sqlerr.UndefinedColumn, "column %q specified in USING clause does not exist in %s table", name, which)))
	case 1:
		return b.Read(matches[0], diag.Nowhere).Operand
	}
	return scalar.Synthetic(r.report.Invalid(sqlerr.New(sqlerr.AmbiguousColumn, "common column name %q appears more than once in %s table", name, which)))
}
