package selectstmt

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/fromclause"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
)

// subqueries translates the subqueries in the expressions of one query. It implements bind.Subqueries.
type subqueries struct {
	t    *Translator
	ctes *fromclause.CTEs
}

func (s subqueries) Subquery(b bind.Binder, link *pg.SubLink, isConjunct bool) (value *expr.Expr, name string) {
	t := s.t
	r := t.Query(link.Subselect.GetSelectStmt(), fromclause.Context{Text: b.Text(), Scope: b.Scope(), CTEs: s.ctes})
	if link.SubLinkType == pg.SubLinkType_ARRAY_SUBLINK {
		return s.array(r, link.Location), "array"
	}
	// A subquery such as (SELECT now()) is just its expression, which the enclosing query can then compare with.
	isLoneValue := link.SubLinkType == pg.SubLinkType_EXPR_SUBLINK && r.In.IsOneEmptyRow() && len(r.Outputs) == 1
	if isLoneValue && t.clock.NeedsComparison(r.Outputs[0].Expr) && scalar.ReadsNoColumn(r.Outputs[0].Expr) {
		return r.Outputs[0].Expr, r.Outputs[0].Name
	}
	rows := t.plan.Build.Materialize(r)
	t.plan.Build.NoteHistorical(rows, "a subquery in an expression")
	switch link.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return t.plan.Subqueries.Exists(rows, link.Location), "exists"
	case pg.SubLinkType_EXPR_SUBLINK:
		if len(rows.Own()) != 1 {
			return t.report.Invalid(errSubqueryWidth.At(link.Location)), ""
		}
		return t.plan.Subqueries.Value(rows, link.Location), t.plan.Columns.At(rows.Own()[0]).Name
	case pg.SubLinkType_ANY_SUBLINK:
		return t.plan.Subqueries.Any(s.comparison(b, link, rows, isConjunct)), ""
	case pg.SubLinkType_ALL_SUBLINK:
		return t.plan.Subqueries.All(s.comparison(b, link, rows, isConjunct)), ""
	default:
		return t.report.Invalid(sqlerr.Unsupported("this kind of subquery").At(link.Location)), ""
	}
}

var errSubqueryWidth = sqlerr.New(sqlerr.SyntaxError, "subquery must return only one column")

func (s subqueries) array(r rel.Result, location int32) *expr.Expr {
	if len(r.Outputs) != 1 {
		return s.t.report.Invalid(errSubqueryWidth.At(location))
	}
	element := s.t.typer.Typed(r.Outputs[0].Operand)
	if element.Type.IsArray() {
		return s.t.report.Invalid(array.ErrDimensions.At(location))
	}
	return s.t.plan.Subqueries.Array(r, element, location)
}

// comparison reads the left side and the operator of ANY, ALL or IN, and compares that side with a row of the subquery.
func (s subqueries) comparison(b bind.Binder, link *pg.SubLink, rows rel.Relation, isConjunct bool) *rel.Subquery {
	t, columns := s.t, s.t.plan.Columns
	sub := &rel.Subquery{Rows: rows, Test: scalar.Bool(false), NullIsFalse: isConjunct, Location: link.Location}
	left, right := b.BindRow(link.Testexpr), columns.Refs(rows.Own())
	if len(left) != len(right) {
		amount := "many"
		if len(right) < len(left) {
			amount = "few"
		}
		t.report.Fail(sqlerr.New(sqlerr.SyntaxError, "subquery has too %s columns", amount).At(link.Location))
		return sub
	}
	for i, o := range left {
		if o.Type.Kind == types.Unknown {
			o.Expr = t.typer.Coerce(o, right[i].Type.WithMod(-1))
		}
		if t.clock.NeedsComparison(o.Expr) { // it cannot be a column, so it stays in the test, over the columns that it reads
			left[i].Expr = o.Renumber(func(id int) int { return t.plan.Subqueries.AddOperand(sub, columns.Ref(id)) })
		} else {
			left[i].Expr = columns.Ref(t.plan.Subqueries.AddOperand(sub, o.Expr))
		}
	}
	op := "="
	if len(link.OperName) > 0 {
		var err error
		op, err = syntax.BuiltinName(link.OperName)
		t.report.Check(err, link.Location)
	}
	sub.Test = t.typer.CompareRows(op, left, lists.Map(right, scalar.Synthetic), link.Location)
	return sub
}
