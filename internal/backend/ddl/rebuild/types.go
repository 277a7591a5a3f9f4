package rebuild

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate"
)

// A column has a copy of the definition of its type, and so has a running query. No ALTER changes what a stored value means,
// so a query may keep its old copy, unless it converts between that type and text.

// FollowTypes has what uses a type follow whatever a statement has done to it: to an enum, a composite type, or the relation
// whose rows are of the type. before is the catalog that the statement began with.
func FollowTypes(c *staging.Change, before *catalog.Snapshot) error {
	changed, _ := c.Catalog().Since(before)
	for _, r := range changed {
		if err := checkMembers(c, r); err != nil {
			return err
		}
		if old := before.ByID(r.ID); old != nil && r.HasType() {
			if err := followType(c, before, old, r); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkMembers refuses a column whose type could change under it.
func checkMembers(c *staging.Change, r *catalog.Relation) error {
	for _, column := range r.Columns {
		if !column.Type.IsNamed() {
			continue
		}
		if column.Type.Contains(func(t types.Type) bool { return t.OID() == catalog.OID(r.ID) }) {
			return sqlerr.New(sqlerr.InvalidTableDefinition, "composite type %s cannot be made a member of itself", r.Name)
		}
		if owner := c.Catalog().TypeOwner(column.Type.OID()); owner != nil && owner.Mirror != nil {
			return sqlerr.Unsupported("a column of the row type of a mirror").WithHint("Make a type with CREATE TYPE, and cast ROW(…) to that.")
		}
	}
	return nil
}

func followType(c *staging.Change, before *catalog.Snapshot, old, owner *catalog.Relation) error {
	users := lists.Filter(c.Catalog().Users(owner), func(user *catalog.Relation) bool { return user.UsesType(owner) })
	if len(users) == 0 || old.Type() == owner.Type() {
		return nil
	}
	sameType := func(a, b catalog.Column) bool { return a.Type.Matches(b.Type) }
	for _, user := range users {
		if user.Routine == nil && user.HasColumnOf(owner) && !slices.EqualFunc(old.Columns, owner.Columns, sameType) {
			return sqlerr.New(sqlerr.FeatureNotSupported, `cannot alter %s "%s" because %s "%s" uses its row type`, owner.Kind, owner.Name, user.Kind, user.Name)
		}
	}
	dependents := c.Catalog().Dependents(owner)
	for _, dependent := range dependents { // each after the types that it has inside
		if present := dependent.WithPresentTypes(c.Catalog()); present != dependent || slices.Contains(users, dependent) {
			if other := c.Catalog().Lookup(present.Schema, present.Name); present.Routine != nil && other != nil && other.ID != present.ID {
				return sqlerr.New(sqlerr.DuplicateFunction, "function %s already exists", present.Name)
			}
			c.Put(present.Copy()) // which has its sources and sinks start again
		}
	}
	for _, dependent := range dependents {
		if err := requery(c, before, c.Catalog().ByID(dependent.ID), old, owner); err != nil {
			return err
		}
	}
	return checkExpressions(c, before, owner, dependents)
}

// requery checks that a stored query still makes sense now that a type has changed, and rebuilds it if it would give other rows.
func requery(c *staging.Change, before *catalog.Snapshot, r, old, owner *catalog.Relation) error {
	previous := before.ByID(r.ID)
	if r.Query == nil || r.IsConnector() || previous == nil || c.Starts(r) {
		return nil
	}
	was, _, err := stored.Plan(previous, before)
	if err != nil {
		return nil //nolint:nilerr // it is broken already, and must not keep its types from being changed
	}
	is, _, err := stored.Plan(r, c.Catalog())
	if err == nil && !slices.EqualFunc(was.Columns, is.Columns, sameColumn) {
		err = sqlerr.New(sqlerr.FeatureNotSupported, "its columns would change")
	}
	if err != nil {
		return errBreaks("alter", owner, r, err)
	}
	if !r.IsPersistent() || !isRespelled(was, old, owner) {
		return nil
	}
	again, err := prepareRestart(c, r, is)
	if err != nil {
		return err
	}
	return redefine(c, again, staging.Rebuilt)
}

// isRespelled reports whether a change to a type changes what a query makes of text, or the text that it makes.
func isRespelled(plan *translate.Plan, old, owner *catalog.Relation) bool {
	isChanged := func(t types.Type) bool { return t.OID() == catalog.OID(owner.ID) }
	was, is := old.Type().Definition(), owner.Type().Definition()
	switch {
	case len(was.Labels) != len(is.Labels): // a value carries its first label, so any query can show a new one
		return plan.Spellings.Read(isChanged)
	case slices.Equal(was.Labels, is.Labels) && slices.Equal(was.Fields, is.Fields): // it has been renamed or moved
		return slices.ContainsFunc(plan.Spellings, func(e *expr.Expr) bool { return e.Type.IsReference() && e.Args[0].Type.Contains(isChanged) })
	}
	return plan.Spellings.Read(isChanged) || plan.Spellings.Show(isChanged)
}
