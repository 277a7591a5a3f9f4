package routine

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
)

// body gives the expression of a function, in which column 0 is the first argument, and so on. As in PostgreSQL, the parameters
// of a body in quotes have the collation of the call's arguments, and those of any other have the default.
func (r *Inliner) body(b bind.Binder, block *sqlfront.CreateBlock, routine *catalog.Routine, args []*expr.Expr) *expr.Expr {
	node, err := bodySyntax(block, routine)
	if !r.report.Check(err, diag.Nowhere) {
		return scalar.Null(routine.Result)
	}
	if block.Function.SqlBody == nil {
		b.Text().EnterQuotedBody()
	} else {
		args = nil
	}
	var ids []int
	var missing []*expr.Expr
	parameters := scope.Item{Name: block.Name.Relname, IsParameters: true}
	for _, p := range routine.Parameters {
		ref := r.columns.Ref(r.columns.NewOf(p.Name, p.Type, args...))
		ids, missing = append(ids, ref.Index), append(missing, scalar.IsNull(ref))
		parameters.Fields = append(parameters.Fields, scope.Field{Name: p.Name, Value: ref})
	}
	value := b.InFunction(parameters).Bind(node).Expr
	if !routine.Result.IsNamed() { // a literal may be one of its labels
		value = r.typer.Typed(scalar.Synthetic(value))
	}
	if !r.report.Failed() && !builtin.CanCast(value.Type, routine.Result, builtin.Assignment) {
		r.report.Fail(errResultType(routine).WithDetail("Actual return type is %s.", value.Type))
	}
	if r.report.Failed() {
		return scalar.Null(routine.Result)
	}
	body := r.typer.Assign(scalar.Synthetic(value), routine.Result)
	if routine.Strict && len(ids) > 0 {
		body = expr.NewCase(scalar.AnyOf(missing...), scalar.Null(routine.Result), body)
	}
	return body.Renumber(func(id int) int { return slices.Index(ids, id) })
}

func errResultType(routine *catalog.Routine) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidFunctionDefinition, "return type mismatch in function declared to return %s", routine.Result)
}

// bodySyntax finds the one expression that a function consists of.
func bodySyntax(block *sqlfront.CreateBlock, routine *catalog.Routine) (*pg.Node, error) {
	var query *pg.SelectStmt
	if body := block.Function.SqlBody; body == nil {
		statements, err := sqlfront.Parse(routine.Body)
		if err != nil {
			return nil, err
		}
		if len(statements) == 1 {
			if q, ok := statements[0].(*sqlfront.Query); ok && !q.HasClosingClause() && q.Window(q.Select) == nil {
				query = q.Select
			}
		}
	} else if body.GetReturnStmt() != nil {
		return body.GetReturnStmt().Returnval, nil
	} else if statements := body.GetList().Items[0].GetList().GetItems(); len(statements) == 1 {
		if statements[0].GetReturnStmt() != nil {
			return statements[0].GetReturnStmt().Returnval, nil
		}
		query = statements[0].GetSelectStmt()
	}
	bare := &pg.SelectStmt{TargetList: query.GetTargetList(), LimitOption: query.GetLimitOption(), Op: pg.SetOperation_SETOP_NONE}
	switch {
	case query == nil || !proto.Equal(query, bare):
		return nil, bind.ErrFunctionBody
	case len(query.TargetList) != 1:
		return nil, errResultType(routine).WithDetail("Final statement must return exactly one column.")
	}
	return query.TargetList[0].GetResTarget().Val, nil
}
