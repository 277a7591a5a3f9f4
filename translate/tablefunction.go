package translate

import (
	"cmp"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// tableFunction reads a function in FROM, or the several of ROWS FROM.
func (b binder) tableFunction(function *pg.RangeFunction) (*expansion, names) {
	b = b.in("functions in FROM", subqueries)
	var calls []*setCall
	var callNames []string
	for _, listed := range function.Functions {
		node, definitions := listed.GetList().Items[0], listed.GetList().Items[1].GetList().GetItems()
		if len(function.Coldeflist) > 0 {
			if len(definitions) > 0 || len(function.Functions) > 1 || function.Ordinality {
				b.fail(sqlerr.New(sqlerr.SyntaxError, "this column definition list must follow its function inside ROWS FROM()").
					At(locationOf(function.Coldeflist[0])))
			}
			definitions = function.Coldeflist
		}
		location := locationOf(node)
		if len(definitions) > 0 {
			location = locationOf(definitions[0])
		}
		name, _ := b.outputName(node)
		if c := b.populateInFrom(node, b.definedColumns(definitions), location); c != nil {
			calls, callNames = append(calls, c), append(callNames, name)
			continue
		}
		for _, call := range b.callsInFrom(node) {
			calls, callNames = append(calls, b.newSetCall(call, b.definedColumns(definitions), location)), append(callNames, name)
		}
	}
	for i, c := range calls {
		if len(calls) == 1 && function.Alias != nil {
			callNames[i] = function.Alias.Aliasname
		}
		b.columns[c.ids[0]].name = cmp.Or(c.names[0], callNames[i])
	}
	e, ids := b.newExpansion(calls...), setIDs(calls)
	if b.checkWidth(len(ids)); function.Ordinality {
		ids = append(ids, e.ordinal)
	}
	offered := b.alias(item{name: callNames[0], fields: b.fieldsOf(ids)}, function.Alias)
	if it := &offered.items[0]; len(calls) == 1 && !calls[0].isRecord && !function.Ordinality && it.fields[0].name != it.name {
		// The name of a function that gives one value stands for that value.
		offered.fields = append(slices.Clip(offered.fields), field{name: it.name, value: it.fields[0].value, hidden: true})
	}
	return e, offered
}

// callsInFrom resolves one function in FROM. unnest(a, b) is short for unnest(a), unnest(b).
func (b binder) callsInFrom(node *pg.Node) []*expr.Expr {
	call := node.GetFuncCall()
	if call == nil || len(b.routines(call.Funcname, catalog.Function)) > 0 {
		return []*expr.Expr{b.bindTyped(node)}
	}
	switch name := b.builtinName(call.Funcname, call.Location); {
	case name == builtin.Unnest && len(call.Args) > 1 && len(call.Funcname) == 1:
		b.checkPlain(name, call)
		return mapped(call.Args, func(arg *pg.Node) *expr.Expr { return b.function(name, call.Location, b.bind(arg)) })
	case builtin.ReturnsSet(name):
		return []*expr.Expr{b.plainCall(name, call)}
	}
	return []*expr.Expr{b.bindTyped(node)}
}

// definedColumns reads a column definition list.
func (t *translator) definedColumns(nodes []*pg.Node) []builtin.Column {
	if t.checkWidth(len(nodes)); t.failed() {
		return nil
	}
	var columns []builtin.Column
	for _, node := range nodes {
		definition := node.GetColumnDef()
		typ, err := Type(definition.TypeName)
		t.check(err, definition.TypeName.Location)
		t.refuse(definition.CollClause != nil, "COLLATE in a column definition list", definition.Location)
		if slices.ContainsFunc(columns, func(c builtin.Column) bool { return c.Name == definition.Colname }) {
			t.fail(sqlerr.New(sqlerr.DuplicateColumn, "column name %q specified more than once", definition.Colname))
		}
		columns = append(columns, builtin.Column{Name: definition.Colname, Type: typ})
	}
	return columns
}
