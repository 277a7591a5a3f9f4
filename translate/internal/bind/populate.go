package bind

import (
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

// json_populate_record and its like fill a record from JSON. The fields of their first argument are passed on one by one.

// IsPopulate reports whether a function is one of them.
func IsPopulate(function string) bool {
	return slices.Contains([]string{"json_populate_record", "json_populate_recordset", "jsonb_populate_record", "jsonb_populate_recordset"}, function)
}

// Populate is a call of one of them.
type Populate struct {
	Base       *expr.Expr // the record that has the defaults
	returnsSet bool
	args       []*expr.Expr // the document, and then the name and the default of each field
}

// Populate reads a call. defined is its column definition list, which a NULL of type record needs.
// The result means nothing after an error.
func (b Binder) Populate(function string, call *pg.FuncCall, defined []builtin.Column) Populate {
	p := Populate{Base: scalar.Null(types.Record.Type()), returnsSet: strings.HasSuffix(function, "set")}
	if b.report.Check(syntax.CheckPlainCall(function, call), call.Location); len(call.Args) != 2 {
		b.report.Fail(sqlerr.Unsupported("%s with other than two arguments", function).At(call.Location))
		return p
	}
	switch base := b.Bind(call.Args[0]); {
	case base.Type.Kind != types.Record:
		b.report.Fail(sqlerr.New(sqlerr.DatatypeMismatch, "first argument of %s must be a row type", function))
	case base.Type != types.Record.Type():
		p.Base = b.typer.Coerce(base, settled(base.Type))
	case len(defined) > 0:
		p.Base = scalar.Null(RecordOf(defined))
	default:
		b.report.Fail(sqlerr.New(sqlerr.FeatureNotSupported, "could not determine row type for result of %s", function).
			WithHint("Provide a non-null record argument, or call the function in the FROM clause using a column definition list."))
	}
	sameType := func(c builtin.Column, f types.Field) bool { return c.Type == f.Type }
	if len(defined) > 0 && !p.Base.Type.IsNamed() && !slices.EqualFunc(defined, p.Base.Type.Fields(), sameType) {
		b.report.Fail(sqlerr.New(sqlerr.DatatypeMismatch, "function return row and query-specified return row do not match"))
	}
	if value := b.typer.Function(strings.Replace(function, "populate", "to", 1), call.Location, b.Bind(call.Args[1])); !b.report.Failed() {
		p.args = []*expr.Expr{value.Args[0]}
	}
	for _, field := range b.typer.RecordFields(p.Base) {
		p.args = append(p.args, expr.NewConst(train.Text(field.Name)), b.report.Reuse(field.Value))
	}
	b.typer.NoteParsed(p.Base.Type)
	return p
}

// settled gives the type of a record with text for each field that is a literal.
func settled(record types.Type) types.Type {
	if record.IsNamed() {
		return record
	}
	return types.RecordOf(lists.Map(record.Fields(), func(f types.Field) types.Field {
		if f.Type.Kind == types.Unknown {
			f.Type = types.Text.Type()
		}
		return f
	}))
}

// RecordOf is the type of record that a column definition list describes.
func RecordOf(columns []builtin.Column) types.Type {
	return types.RecordOf(lists.Map(columns, func(c builtin.Column) types.Field { return types.Field(c) }))
}

// Columns lists the fields of the row.
func (p Populate) Columns() []builtin.Column {
	return lists.Map(p.Base.Type.Fields(), func(f types.Field) builtin.Column { return builtin.Column(f) })
}

// AsSetFunction gives the call as that of a set-returning function.
func (p Populate) AsSetFunction() *expr.Expr {
	if p.returnsSet {
		return expr.NewCall(expr.PopulateRowsName, types.Record.Type(), p.args...)
	}
	return expr.NewCall(expr.PopulateRowName, types.Record.Type(), p.args...)
}

// populateValue reads a call outside FROM, which gives a record.
func (b Binder) populateValue(function string, call *pg.FuncCall) *expr.Expr {
	p := b.Populate(function, call, nil)
	switch {
	case b.report.Failed():
		return scalar.Null(types.Unknown.Type())
	case p.returnsSet:
		return b.typer.Coerce(scalar.Synthetic(b.setFunction(p.AsSetFunction(), p.Columns(), call.Location)), p.Base.Type)
	}
	return expr.NewCase(scalar.IsNull(b.report.Reuse(p.args[0])), b.report.Reuse(p.Base), expr.NewCall(expr.PopulateName, p.Base.Type, p.args...))
}
