package pgcatalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/types"
)

// The values of prokind, and one for what is in pg_operator.
const (
	plainFunction     = "f"
	aggregateFunction = "a"
	windowFunction    = "w"
	operator          = "o"
)

// function is an overload of a function or an operator. Its OID holds for one version of the server.
type function struct {
	builtin.Declaration
	oid     uint32
	kind    string
	args    []*pgType
	result  *pgType
	defined *catalog.Relation // if it is a user's
}

var noReference = string(codec.AppendReference(nil, 0, "-"))

func (f *function) reference() string { return string(codec.AppendReference(nil, f.oid, f.Name)) }

var allFunctions = sync.OnceValue(func() (list []*function) {
	const firstOID = 7000
	add := func(kind string, d builtin.Declaration) {
		list = append(list, &function{d, firstOID + uint32(len(list)), kind, lists.Map(d.Args, typeNamed), resultType(d.Result), nil})
	}
	for d := range builtin.Declarations() {
		switch {
		case strings.Trim(d.Name, "+-*/<>=~!@#%^&|`?") == "":
			add(operator, d)
		case !d.Internal:
			add(plainFunction, d)
		}
	}
	for d := range aggregate.Declarations() {
		add(aggregateFunction, d)
	}
	for _, d := range windowFunctions {
		add(windowFunction, d)
	}
	for _, d := range typeRoutines() {
		add(plainFunction, d)
	}
	return list
})

// resultType reads the name of a type, or a list of columns in parentheses.
func resultType(declared string) *pgType {
	if columns, ok := strings.CutPrefix(declared, "("); ok {
		_, declared, _ = strings.Cut(strings.TrimSuffix(columns, ")"), " ")
	}
	return cmp.Or(typeNamed(declared), typesByOID()[types.Record.OID()])
}

var windowFunctions = func() (list []builtin.Declaration) {
	const value, integer = "anyelement", "integer"
	for _, f := range [][]string{
		{"row_number", "bigint"}, {"rank", "bigint"}, {"dense_rank", "bigint"}, {"percent_rank", "float8"}, {"cume_dist", "float8"},
		{"ntile", integer, integer}, {"first_value", value, value}, {"last_value", value, value}, {"nth_value", value, value, integer},
		{"lag", value, value}, {"lag", value, value, integer}, {"lag", value, value, integer, value},
		{"lead", value, value}, {"lead", value, value, integer}, {"lead", value, value, integer, value},
	} {
		list = append(list, builtin.Declaration{Name: f[0], Result: f[1], Args: f[2:]})
	}
	return list
}()

// typeRoutines declares the input and output functions that pg_type refers to. SQL cannot call them.
func typeRoutines() (list []builtin.Declaration) {
	done := map[string]bool{}
	for _, t := range allTypes() {
		prefix, name := t.routinePrefix(), choose(t.kind.IsArray(), "anyarray", t.name)
		if !done[prefix] {
			done[prefix] = true
			list = append(list,
				builtin.Declaration{Name: prefix + "in", Args: []string{"cstring"}, Result: name},
				builtin.Declaration{Name: prefix + "out", Args: []string{name}, Result: "cstring"},
				builtin.Declaration{Name: prefix + "recv", Args: []string{"internal"}, Result: name},
				builtin.Declaration{Name: prefix + "send", Args: []string{name}, Result: types.Bytea.String()},
			)
		}
	}
	return list
}

var functionsByName = sync.OnceValue(func() map[string][]*function {
	byName := map[string][]*function{}
	for _, f := range allFunctions() {
		if f.kind != operator {
			byName[f.Name] = append(byName[f.Name], f)
		}
	}
	return byName
})

// routineByOID gives a function or an operator, or nil.
func routineByOID(oid uint32) *function {
	all := allFunctions()
	if at := oid - all[0].oid; at < uint32(len(all)) {
		return all[at]
	}
	return nil
}

// functionByOID gives nil if there is none.
func functionByOID(oid uint32) *function {
	if f := routineByOID(oid); f != nil && f.kind != operator {
		return f
	}
	return nil
}

func (f *function) argumentList() string {
	return strings.Join(lists.Map(f.args, func(t *pgType) string { return t.longName }), ",")
}

func functionsOfKind(kinds ...string) func(*Catalog) []*function {
	return where((*Catalog).functions, func(_ *Catalog, f *function) bool { return slices.Contains(kinds, f.kind) })
}

