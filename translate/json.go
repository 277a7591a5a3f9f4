package translate

import (
	"fmt"
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// There is no type for rows. The functions that make JSON take them all the same, because a row is
// turned into json right where it is given to one.

// rowTakers says of each such function whether its argument must have a type of its own.
var rowTakers = map[string]bool{
	"to_json": true, "to_jsonb": true, "json_agg": true, "jsonb_agg": true, "array_to_json": true, "row_to_json": false,
	"json_build_array": false, "jsonb_build_array": false, "json_build_object": false, "jsonb_build_object": false,
	"json_object_agg": false, "jsonb_object_agg": false,
}

// argumentBinder gives what reads the arguments of a function.
func (b binder) argumentBinder(function string) func(*pg.Node) operand {
	needsType, takesRows := rowTakers[function]
	if !takesRows && (function != "array_agg" || !b.gathersRows) {
		return b.bind
	}
	b.gathersRows = false
	first := true
	return func(node *pg.Node) operand {
		o := b.bindForJSON(node)
		if first && needsType && o.Type.Kind == types.Unknown {
			b.fail(sqlerr.New(sqlerr.DatatypeMismatch, "could not determine polymorphic type because input has type unknown").
				WithHint("Cast the argument, as in 'a'::text."))
		}
		first = false
		return o
	}
}

// bindForJSON is bind, but that a row is read as json, also in ARRAY[…] and array_agg.
func (b binder) bindForJSON(node *pg.Node) operand {
	if fields, present, ok := b.rowFields(node); ok {
		return operand{b.jsonRow(fields, present), locationOf(node)}
	}
	if list := node.GetAArrayExpr(); len(list.GetElements()) > 0 && list.Elements[0].GetRowExpr() != nil {
		elements, common := b.unify("ARRAY", mapped(list.Elements, b.bindForJSON))
		return operand{expr.NewCall(expr.ArrayName, common.Array(), elements...), list.Location}
	}
	call := node.GetFuncCall()
	b.gathersRows = call != nil && lastOf(stringsOf(call.Funcname)) == "array_agg"
	o := b.bindAny(node)
	if fields := b.recordFields(o.Expr); fields != nil {
		o.Expr = b.jsonRow(mapped(fields, func(f field) output { return output{f.name, unwritten(b.reuse(f.value))} }), not(expr.NewTest(expr.IsNull, o.Expr)))
	}
	return b.notRecord(o)
}

func (t *translator) jsonRow(fields []output, present *expr.Expr) *expr.Expr {
	args := []*expr.Expr{expr.NewCase(present, boolean(false), null(types.Bool.Type()))}
	for _, f := range fields {
		args = append(args, expr.NewConst(train.Text(f.name)), t.typed(t.notRecord(f.operand)))
	}
	return expr.NewCall(expr.JSONRowName, types.JSON.Type(), args...)
}

func isJSONRow(e *expr.Expr) bool { return e.Op == expr.Call && e.Name == expr.JSONRowName }

// rowFields reads ROW(…), name.* or the bare name of something in FROM, and says when that is not NULL.
func (b binder) rowFields(node *pg.Node) (fields []output, present *expr.Expr, ok bool) {
	if row := node.GetRowExpr(); row != nil {
		for _, arg := range row.Args {
			if ref := arg.GetColumnRef(); isStar(ref) {
				fields = append(fields, b.star(ref, names{})...)
			} else {
				fields = append(fields, output{operand: b.bindForJSON(arg)})
			}
		}
		for i := range fields {
			fields[i].name = fmt.Sprint("f", i+1)
		}
		b.checkWidth(len(fields))
		return fields, boolean(true), true
	}
	ref := node.GetColumnRef()
	whole, ok := b.wholeItem(ref)
	if !ok {
		return nil, nil, false
	}
	for _, f := range visible(whole.fields) {
		fields = append(fields, output{f.name, operand{b.mention(f, ref.Location), ref.Location}})
	}
	switch {
	case !whole.optional:
		return fields, boolean(true), true
	case whole.witness == nil:
		b.fail(sqlerr.Unsupported("a whole row from this side of an outer join").At(ref.Location).
			WithHint("Compare one of its columns with = in the ON of a LEFT or RIGHT JOIN, or list its columns in json_build_object."))
		return nil, boolean(true), true
	}
	return fields, not(expr.NewTest(expr.IsNull, b.mention(field{value: whole.witness}, ref.Location))), true
}

// wholeItem finds the item that a reference means, if it means no column.
func (b binder) wholeItem(ref *pg.ColumnRef) (item, bool) {
	if isStar(ref) && len(ref.Fields) > 1 {
		return b.itemNamed(stringsOf(ref.Fields[:len(ref.Fields)-1]), ref.Location), true
	}
	if len(ref.GetFields()) != 1 || isStar(ref) {
		return item{}, false
	}
	name, isItem := stringsOf(ref.Fields), false
	for s := b.scope; s != nil; s = s.parent {
		if len(called(s.fields, name[0])) > 0 {
			return item{}, false
		}
		isItem = isItem || slices.ContainsFunc(s.items, func(it item) bool { return it.name == name[0] })
	}
	if !isItem {
		return item{}, false
	}
	return b.itemNamed(name, ref.Location), true
}

// findWitnesses takes the items of a side of an outer join, and conditions that hold wherever that side has a row.
func findWitnesses(items []item, matched []*expr.Expr) {
	for _, condition := range matched {
		if !isComparison(condition) {
			continue
		}
		for _, side := range mapped(condition.Args, (*expr.Expr).Uncast) {
			isOwn := func(f field) bool { return side.Op == expr.Column && side.Equal(f.value) }
			if at := slices.IndexFunc(items, func(it item) bool { return slices.ContainsFunc(it.fields, isOwn) }); at >= 0 {
				items[at].witness = side
			}
		}
	}
}

// rowToJSON has only to say whether each field gets a line.
func (t *translator) rowToJSON(args []operand, location int32) *expr.Expr {
	if len(args) == 0 || len(args) > 2 || !isJSONRow(args[0].Expr) {
		return t.function("row_to_json", location, args...) // for its error
	}
	row := args[0].Expr
	if len(args) == 1 {
		return row
	}
	pretty := expr.NewCase(not(row.Args[0]), t.demand(args[1], types.Bool, "row_to_json"), null(types.Bool.Type()))
	return expr.NewCall(row.Name, row.Type, append([]*expr.Expr{pretty}, row.Args[1:]...)...)
}

// adaptJSONAggregate does for one what it cannot do itself: tell rows from json, and show a value as the session does.
func (t *translator) adaptJSONAggregate(c *call) {
	if _, isJSON := rowTakers[c.name]; !isJSON {
		return
	}
	goesBySession := func(arg *expr.Expr) bool {
		return arg.Type.Kind.Element() == types.Timestamptz || t.env.Eval.Style.Affects(arg.Type)
	}
	byLine := c.name == "json_agg" && (isJSONRow(c.args[0]) || c.args[0].Type.IsArray() && goesBySession(c.args[0]))
	if slices.ContainsFunc(c.args, goesBySession) && c.distinct {
		c.order = append(c.order, mapped(c.args, func(arg *expr.Expr) sortTerm { return sortTerm{value: t.reuse(arg)} })...)
	}
	for i, arg := range c.args {
		if !goesBySession(arg) {
			continue
		}
		if c.args[i] = t.function("to_json", nowhere, unwritten(arg)); i < len(c.args)-1 && !arg.Type.IsArray() {
			c.args[i] = t.apply("#>>", c.args[i], expr.NewConst(train.Value{Type: types.Text.Array().Type()}))
		}
	}
	if byLine {
		c.name = aggregate.JSONRowsName
	}
}
