package bind

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
)

// json_populate_record and its like fill a row from JSON. There is no type for rows, so their first
// argument is taken apart here, and its fields are passed on one by one.

// IsPopulate reports whether a function is one of them.
func IsPopulate(function string) bool {
	return slices.Contains([]string{"json_populate_record", "json_populate_recordset", "jsonb_populate_record", "jsonb_populate_recordset"}, function)
}

// Populate is a call of one of them.
type Populate struct {
	function string
	document *expr.Expr
	names    []string
	defaults []*expr.Expr // which have the types of the fields
	isNull   bool         // the first argument is NULL
	// HasRowType says that the first argument has a named type, and not just the type record.
	HasRowType bool
}

// Populate reads a call. defined is its column definition list, which a NULL of type record needs.
// The result means nothing after an error.
func (b Binder) Populate(function string, call *pg.FuncCall, defined []builtin.Column) Populate {
	p, toRecord := Populate{function: function}, strings.Replace(function, "populate", "to", 1)
	if b.report.Check(syntax.CheckPlainCall(function, call), call.Location); len(call.Args) != 2 {
		b.report.Fail(sqlerr.Unsupported("%s with other than two arguments", function).At(call.Location))
		return p
	}
	base, cast, columns := call.Args[0], call.Args[0].GetTypeCast(), defined
	if cast != nil {
		if base, p.HasRowType = cast.Arg, syntax.LastWord(cast.TypeName.Names) != "record"; p.HasRowType {
			var err error
			columns, err = b.text.ColumnsOfType(cast.TypeName)
			b.report.Check(err, cast.TypeName.Location)
		}
	}
	switch p.isNull = cast != nil && base.GetAConst().GetIsnull(); {
	case p.isNull && len(columns) > 0:
		p.defaults = lists.Map(columns, func(c builtin.Column) *expr.Expr { return scalar.Null(c.Type) })
	case len(base.GetRowExpr().GetArgs()) == 0:
		b.report.Fail(sqlerr.Unsupported("this first argument of %s", function).At(syntax.Location(call.Args[0])).
			WithHint("Write NULL::some_table or ROW(…)::some_table, or use %s with a column list.", toRecord))
	case p.HasRowType:
		p.defaults = b.typer.CastRow(b.BindRow(base), columns, cast.Location)
	default:
		p.defaults = lists.Map(b.BindRow(base), b.typer.Typed)
		if len(defined) > 0 && !slices.EqualFunc(defined, p.defaults, func(c builtin.Column, e *expr.Expr) bool { return c.Type == e.Type }) {
			b.report.Fail(sqlerr.New(sqlerr.DatatypeMismatch, "function return row and query-specified return row do not match"))
		}
	}
	// The fields of a ROW(…) keep their own names, whatever the list calls them.
	p.names = lists.Map(lists.UpTo[int](len(p.defaults)), func(i int) string { return fmt.Sprint("f", i+1) })
	if p.HasRowType || p.isNull {
		p.names = lists.Map(columns, func(c builtin.Column) string { return c.Name })
	}
	if value := b.typer.Function(toRecord, call.Location, b.Bind(call.Args[1])); !b.report.Failed() {
		p.document = value.Args[0]
	}
	return p
}

// call passes the document, and then the name and the default of each field.
func (p Populate) call(function string, result types.Type) *expr.Expr {
	args := []*expr.Expr{p.document}
	for i, value := range p.defaults {
		args = append(args, expr.NewConst(train.Text(p.names[i])), value)
	}
	return expr.NewCall(function, result, args...)
}

// Columns lists the fields of the row.
func (p Populate) Columns() []builtin.Column {
	return lists.Map(lists.UpTo[int](len(p.names)), func(i int) builtin.Column { return builtin.Column{Name: p.names[i], Type: p.defaults[i].Type} })
}

// AsSetFunction gives the call as that of a set-returning function.
func (p Populate) AsSetFunction() *expr.Expr {
	if p.returnsSet() {
		return p.call(expr.PopulateRowsName, types.Record.Type())
	}
	return p.call(expr.PopulateRowName, types.Record.Type())
}

func (p Populate) returnsSet() bool { return strings.HasSuffix(p.function, "set") }

// populateValue reads a call outside FROM, which gives a record.
func (b Binder) populateValue(function string, call *pg.FuncCall) *expr.Expr {
	p := b.Populate(function, call, nil)
	switch {
	case b.report.Failed():
		return scalar.Null(types.Unknown.Type())
	case p.returnsSet():
		return b.setFunction(p.AsSetFunction(), p.Columns(), call.Location)
	}
	record := p.call(expr.PopulateName, b.typer.Record(p.names, p.defaults).Type)
	if p.isNull {
		return expr.NewCase(scalar.IsNull(b.report.Reuse(p.document)), scalar.Null(record.Type), record)
	}
	return record
}