func functionSources() map[string]source {
	oid := func(_ *Catalog, f *function) any { return f.oid }
	name := func(_ *Catalog, f *function) any { return f.Name }
	result := func(_ *Catalog, f *function) any { return f.result.oid }
	last := func(f *function) uint32 { return f.args[len(f.args)-1].oid }
	return map[string]source{
		"pg_proc": list(functionsOfKind(plainFunction, aggregateFunction, windowFunction), fields[*function]{
			"oid": oid, "proname": name, "prorettype": result,
			"prokind":     func(_ *Catalog, f *function) any { return f.kind },
			"proretset":   func(_ *Catalog, f *function) any { return f.ReturnsSet },
			"proisstrict": func(_ *Catalog, f *function) any { return f.kind == plainFunction && !f.SeesNulls },
			"provolatile": func(_ *Catalog, f *function) any { return "isv"[f.Volatility : f.Volatility+1] },
			"pronargs":    func(_ *Catalog, f *function) any { return len(f.args) },
			"proargtypes": func(_ *Catalog, f *function) any { return lists.Map(f.args, func(t *pgType) uint32 { return t.oid }) },
			"provariadic": func(_ *Catalog, f *function) any {
				if f.Variadic {
					return last(f)
				}
				return 0
			},
		}.plus(userFunctionFields())),
		"pg_aggregate": list(functionsOfKind(aggregateFunction), fields[*function]{
			"aggfnoid":         func(_ *Catalog, f *function) any { return f.reference() },
			"aggkind":          func(_ *Catalog, f *function) any { return choose(aggregate.IsOrderedSet(f.Name), "o", "n") },
			"aggnumdirectargs": func(_ *Catalog, f *function) any { return choose(aggregate.IsOrderedSet(f.Name), len(f.args)-1, 0) },
		}.plus(aggregateFields()).with(constants{"aggfinalmodify": "r", "aggmfinalmodify": "r"})),
		"pg_operator": list(functionsOfKind(operator), fields[*function]{
			"oid": oid, "oprname": name, "oprresult": result,
			"oprkind":  func(_ *Catalog, f *function) any { return choose(len(f.args) == 1, "l", "b") },
			"oprleft":  func(_ *Catalog, f *function) any { return choose(len(f.args) == 1, 0, f.args[0].oid) },
			"oprright": func(_ *Catalog, f *function) any { return last(f) },
		}.with(constants{"oprnamespace": systemOID, "oprowner": access.BootstrapSuperuser})),
	}
}

// FunctionArguments implements builtin.Catalog.
func (c *Catalog) FunctionArguments(oid uint32) (string, bool) {
	return c.arguments(oid, func(p catalog.Parameter) catalog.Parameter { return p })
}

// arguments lists a function's parameters. shown gives what is to be said of each besides its type.
func (c *Catalog) arguments(oid uint32, shown func(catalog.Parameter) catalog.Parameter) (string, bool) {
	f := c.function(oid)
	if f == nil {
		return "", false
	}
	names := lists.Map(f.args, c.typeName)
	for i, p := range c.shown(f).Parameters {
		names[i] = spell(shown(p), names[i])
	}
	if f.Variadic {
		names[len(names)-1] = "VARIADIC " + names[len(names)-1]
	}
	return strings.Join(names, ", "), true
}

// FunctionResult implements builtin.Catalog.
func (c *Catalog) FunctionResult(oid uint32) (string, bool) {
	f := c.function(oid)
	if f == nil {
		return "", false
	}
	return choose(f.ReturnsSet, "SETOF ", "") + c.typeName(f.result), true
}

// FunctionDefinition implements builtin.Catalog.
func (c *Catalog) FunctionDefinition(oid uint32) (string, bool) {
	f := c.function(oid)
	if f == nil || f.kind == aggregateFunction {
		return "", false
	}
	if f.defined != nil {
		return c.reader().Restate(f.defined.Query, f.defined), true
	}
	arguments, _ := c.FunctionArguments(oid)
	result, _ := c.FunctionResult(oid)
	return fmt.Sprintf("CREATE OR REPLACE FUNCTION pg_catalog.%s(%s)\n RETURNS %s\n LANGUAGE internal\n %s\nAS $function$%s$function$\n",
		f.Name, arguments, result, []string{"IMMUTABLE", "STABLE", "VOLATILE"}[f.Volatility], f.Name), true
}
