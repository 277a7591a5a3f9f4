package sqlfront

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// Rename is ALTER … RENAME or ALTER … SET SCHEMA, of anything that is in a schema.
type Rename struct {
	Source
	Kind     ObjectKind
	Name     *pg.RangeVar
	Routine  *pg.Node // in place of Name, for a function or an aggregate
	IfExists bool
	What     Renamed
	Old, New string // Old is that of a column or a constraint
	Cascade  bool
}

// Renamed says which name a Rename changes.
type Renamed uint8

// The names.
const (
	OwnName Renamed = iota
	SchemaName
	ColumnName // or that of an attribute
	ConstraintName
)

// AnyRoutine is the kind in ALTER ROUTINE.
const AnyRoutine ObjectKind = "ROUTINE"

// renamedObject reads on from ALTER to where RENAME or SET SCHEMA would be, and gives the tokens of the object's name.
func (c *cursor) renamedObject(into *Rename) (name span) {
	if into.Kind = c.objectKind(); into.Kind == "" {
		into.Kind = c.blockKind()
	}
	if into.Kind == "" && (c.accept("index") || c.accept("sequence") || c.accept("routine")) {
		into.Kind = ObjectKind(strings.ToUpper(c.key(c.from - 1)))
	}
	if into.IfExists = c.accept("if", "exists"); into.Kind == Table {
		c.accept("only")
	}
	name.from = c.from
	c.skipName()
	name.to = c.from
	if _, ok := c.acceptGroup(); !ok {
		c.accept("*")
	}
	return name
}

// rename reads an ALTER. It gives nil if that renames nothing.
func (p *parser) rename(s span) (_ *Rename, err error) {
	c, rename := &cursor{p, span{s.from + 1, s.to}}, &Rename{Source: p.source(s)}
	name := c.renamedObject(rename)
	if rename.Kind == "" || !c.at("rename") && !c.at("set", "schema") || rename.Kind == RowType && c.at("rename", "value") {
		return nil, nil
	}
	var node *pg.Node
	if ownObjects[foldCase(string(rename.Kind))] {
		like := "ALTER SEQUENCE" // which has no columns
		if rename.Kind == Stream {
			like = "ALTER TABLE"
		}
		node, err = c.parseAs(like, span{name.from, c.to}, "")
	} else {
		node, err = c.parseAs("", s, "")
	}
	if err != nil {
		return nil, err
	}
	var object *pg.Node
	if move := node.GetAlterObjectSchemaStmt(); move != nil {
		rename.Name, object, rename.What, rename.New = move.Relation, move.Object, SchemaName, move.Newschema
	} else if st := node.GetRenameStmt(); st != nil {
		rename.Name, object, rename.What, rename.Old, rename.New = st.Relation, st.Object, renamedParts[st.RenameType], st.Subname, st.Newname
		rename.Cascade = st.Behavior == pg.DropBehavior_DROP_CASCADE
	} else {
		return nil, c.unexpected(c.from)
	}
	if object.GetObjectWithArgs() != nil {
		rename.Routine = object
	} else if object != nil {
		rename.Name, err = QualifiedName(object.GetList().GetItems())
	}
	return rename, err
}

var renamedParts = map[pg.ObjectType]Renamed{
	pg.ObjectType_OBJECT_COLUMN: ColumnName, pg.ObjectType_OBJECT_ATTRIBUTE: ColumnName, pg.ObjectType_OBJECT_TABCONSTRAINT: ConstraintName,
}
