package ddl

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/ddl/table"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

func alter(c *staging.Change, st *sqlfront.Alter) error {
	old, err := findAltered(c, st)
	if st.IfExists && (sqlerr.Is(err, sqlerr.UndefinedTable) || sqlerr.Is(err, sqlerr.InvalidSchemaName)) {
		c.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, "%s, skipping", err))
		return nil
	} else if err != nil {
		return err
	}
	if old.IsConnector() {
		return alterConnector(c, old, st)
	}
	if st.Resume {
		return resume(c, old)
	}
	if err := table.Alter(c, old, st); err != nil {
		return err
	}
	return checkCheckOption(c, c.Catalog().ByID(old.ID))
}

// findAltered lets ALTER TABLE name any relation, as in PostgreSQL. Tools take a stream for a table.
func findAltered(c *staging.Change, st *sqlfront.Alter) (*catalog.Relation, error) {
	relation, err := c.FindAny(st.Kind, st.Name)
	switch {
	case err != nil:
		return nil, err
	case relation.IsConnector() || relation.IsBlock():
		return c.FindOwned(st.Kind, st.Name)
	}
	return relation, c.CheckOwner(relation)
}

// resume starts a failed query again, and has the statement wait until it has caught up.
func resume(c *staging.Change, relation *catalog.Relation) error {
	if !relation.IsPersistent() {
		return sqlerr.New(sqlerr.WrongObjectType, `%s "%s" has no query to resume`, relation.Kind, relation.Name)
	}
	c.Affect(relation, staging.Resumed)
	return nil
}
