package resolve

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// A statement's names are looked up by the search path, and what they meant is recorded. Those of a stored text are found in
// that record alone.

func written(class catalog.NameClass, name *pg.RangeVar) catalog.WrittenName {
	qualifier := name.Schemaname
	if name.Catalogname != "" {
		qualifier = name.Catalogname + "." + qualifier
	}
	return catalog.WrittenName{Class: class, Qualifier: qualifier, Name: name.Relname}
}

// Bind gives the user's object that a name means, or nil, and makes the text depend on it. find looks the name up, and is not
// called for a stored text.
func (t Text) Bind(class catalog.NameClass, name *pg.RangeVar, find func() *catalog.Relation) (object *catalog.Relation) {
	if t.definition == nil {
		object = find()
	} else if bound := t.bound(class, name); len(bound) > 0 {
		object = bound[0]
	}
	if object != nil {
		t.record.name(class, name, object.ID, object.Schema)
	}
	return object
}

// bound lists the objects that a name in a stored text was bound to.
func (t Text) bound(class catalog.NameClass, name *pg.RangeVar) (objects []*catalog.Relation) {
	for _, meaning := range t.definition.Meanings(written(class, name)) {
		if object := t.Catalog.ByID(meaning.ID); object != nil {
			objects = append(objects, object)
		}
	}
	return objects
}

// Qualify is that of the Namespace. For a stored text it gives the schema in which the name was found when it was written.
func (t Text) Qualify(name *pg.RangeVar) (schema string) {
	if t.definition != nil {
		if meanings := t.definition.Meanings(written(catalog.RelationName, name)); len(meanings) > 0 {
			return meanings[0].Schema
		}
		return ""
	}
	return t.Namespace.Qualify(name)
}

// Relation finds a user's relation in the schema that Qualify has given, and makes the text depend on it.
func (t Text) Relation(name *pg.RangeVar, schema string) (relation *catalog.Relation, err error) {
	if t.definition == nil {
		relation, err = t.Namespace.Relation(name, schema)
	} else if bound := t.bound(catalog.RelationName, name); len(bound) > 0 {
		relation = bound[0]
	} else {
		err = sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, name.Relname).At(name.Location)
	}
	if err == nil {
		t.record.name(catalog.RelationName, name, relation.ID, schema)
	}
	return relation, err
}

// UseSystemView records the schema of a view that describes the server.
func (t Text) UseSystemView(name *pg.RangeVar, schema string) {
	t.record.name(catalog.RelationName, name, 0, schema)
}

// boundCalls lists the routines or the superboxes that a name in a stored text was bound to. It sees no others, so a new
// overload cannot change its meaning.
func (t Text) boundCalls(name []*pg.Node, kind catalog.Kind) []*catalog.Relation {
	called, err := sqlfront.QualifiedName(name)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(t.bound(catalog.CalledName, called), func(r *catalog.Relation) bool { return r.Kind != kind })
}

// UseCalled records which routine or superbox a call at a location has turned out to mean.
func (t Text) UseCalled(name []*pg.Node, location int32, object *catalog.Relation) {
	if called, err := sqlfront.QualifiedName(name); err == nil {
		called.Location = location
		t.record.name(catalog.CalledName, called, object.ID, object.Schema)
	}
}

// RelationInString implements typing.Names.
func (t Text) RelationInString(text string, location int32) (relation *catalog.Relation, isStored bool, err error) {
	words, ok := sqlfront.SplitNames(text, ".")
	if isOID := strings.Trim(text, "0123456789") == "" || text == "-"; isOID || !ok || len(words) == 0 || len(words) > 3 {
		return nil, false, nil
	}
	words = append([]string{"", ""}, words...)[len(words)-1:]
	name := &pg.RangeVar{Catalogname: words[0], Schemaname: words[1], Relname: words[2], Location: location}
	relation = t.Bind(catalog.ConstantName, name, func() (found *catalog.Relation) {
		found, err = t.relationConstant(name)
		return found
	})
	return relation, t.definition != nil, err
}

// relationConstant finds the user's relation that a constant of type regclass names. It gives nil for one of the server's own.
func (n Namespace) relationConstant(name *pg.RangeVar) (*catalog.Relation, error) {
	if err := n.Catalog.CheckSchema(n.Path, name.Schemaname); err != nil {
		return nil, err
	}
	schema := n.Qualify(name)
	found := n.Catalog.Lookup(schema, name.Relname)
	if found == nil && schema != catalog.HistorySchema && n.SystemView(schema, name.Relname) == nil {
		return nil, sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, sqlfront.Written(name))
	}
	return found, nil
}

// RowType finds a row type that CREATE TYPE has made, and makes the text depend on it.
func (t Text) RowType(name *pg.TypeName) (*catalog.Relation, error) {
	qualified, err := sqlfront.QualifiedName(name.Names)
	if err != nil {
		return nil, err
	}
	qualified.Location, err = name.Location, sqlerr.New(sqlerr.UndefinedObject, `type "%s" does not exist`, qualified.Relname)
	found := t.Bind(catalog.TypeName, qualified, func() (found *catalog.Relation) {
		found, err = t.Namespace.RowType(name)
		return found
	})
	if found == nil {
		return nil, err
	}
	return found, nil
}
