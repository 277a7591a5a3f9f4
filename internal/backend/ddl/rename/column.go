package rename

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

func renameColumn(c *staging.Change, relation *catalog.Relation, st *sqlfront.Rename) error {
	switch {
	case relation.Kind == catalog.Sequence:
		return sqlerr.New(sqlerr.WrongObjectType, `cannot rename columns of relation "%s"`, relation.Name).
			WithDetail("This operation is not supported for sequences.")
	case relation.RowType != 0:
		return sqlerr.New(sqlerr.WrongObjectType, "cannot rename column of typed %s", relation.Kind).WithHint("Use ALTER TYPE … RENAME ATTRIBUTE … CASCADE.")
	case relation.Kind == catalog.RowType:
		return renameAttribute(c, relation, st)
	}
	return setColumnName(c, relation, st.Old, st.New)
}

// renameAttribute renames a column of a row type and, with CASCADE, of the streams that are OF it.
func renameAttribute(c *staging.Change, rowType *catalog.Relation, st *sqlfront.Rename) error {
	for _, user := range c.Catalog().Users(rowType) {
		switch {
		case user.Kind == catalog.Superbox:
			return sqlerr.New(sqlerr.FeatureNotSupported, `cannot alter type "%s" because superbox "%s" uses it`, rowType.Name, user.Name).
				WithDetail("A port takes the columns of its argument by their names.")
		case user.RowType != rowType.ID:
			continue
		case !st.Cascade:
			return sqlerr.New(sqlerr.DependentObjectsStillExist, `cannot alter type "%s" because it is the type of a typed %s`, rowType.Name, user.Kind).
				WithHint("Use ALTER ... CASCADE to alter the typed %ss too.", user.Kind)
		}
		if err := c.CheckOwner(user); err != nil {
			return err
		}
		if err := setColumnName(c, user, st.Old, st.New); err != nil {
			return err
		}
	}
	return setColumnName(c, rowType, st.Old, st.New)
}

func setColumnName(c *staging.Change, old *catalog.Relation, from, to string) error {
	at := old.ColumnIndex(from)
	switch {
	case at < 0 && from == catalog.CommitTimeName && old.IsStream():
		return sqlerr.New(sqlerr.FeatureNotSupported, `cannot rename system column "%s"`, from)
	case at < 0:
		return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, from)
	case to == catalog.CommitTimeName && old.IsStream():
		return sqlerr.New(sqlerr.DuplicateColumn, `column name "%s" conflicts with a system column name`, to)
	case old.ColumnIndex(to) >= 0:
		return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, to, old.Name)
	case slices.ContainsFunc(old.Former, func(former catalog.FormerColumn) bool { return former.Name == to }):
		return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, to, old.Name).
			WithDetail("Its query no longer has that column, but its history does.")
	}
	relation := old.Copy()
	if relation.Columns[at].Name = to; old.Options.Quality.Column == from {
		relation.Options.Quality.Column = to
	}
	if old.Mirror != nil {
		relation.Mirror = new(*old.Mirror)
		relation.Mirror.Names = lists.Map(old.AsUpstream().Columns, func(column catalog.Column) string { return column.Name })
	}
	followColumn(c, old, from, to)
	c.Put(relation)
	return nil
}
