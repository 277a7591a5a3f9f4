// Package resolve finds what the names in a text mean in the catalog: relations, routines, superboxes and row
// types. It opens the stored texts that a statement names, and records what the statement depends on.
package resolve

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/translate/internal/syntax"
)

// Namespace is the relations that can be named, and the search path for a name that has no schema.
type Namespace struct {
	Catalog *catalog.Snapshot
	// SystemView gives the columns of a view that describes the server, or nil if there is none of that name.
	SystemView func(schema, name string) []graph.Column
	Path       catalog.Path
	// ForStoredQuery says that the statement's query is to be stored, as that of a view or a derived stream.
	ForStoredQuery bool
}

// Qualify gives the schema of a name: the one written, else the first on the path that has such a relation, else "".
func (n Namespace) Qualify(name *pg.RangeVar) (schema string) {
	if name.Schemaname != "" {
		return name.Schemaname
	}
	stored := n.Catalog.Lookup(catalog.PublicSchema, name.Relname)
	for _, schema := range n.Path.Searched() {
		if stored != nil && (schema == catalog.PublicSchema || schema == catalog.HistorySchema && stored.IsStream()) ||
			n.SystemView(schema, name.Relname) != nil {
			return schema
		}
	}
	return ""
}

// Relation finds a user's relation in the schema that Qualify has given.
func (n Namespace) Relation(name *pg.RangeVar, schema string) (*catalog.Relation, error) {
	missing := func() *sqlerr.Error {
		written := name.Relname
		if name.Schemaname != "" {
			written = name.Schemaname + "." + written
		}
		return sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, written).At(name.Location)
	}
	stored := n.Catalog.Lookup(catalog.PublicSchema, name.Relname)
	switch {
	case stored == nil || schema != catalog.PublicSchema && schema != catalog.HistorySchema:
		return nil, missing()
	case stored.IsConnector() && stored.Connector.Into != "":
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is a %s, which holds no rows`, stored.Name, stored.Kind).At(name.Location).
			WithHint(`It writes to %s "%s".`, n.Catalog.Lookup(catalog.PublicSchema, stored.Connector.Into).Kind, stored.Connector.Into)
	case stored.IsBlock() || stored.IsConnector():
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is a %s, not a relation`, stored.Name, stored.Kind).At(name.Location)
	case schema == catalog.HistorySchema && !stored.IsStream():
		return nil, missing().WithHint(`Only a stream has a history, and "%s" is a %s.`, stored.Name, stored.Kind)
	}
	return stored, nil
}

// relationAsType gives the relation or row type that the name of a type means, or nil.
func relationAsType(name *pg.TypeName, among *catalog.Snapshot) *catalog.Relation {
	words := syntax.Words(name.Names)
	if len(name.ArrayBounds)+len(name.Typmods) > 0 || len(words) > 2 || len(words) == 2 && words[0] != catalog.PublicSchema {
		return nil
	}
	return among.Lookup(catalog.PublicSchema, syntax.LastWord(name.Names))
}

// RowType finds a row type that CREATE TYPE has made.
func RowType(name *pg.TypeName, among *catalog.Snapshot) (*catalog.Relation, error) {
	if found := relationAsType(name, among); found != nil && found.Kind == catalog.RowType && !name.Setof {
		return found, nil
	}
	last := syntax.LastWord(name.Names)
	if _, err := syntax.Type(name); err != nil && among.Lookup(catalog.PublicSchema, last) == nil {
		return nil, err
	}
	return nil, sqlerr.New(sqlerr.WrongObjectType, "type %s is not a composite type", last).At(name.Location).
		WithHint("Make one with CREATE TYPE name AS (columns).")
}

// ColumnsOfType lists the columns of the relation or the row type that the name of a type means.
func (n Namespace) ColumnsOfType(name *pg.TypeName) ([]builtin.Column, error) {
	relation := relationAsType(name, n.Catalog)
	if relation == nil {
		if _, err := syntax.Type(name); err != nil {
			return nil, err
		}
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "type %s is not a row type", syntax.LastWord(name.Names))
	}
	if n.ForStoredQuery { // it would come to depend on a relation that it does not read
		return nil, sqlerr.Unsupported("a row type in a stored query").WithHint("Use json_to_record with a column list.")
	}
	return lists.Map(relation.Columns, func(c catalog.Column) builtin.Column { return builtin.Column{Name: c.Name, Type: c.Type} }), nil
}
