package fromclause

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
)

// tableFunction reads a function in FROM, or the several of ROWS FROM.
func (r *Reader) tableFunction(function *pg.RangeFunction, at Context) (*rel.Expansion, scope.Names) {
	b, columns := r.queries.Binder(at).In("functions in FROM", bind.AllowSubqueries), r.plan.Columns
	var calls rel.SetCalls
	var callNames []string
	for _, listed := range function.Functions {
		node, definitions := listed.GetList().Items[0], listed.GetList().Items[1].GetList().GetItems()
		if len(function.Coldeflist) > 0 {
			if len(definitions) > 0 || len(function.Functions) > 1 || function.Ordinality {
				r.report.Fail(sqlerr.New(sqlerr.SyntaxError, "this column definition list must follow its function inside ROWS FROM()").
					At(syntax.Location(function.Coldeflist[0])))
			}
			definitions = function.Coldeflist
		}
		for _, call := range r.setCalls(b, node, definitions) {
			calls, callNames = append(calls, call), append(callNames, syntax.OutputName(node, nil))
		}
	}
	if len(calls) == 1 && function.Alias != nil {
		callNames[0] = function.Alias.Aliasname
	}
	for i, c := range calls {
		columns.At(c.IDs[0]).Name = cmp.Or(c.Names[0], callNames[i])
	}
	expansion, ids := columns.NewExpansion(calls...), calls.IDs()
	if syntax.CheckWidth(len(ids), r.report); function.Ordinality {
		ids = append(ids, expansion.Ordinal)
	}
	values := columns.Fields(ids)
	names := columns.Declare(scope.Item{Name: callNames[0], Fields: r.spreadRecords(calls, values)}, syntax.Alias(function.Alias))
	if item := names.Items[0]; values[0].Value.Type.Kind == types.Record && len(values) == 1 && !calls[0].IsRecord {
		// Its name stands for its whole row, which has the type that it gives.
		row := expr.NewCall(expr.RowName, values[0].Value.Type, lists.Map(item.Fields, func(f scope.Field) *expr.Expr { return f.Value })...)
		names.Fields = append(slices.Clip(names.Fields), scope.Field{Name: item.Name, Value: row, Hidden: true})
	} else if len(calls) == 1 && !calls[0].IsRecord && !function.Ordinality && item.Fields[0].Name != item.Name {
		// The name of a function that gives one value stands for that value.
		names.Fields = append(slices.Clip(names.Fields), scope.Field{Name: item.Name, Value: item.Fields[0].Value, Hidden: true})
	}
	return expansion, names
}

// spreadRecords puts its fields in the place of each record that a function gives as one value.
func (r *Reader) spreadRecords(calls rel.SetCalls, values scope.Fields) (fields scope.Fields) {
	for _, c := range calls {
		if value := values[0].Value; !c.IsRecord && value.Type.Kind == types.Record {
			fields = append(fields, r.typer.RecordFields(value)...)
		} else {
			fields = append(fields, values[:len(c.IDs)]...)
		}
		values = values[len(c.IDs):]
	}
	return append(fields, values...)
}

// setCalls reads one function and its column definition list. It gives at least one call, even after an error.
func (r *Reader) setCalls(b bind.Binder, node *pg.Node, definitions []*pg.Node) rel.SetCalls {
	defined, location := r.definedColumns(b, definitions), syntax.Location(node)
	if len(definitions) > 0 {
		location = syntax.Location(definitions[0])
	}
	if call := node.GetFuncCall(); call != nil && bind.IsPopulate(syntax.LastWord(call.Funcname)) {
		name, err := syntax.BuiltinName(call.Funcname)
		r.report.Check(err, call.Location)
		p := b.Populate(name, call, defined)
		if p.Base.Type.IsNamed() && len(defined) > 0 {
			r.report.Fail(errNamedResult.At(location))
		}
		if !r.report.Failed() {
			if len(defined) == 0 {
				defined = p.Columns()
			}
			return rel.SetCalls{r.plan.Columns.NewSetCall(p.AsSetFunction(), defined, location)}
		}
	}
	return lists.Map(r.resolveCalls(b, node), func(call *expr.Expr) *rel.SetCall {
		if len(defined) > 0 && call.Type.Kind == types.Record && call.Type != types.Record.Type() {
			return r.plan.Columns.NewSetCall(r.withFields(call, defined, location), nil, location)
		}
		return r.plan.Columns.NewSetCall(call, defined, location)
	})
}

var errNamedResult = sqlerr.New(sqlerr.SyntaxError, "a column definition list is redundant for a function returning a named composite type")

// withFields applies a column definition list to a record, or to the unnest of an array of records.
func (r *Reader) withFields(call *expr.Expr, defined []builtin.Column, location int32) *expr.Expr {
	switch record := bind.RecordOf(defined); {
	case call.Type.IsNamed():
		return r.report.Invalid(errNamedResult.At(location))
	case call.Op == expr.Call && call.Name == builtin.Unnest:
		return expr.NewCall(call.Name, record, r.typer.Assign(scalar.At(call.Args[0], location), record.Array()))
	default:
		return r.typer.Assign(scalar.At(call, location), record)
	}
}

// resolveCalls resolves one function. unnest(a, b) is short for unnest(a), unnest(b).
func (r *Reader) resolveCalls(b bind.Binder, node *pg.Node) []*expr.Expr {
	call := node.GetFuncCall()
	if call == nil || len(b.Text().Routines(call.Funcname, catalog.Function)) > 0 {
		return []*expr.Expr{b.BindTyped(node)}
	}
	name, err := syntax.BuiltinName(call.Funcname)
	r.report.Check(err, call.Location)
	switch {
	case name == builtin.Unnest && len(call.Args) > 1 && len(call.Funcname) == 1:
		r.report.Check(syntax.CheckPlainCall(name, call), call.Location)
		return lists.Map(call.Args, func(arg *pg.Node) *expr.Expr { return r.typer.Function(name, call.Location, b.Bind(arg)) })
	case builtin.ReturnsSet(name):
		return []*expr.Expr{b.BuiltinCall(name, call)}
	}
	return []*expr.Expr{b.BindTyped(node)}
}

// definedColumns reads a column definition list.
func (r *Reader) definedColumns(b bind.Binder, nodes []*pg.Node) (columns []builtin.Column) {
	if syntax.CheckWidth(len(nodes), r.report); r.report.Failed() {
		return nil
	}
	for _, node := range nodes {
		definition := node.GetColumnDef()
		column, err := b.Text().Column(definition.Colname, definition.TypeName, definition.CollClause)
		r.report.Check(err, definition.TypeName.Location)
		r.typer.NoteParsed(column.Type)
		if slices.ContainsFunc(columns, func(c builtin.Column) bool { return c.Name == definition.Colname }) {
			r.report.Fail(sqlerr.New(sqlerr.DuplicateColumn, "column name %q specified more than once", definition.Colname))
		}
		columns = append(columns, builtin.Column{Name: definition.Colname, Type: column.Type})
	}
	return columns
}
