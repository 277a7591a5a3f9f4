package resolve

import (
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
)

// Text is one SQL text, with the rules by which its names are resolved: a statement, or a stored definition.
// A stored text keeps the meaning that it had when it was written, whatever has been created since.
type Text struct {
	Namespace
	Query      *sqlfront.Query // nil if the text is a lone expression
	definition *catalog.Query  // nil unless the text is stored
	uses       Uses            // nil if the text is reached through another, whose dependencies alone are recorded
}

// Statement is a text that a client has just sent.
func (n Namespace) Statement(query *sqlfront.Query) Text { return Text{Namespace: n, Query: query} }

// Stored is the text of a definition, which has been parsed to a query.
func (n Namespace) Stored(definition *catalog.Query, query *sqlfront.Query) Text {
	n.Path = definition.Path
	return Text{Namespace: n, Query: query, definition: definition}
}

// Uses has the objects that a text names, by id, and for each relation the names of its columns.
type Uses map[uint64][]string

// IDs lists the objects in order.
func (u Uses) IDs() []uint64 { return slices.Sorted(maps.Keys(u)) }

// Routines lists the users' functions, or aggregates, that a name may mean.
func (t Text) Routines(name []*pg.Node, kind catalog.Kind) []*catalog.Relation {
	return lists.Filter(t.Catalog.Routines(syntax.LastWord(name)), func(r *catalog.Relation) bool { return r.Kind == kind && t.canSee(name, r) })
}

// Superbox gives the superbox that a function in FROM means, or nil.
func (t Text) Superbox(function *pg.RangeFunction) *catalog.Relation {
	name := syntax.FirstCall(function).GetFuncname()
	if len(name) == 0 {
		return nil
	}
	if found := t.Catalog.Lookup(catalog.PublicSchema, syntax.LastWord(name)); found != nil && found.Kind == catalog.Superbox && t.canSee(name, found) {
		return found
	}
	return nil
}

// canSee reports whether a name may mean a routine or a superbox. A stored text sees only those that it has
// always used, so that a new overload cannot change its meaning.
func (t Text) canSee(name []*pg.Node, block *catalog.Relation) bool {
	if t.definition != nil && !slices.Contains(t.definition.Uses, block.ID) {
		return false
	}
	words := syntax.Words(name)
	if len(words) == 1 {
		return slices.Contains(t.Path.Searched(), catalog.PublicSchema)
	}
	return words[len(words)-2] == catalog.PublicSchema && (len(words) == 2 || len(words) == 3 && words[0] == scope.Database)
}

// Use records that the text names a routine or a row type.
func (t Text) Use(object *catalog.Relation) {
	if _, noted := t.uses[object.ID]; !noted && t.uses != nil {
		t.uses[object.ID] = nil
	}
}

// UseColumns records that the text names a relation or a superbox, and gives those of its fields that the text
// can see. A stored text sees the columns that there were when it was written, so that * does not grow.
func (t Text) UseColumns(relation *catalog.Relation, fields scope.Fields) scope.Fields {
	if t.definition != nil {
		hidden, visible := lists.Partition(fields, func(f scope.Field) bool { return f.Hidden })
		fields = append(slices.Concat(lists.Map(t.definition.Columns[relation.ID], scope.Fields(visible).Named)...), hidden...)
	}
	if t.uses != nil {
		t.uses[relation.ID] = lists.Map(fields.Visible(), func(f scope.Field) string { return f.Name })
	}
	return fields
}
