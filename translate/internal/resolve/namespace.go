// Package resolve finds what the names in a text mean in the catalog: relations, routines, superboxes and row
// types. It opens the stored texts that a statement names, and records what the statement depends on.
package resolve

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
)

// Namespace is the relations that can be named, and the search path for a name that has no schema.
type Namespace struct {
	Catalog *catalog.Snapshot
	// SystemView gives the columns of a view that describes the server, or nil if there is none of that name.
	SystemView func(schema, name string) []graph.Column
	Path       catalog.Path
	ToStore    bool // the statement's text is to become a stored one
}

// Qualify gives the schema of a name: the one written, else the first on the path that has such a relation, else "". That of
// history.schema.name is history.
func (n Namespace) Qualify(name *pg.RangeVar) (schema string) {
	if name.Catalogname == catalog.HistorySchema {
		return catalog.HistorySchema
	} else if name.Schemaname != "" {
		return n.Path.Actual(name.Schemaname)
	}
	for _, schema := range n.Path.Searched() {
		if n.Catalog.Lookup(schema, name.Relname) != nil || n.SystemView(schema, name.Relname) != nil {
			return schema
		}
		if schema != catalog.HistorySchema {
			continue
		}
		if stream, _ := n.Catalog.FindHistory(n.Path, name.Relname); stream != nil {
			return schema
		}
	}
	return ""
}

// Relation finds a user's relation in the schema that Qualify has given.
func (n Namespace) Relation(name *pg.RangeVar, schema string) (*catalog.Relation, error) {
	missing := func() *sqlerr.Error {
		return sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, sqlfront.Written(name)).At(name.Location)
	}
	switch stored, err := n.lookup(name, schema); {
	case err != nil && !sqlerr.Is(err, sqlerr.InvalidSchemaName):
		return nil, sqlerr.From(err).At(name.Location)
	case stored == nil:
		return nil, missing()
	case stored.IsConnector() && stored.Connector.Into != 0:
		into := n.Catalog.ByID(stored.Connector.Into)
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is a %s, which holds no rows`, stored.Name, stored.Kind).At(name.Location).
			WithHint(`It writes to %s "%s".`, into.Kind, into.Name)
	case stored.Kind == catalog.Index:
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is an index`, stored.Name).At(name.Location)
	case stored.IsBlock() || stored.IsConnector():
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is a %s, not a relation`, stored.Name, stored.Kind).At(name.Location)
	case schema == catalog.HistorySchema && !stored.IsStream():
		return nil, missing().WithHint(`Only a stream has a history, and "%s" is a %s.`, stored.Name, stored.Kind)
	default:
		return stored, nil
	}
}

// lookup gives the object of any kind that Relation is to consider, or nil.
func (n Namespace) lookup(name *pg.RangeVar, schema string) (*catalog.Relation, error) {
	switch {
	case name.Catalogname == catalog.HistorySchema:
		schema = name.Schemaname
	case name.Catalogname != "" && name.Catalogname != scope.Database:
		return nil, sqlerr.Unsupported("a reference to another database")
	case schema == "":
		return nil, nil
	case schema == catalog.HistorySchema:
		if stream, err := n.Catalog.FindHistory(n.Path, name.Relname); stream != nil || err != nil {
			return stream, err
		}
		schema = ""
	case name.Schemaname == "": // the path has only schemas that may be used
		return n.Catalog.Lookup(schema, name.Relname), nil
	}
	return n.Catalog.Find(n.Path, schema, name.Relname), n.Catalog.CheckSchema(n.Path, schema)
}

// splitName takes apart the name of a routine or a type. It reports false if nothing here can have the name.
func (n Namespace) splitName(parts []*pg.Node) (schema, name string, ok bool) {
	words := syntax.Words(parts)
	if len(words) == 3 && words[0] == scope.Database {
		words = words[1:]
	}
	switch len(words) {
	case 1:
		return "", words[0], true
	case 2:
		return words[0], words[1], n.Catalog.CheckSchema(n.Path, words[0]) == nil
	}
	return "", "", false
}

// CheckSchemaOf says why a routine or a type has not been found, if the cause is the schema in its name.
func (n Namespace) CheckSchemaOf(name []*pg.Node) error {
	if len(name) < 2 {
		return nil
	}
	return n.Catalog.CheckSchema(n.Path, syntax.LastWord(name[:len(name)-1]))
}

// Object gives the type, the superbox or the relation that a name of one or more parts means, or nil.
func (n Namespace) Object(name []*pg.Node) *catalog.Relation {
	if schema, last, ok := n.splitName(name); ok {
		return n.Catalog.Find(n.Path, schema, last)
	}
	return nil
}

// relationAsType gives the relation or row type that the name of a type means, or nil.
func (n Namespace) relationAsType(name *pg.TypeName) *catalog.Relation {
	if len(name.ArrayBounds)+len(name.Typmods) > 0 {
		return nil
	}
	return n.Object(name.Names)
}

// RowType finds a row type that CREATE TYPE has made.
func (n Namespace) RowType(name *pg.TypeName) (*catalog.Relation, error) {
	if found := n.relationAsType(name); found != nil && found.IsComposite() && !name.Setof {
		return found, nil
	}
	last := syntax.LastWord(name.Names)
	if _, err := syntax.Type(name); err != nil && n.Object(name.Names) == nil {
		return nil, cmp.Or(n.CheckSchemaOf(name.Names), err)
	}
	return nil, sqlerr.New(sqlerr.WrongObjectType, "type %s is not a composite type", last).At(name.Location).
		WithHint("Make one with CREATE TYPE name AS (columns).")
}
