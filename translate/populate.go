package translate

import (
	"fmt"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// json_populate_record and its kin fill a row from JSON. There is no type for rows, so the planner takes
// their first argument apart, and passes on its fields.

func isPopulate(function string) bool {
	return slices.Contains([]string{"json_populate_record", "json_populate_recordset", "jsonb_populate_record", "jsonb_populate_recordset"}, function)
}

// population is a call of one of them.
type population struct {
	document *expr.Expr
	names    []string
	defaults []*expr.Expr // which have the types of the fields
	isNull   bool         // the row that they come from is
	isNamed  bool         // its type is not just record
}

// population reads a call. A first argument of type record needs a column definition list, unless it is a ROW(…).
func (b binder) population(function string, call *pg.FuncCall, defined []builtin.Column) (p population) {
	if b.checkPlain(function, call); len(call.Args) != 2 {
		b.fail(sqlerr.Unsupported("%s with other than two arguments", function).At(call.Location))
		return p
	}
	base, columns := call.Args[0], defined
	if cast := base.GetTypeCast(); cast != nil {
		if base, p.isNamed = cast.Arg, lastOf(stringsOf(cast.TypeName.Names)) != "record"; p.isNamed {
			columns = b.rowType(cast.TypeName)
		}
	}
	switch p.isNull = base != call.Args[0] && base.GetAConst().GetIsnull(); {
	case p.isNull && len(columns) > 0:
		p.defaults = mapped(columns, func(c builtin.Column) *expr.Expr { return null(c.Type) })
	case base.GetRowExpr() == nil || len(base.GetRowExpr().Args) == 0:
		b.fail(sqlerr.Unsupported("this first argument of %s", function).At(locationOf(call.Args[0])).
			WithHint("Write NULL::some_table or ROW(…)::some_table, or use %s with a column list.", toRecord(function)))
	case p.isNamed:
		p.defaults = b.castRow(b.bindRow(base), columns, call.Args[0])
	default:
		p.defaults = mapped(b.bindRow(base), b.typed)
		if len(defined) > 0 && !slices.EqualFunc(defined, p.defaults, func(c builtin.Column, e *expr.Expr) bool { return c.Type == e.Type }) {
			b.fail(sqlerr.New(sqlerr.DatatypeMismatch, "function return row and query-specified return row do not match"))
		}
	}
	// The fields of a ROW(…) keep their own names, whatever the list calls them.
	p.names = mapped(upTo(len(p.defaults)), func(i int) string { return fmt.Sprint("f", i+1) })
	if p.isNamed || p.isNull {
		p.names = mapped(columns, func(c builtin.Column) string { return c.Name })
	}
	if value := b.function(toRecord(function), call.Location, b.bind(call.Args[1])); !b.failed() {
		p.document = value.Args[0]
	}
	return p
}

func toRecord(populate string) string { return strings.Replace(populate, "populate", "to", 1) }

// rowType lists the columns of a relation or a row type.
func (t *translator) rowType(name *pg.TypeName) []builtin.Column {
	words := stringsOf(name.Names)
	relation := t.env.Catalog.Lookup(lastOf(words))
	isPlain := len(name.ArrayBounds)+len(name.Typmods) == 0 && (len(words) == 1 || len(words) == 2 && words[0] == catalog.PublicSchema)
	if relation == nil || !isPlain {
		_, err := Type(name)
		t.check(err, name.Location)
		t.fail(sqlerr.New(sqlerr.DatatypeMismatch, "type %s is not a row type", lastOf(words)).At(name.Location))
		return nil
	}
	if t.env.Stores { // it would come to depend on a relation that it does not read
		t.fail(sqlerr.Unsupported("a row type in a stored query").At(name.Location).WithHint("Use json_to_record with a column list."))
	}
	return mapped(relation.Columns, func(c catalog.Column) builtin.Column { return builtin.Column{Name: c.Name, Type: c.Type} })
}

func (t *translator) castRow(fields []operand, to []builtin.Column, cast *pg.Node) []*expr.Expr {
	location := cast.GetTypeCast().Location
	if len(fields) != len(to) {
		t.fail(sqlerr.New(sqlerr.CannotCoerce, "cannot cast a row of %d fields to one of %d", len(fields), len(to)).At(location))
		return nil
	}
	return mapped(upTo(len(to)), func(i int) *expr.Expr { return t.cast(fields[i], to[i].Type, fields[i].location) })
}

// call passes the document, and then the name and the default of each field.
func (p population) call(function string, result types.Type) *expr.Expr {
	args := []*expr.Expr{p.document}
	for i, value := range p.defaults {
		args = append(args, expr.NewConst(train.Text(p.names[i])), value)
	}
	return expr.NewCall(function, result, args...)
}

func (p population) columns() []builtin.Column {
	return mapped(upTo(len(p.names)), func(i int) builtin.Column { return builtin.Column{Name: p.names[i], Type: p.defaults[i].Type} })
}

// rows is the call as that of a set-returning function.
func (p population) rows(function string) *expr.Expr {
	if strings.HasSuffix(function, "set") {
		return p.call(expr.PopulateRowsName, types.Record.Type())
	}
	return p.call(expr.PopulateRowName, types.Record.Type())
}

// populateInFrom gives nil for a node that is no such call.
func (b binder) populateInFrom(node *pg.Node, defined []builtin.Column, location int32) *setCall {
	call := node.GetFuncCall()
	if call == nil || !isPopulate(lastOf(stringsOf(call.Funcname))) {
		return nil
	}
	function := b.builtinName(call.Funcname, call.Location)
	p := b.population(function, call, defined)
	if p.isNamed && len(defined) > 0 {
		b.fail(sqlerr.New(sqlerr.SyntaxError, "a column definition list is redundant for a function returning a named composite type").At(location))
	}
	if b.failed() {
		return nil
	}
	if p.isNamed {
		defined = p.columns()
	}
	return b.newSetCall(p.rows(function), defined, location)
}

// populateValue reads a call outside FROM, which gives a record.
func (b binder) populateValue(function string, call *pg.FuncCall) *expr.Expr {
	p := b.population(function, call, nil)
	switch {
	case b.failed():
		return null(types.Unknown.Type())
	case strings.HasSuffix(function, "set"):
		return b.noteSet(p.rows(function), p.columns(), call.Location)
	}
	record := p.call(expr.PopulateName, b.record(p.names, p.defaults).Type)
	if p.isNull {
		return expr.NewCase(isNull(b.reuse(p.document)), null(record.Type), record)
	}
	return record
}
