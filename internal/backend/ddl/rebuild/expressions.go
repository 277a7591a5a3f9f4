package rebuild

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
)

// checkExpressions refuses a change to a type that would break a default, a generated column, a check or an index. Those know a
// field only by its name, so a field that they read must keep it, or they might later come to read another.
func checkExpressions(c *staging.Change, before *catalog.Snapshot, owner *catalog.Relation, dependents []*catalog.Relation) error {
	was, is := c.Environment(), c.Environment()
	was.Catalog = before
	for _, dependent := range dependents {
		for _, user := range append([]*catalog.Relation{dependent}, c.Catalog().Parts(dependent)...) {
			err := translateExpressions(user.ID, is)
			if err != nil && translateExpressions(user.ID, was) == nil {
				return sqlerr.New(sqlerr.FeatureNotSupported, `cannot alter %s "%s" because an expression of %s "%s" depends on it`, owner.Kind, owner.Name, user.Kind, user.Name).
					WithDetail("The expression would fail: %s.", err).WithHint("Drop the expression first, and add it again afterwards.")
			}
		}
	}
	return nil
}

// translateExpressions translates the expressions in the definition of an object, if it exists.
func translateExpressions(id uint64, env *translate.Env) error {
	r := env.Catalog.ByID(id)
	if r == nil {
		return nil
	}
	if r.IsIndexOrConstraint() {
		for _, text := range r.Texts() {
			if _, err := translate.StoredRow(env.Catalog.ByID(r.Of), text, translate.IndexKeyClause, env); err != nil {
				return err
			}
		}
		return nil
	}
	for _, column := range r.Columns {
		if column.Default == nil {
			continue
		}
		if _, err := translate.Default(column, env); err != nil {
			return err
		}
	}
	_, err := translate.Generated(r, env.Catalog)
	return err
}
