package pgcatalog

import (
	"cmp"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/sqlfront"
)

// Users' functions and aggregates, among the built-in ones.

const sqlOID = 14 // the language

func userFunction(r *catalog.Relation) *function {
	f := &function{
		oid: catalog.OID(r.ID), kind: choose(r.Kind == catalog.Function, plainFunction, aggregateFunction), defined: r,
		args:   lists.Map(r.Routine.Parameters, func(p catalog.Parameter) *pgType { return describeType(p.Type) }),
		result: describeType(r.Routine.Result),
	}
	f.Name, f.SeesNulls = r.Routine.Name, !r.Routine.Strict
	f.Volatility = map[string]builtin.Volatility{"stable": builtin.Stable, "volatile": builtin.Volatile}[r.Routine.Volatility]
	return f
}

func (c *Catalog) functions() []*function {
	return slices.Concat(allFunctions(), lists.Map(c.Snapshot.AllRoutines(), userFunction))
}

// function gives nil if there is none.
func (c *Catalog) function(oid uint32) *function {
	if r := c.Snapshot.ByOID(oid); r != nil && r.Routine != nil {
		return userFunction(r)
	}
	return functionByOID(oid)
}

// functionsNamed lists the overloads that a name, with or without its schema, may mean.
func (c *Catalog) functionsNamed(words []string) ([]*function, error) {
	schema, name, err := c.splitSchema(words)
	builtIn := choose(schema == "" || schema == catalog.SystemSchema, functionsByName()[name], nil)
	return slices.Concat(builtIn, lists.Map(c.Snapshot.FindRoutines(c.Path, schema, name), userFunction)), err
}

func (f *function) schema() string {
	if f.defined == nil {
		return catalog.SystemSchema
	}
	return f.defined.Schema
}

// routine is empty for a built-in function.
func (f *function) routine() *catalog.Routine {
	if f.defined == nil {
		return &catalog.Routine{}
	}
	return f.defined.Routine
}

// isSQL is true of users' functions, but not of their aggregates.
func (f *function) isSQL() bool { return f.routine().Body != "" }

func userFunctionFields() fields[*function] {
	return fields[*function]{
		"pronamespace": func(c *Catalog, f *function) any { return c.namespaceOID(f.schema()) },
		"procost":      func(_ *Catalog, f *function) any { return choose(f.isSQL(), 100.0, 1.0) },
		"proparallel":  func(_ *Catalog, f *function) any { return choose(f.defined != nil, "u", "s") },
		"prolang":      func(_ *Catalog, f *function) any { return choose(f.isSQL(), sqlOID, internalOID) },
		"prosrc":       func(c *Catalog, f *function) any { return cmp.Or(c.shown(f).Body, f.Name) },
		"proowner": func(c *Catalog, f *function) any {
			if f.defined == nil {
				return access.BootstrapSuperuser
			}
			return c.Snapshot.Owner(f.defined)
		},
		"pronargdefaults": func(_ *Catalog, f *function) any {
			return len(slices.DeleteFunc(slices.Clone(f.routine().Parameters), func(p catalog.Parameter) bool { return p.Default == "" }))
		},
		"proargnames": func(_ *Catalog, f *function) any {
			names := lists.Map(f.routine().Parameters, func(p catalog.Parameter) string { return p.Name })
			return when(names, strings.Join(names, "") != "")
		},
	}
}

// spell adds to the type of a parameter its name and its default, if it has those.
func spell(p catalog.Parameter, typeName string) string {
	if p.Name != "" {
		typeName = sqlfront.QuoteIdentifier(p.Name) + " " + typeName
	}
	if p.Default != "" {
		typeName += " DEFAULT " + p.Default
	}
	return typeName
}
