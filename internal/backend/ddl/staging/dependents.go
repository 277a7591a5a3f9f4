package staging

import (
	"fmt"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/lists"
)

// The catalog knows which objects use which. This file tells the columns of tables and input streams apart as well.

// target is a whole object, or else one of its columns, or the default of that.
type target struct {
	*catalog.Relation
	number    int // of the column, or 0
	isDefault bool
}

func whole(r *catalog.Relation) target { return target{Relation: r} }

func columnOf(r *catalog.Relation, column int) target {
	return target{Relation: r, number: r.Number(column)}
}

// describe names a target as PostgreSQL's messages do.
func (c *Change) describe(t target) string {
	switch {
	case t.isDefault:
		return "default value for " + c.describe(target{Relation: t.Relation, number: t.number})
	case t.number != 0:
		return fmt.Sprintf("column %s of %s", t.Columns[t.Numbered(t.number)].Name, c.describe(whole(t.Relation)))
	case t.IsConstraint() || t.Index != nil && t.Index.Constraint != catalog.NoConstraint:
		return fmt.Sprintf("constraint %s on %s", t.Name, c.describe(whole(c.catalog.ByID(t.Of))))
	}
	return fmt.Sprintf("%s %s", t.Kind, deparse.NameIn(c.catalog.Qualifier(c.Path(), t.Relation), t.Relation))
}

// partsOf lists what belongs to a target, and is dropped with it.
func (c *Change) partsOf(t target) []*catalog.Relation {
	return lists.Filter(c.catalog.Parts(t.Relation), func(part *catalog.Relation) bool {
		return t.number == 0 || !t.isDefault && slices.Contains(part.ColumnsInvolved(t.Relation), t.number)
	})
}

// dependents lists what else depends on a target directly.
func (c *Change) dependents(t target) (list []target) {
	if t.isDefault {
		return nil
	}
	if t.number != 0 {
		return c.columnDependents(t.Relation, t.Numbered(t.number))
	}
	for _, user := range c.catalog.Users(t.Relation) {
		if user.Of != t.ID {
			list = append(list, usesOf(user, t.Relation)...)
		}
	}
	return list
}

// usesOf lists the columns and the defaults through which a user depends on an object, or else the whole user.
func usesOf(user, used *catalog.Relation) (list []target) {
	if user.Kind != catalog.Table && user.Kind != catalog.Stream || user.RowType == used.ID {
		return []target{whole(user)}
	}
	names := func(text *catalog.Query) bool { return text != nil && slices.Contains(text.Objects(), used.ID) }
	for i, column := range user.Columns {
		if column.Type.Element().OID() == catalog.OID(used.ID) || names(column.Generated) {
			list = append(list, columnOf(user, i))
		} else if names(column.Default) {
			list = append(list, target{user, user.Number(i), true})
		}
	}
	if list == nil {
		return []target{whole(user)}
	}
	return list
}

func (c *Change) columnDependents(r *catalog.Relation, column int) []target {
	list := c.readers(r, column)
	for _, user := range c.catalog.Users(r) {
		key := user.ForeignKey
		if key != nil && key.Parent == r.ID && slices.Contains(key.ParentColumns, r.Number(column)) {
			list = append(list, whole(user))
		}
	}
	if column != r.Time {
		without := r.Copy()
		without.Key = nil
		without.DropColumn(column)
		list = append(list, lists.Map(c.MisledWriters(r, without), whole)...)
	}
	return list
}

// readers lists the generated columns, the queries and the sinks that read a column.
func (c *Change) readers(r *catalog.Relation, column int) (list []target) {
	for i, other := range r.Columns {
		if other.IsGenerated() && slices.Contains(other.Generated.RowReads(r), column) {
			list = append(list, columnOf(r, i))
		}
	}
	for _, user := range c.catalog.Users(r) {
		if user.Of == 0 && slices.Contains(user.ColumnsRead(r), column) {
			list = append(list, whole(user))
		}
	}
	return list
}

// FirstReader finds a generated column, or else a query or a sink, that reads a column. It gives that or its relation, and a
// sentence that says so. It gives nil if there is none.
func (c *Change) FirstReader(r *catalog.Relation, column int) (reader *catalog.Relation, detail string) {
	readers := c.readers(r, column)
	if len(readers) == 0 {
		return nil, ""
	}
	return readers[0].Relation, c.describeDependency(dependency{readers[0], columnOf(r, column)})
}

// MisledWriters lists the sources and the sinks that give values to a relation's columns in order, and would give them to other
// columns under a new definition.
func (c *Change) MisledWriters(old, relation *catalog.Relation) []*catalog.Relation {
	return lists.Filter(c.catalog.Users(old), func(user *catalog.Relation) bool {
		if !user.IsConnector() || user.Connector.Into != old.ID || user.Kind == catalog.Source && user.Query.SQL == "" {
			return false
		}
		was, _, err := stored.Connector(user, c.catalog)
		if err != nil {
			return false // it is broken already
		}
		is, _, err := stored.Connector(user, c.catalog.With(relation))
		kept := lists.Map(lists.UpTo[int](len(relation.Columns)), func(i int) *expr.Expr { return was.Row[old.Numbered(relation.Number(i))] })
		return err != nil || !slices.EqualFunc(kept, is.Row, (*expr.Expr).Equal)
	})
}
