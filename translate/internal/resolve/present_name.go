package resolve

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// Means reports whether a name of one or more words, in a new statement, could mean what an Object does.
func (n Namespace) Means(words []string, o Object) bool {
	parts := lists.Map(words, pg.MakeStrNode)
	name, err := sqlfront.QualifiedName(parts)
	if err != nil {
		return false
	}
	object := n.Catalog.ByID(o.ID)
	switch {
	case o.ID == 0:
		return n.Qualify(name) == o.Schema
	case object == nil:
		return false
	case o.Class == catalog.RelationName:
		schema := n.Qualify(name)
		found, _ := n.Relation(name, schema)
		return found == object && (schema == catalog.HistorySchema) == (o.Schema == catalog.HistorySchema)
	case o.Class == catalog.ConstantName:
		return n.Catalog.Lookup(n.Qualify(name), name.Relname) == object
	case object.Routine != nil:
		return slices.Contains(n.Statement(nil).Routines(parts, object.Kind), object)
	}
	_, isBuiltIn := types.ByName(name.Relname)
	return n.Object(parts) == object && (!isBuiltIn || o.Class != catalog.TypeName || len(words) != 1)
}

// PresentName gives the words by which a new statement can name what an Object means. They are the ones that were
// written, for as long as those will do. qualified asks for a schema in any case.
func (n Namespace) PresentName(o Object, qualified bool) []string {
	name, schema := o.Name.Relname, o.Schema
	if object := n.Catalog.ByID(o.ID); object != nil {
		name, schema = object.CalledName(), object.Schema
	}
	written := slices.DeleteFunc([]string{o.Name.Catalogname, o.Name.Schemaname, name}, func(word string) bool { return word == "" })
	candidates := [][]string{written, {schema, name}}
	if o.Schema == catalog.HistorySchema {
		candidates = [][]string{written, {o.Schema, name}, {o.Schema, schema, name}}
	}
	for _, words := range candidates {
		if (len(words) > 1 || !qualified) && n.Means(words, o) {
			return words
		}
	}
	return candidates[len(candidates)-1] // the reader may not use its schema
}

// TypeName writes a type as a cast in a new statement has to.
func (n Namespace) TypeName(t types.Type) string {
	switch {
	case t.IsArray():
		return n.TypeName(t.Element()) + "[]"
	case t.IsNamed():
		if owner := n.Catalog.TypeOwner(t.OID()); owner != nil {
			return sqlfront.QuoteWords(n.PresentName(Object{Class: catalog.TypeName, Name: &pg.RangeVar{}, ID: owner.ID}, false))
		}
	case t.Kind == types.Bpchar && t.Mod() < 0: // plain character means a length of 1
		return t.ShortName()
	}
	return t.String()
}
