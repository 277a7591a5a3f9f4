package resolve

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/syntax"
)

// Text is one SQL text, with the rules by which its names are resolved: a statement, or a stored definition.
// A stored text keeps the meaning that it had when it was written, whatever has been created since.
type Text struct {
	Namespace
	Query      *sqlfront.Query // nil if the text is a lone expression
	definition *catalog.Query  // nil unless the text is stored
	record     *record         // nil if the text is reached through another, whose dependencies alone are recorded
}

// IsStored reports whether the text is that of a definition, old or new.
func (t Text) IsStored() bool { return t.definition != nil || t.ToStore }

// Statement is a text that a client has just sent.
func (n Namespace) Statement(query *sqlfront.Query) Text { return Text{Namespace: n, Query: query} }

// Stored is the text of a definition, which has been parsed to a query.
func (n Namespace) Stored(definition *catalog.Query, query *sqlfront.Query) Text {
	return Text{Namespace: n, Query: query, definition: definition}
}

// Routines lists the users' functions, or aggregates, that a name may mean.
func (t Text) Routines(name []*pg.Node, kind catalog.Kind) []*catalog.Relation {
	if t.definition != nil {
		return t.boundCalls(name, kind)
	}
	schema, last, ok := t.splitName(name)
	if !ok {
		return nil
	}
	return lists.Filter(t.Catalog.FindRoutines(t.Path, schema, last), func(r *catalog.Relation) bool { return r.Kind == kind })
}

// Superbox gives the superbox that a function in FROM means, or nil.
func (t Text) Superbox(function *pg.RangeFunction) *catalog.Relation {
	name := syntax.FirstCall(function).GetFuncname()
	if len(name) == 0 {
		return nil
	}
	if t.definition != nil {
		return cmp.Or(t.boundCalls(name, catalog.Superbox)...)
	}
	if found := t.Object(name); found != nil && found.Kind == catalog.Superbox {
		return found
	}
	return nil
}
