package table

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/rebuild"
	"aurora-sql/internal/backend/ddl/sequence"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// alterIdentity makes a column an identity, changes how it is one, or ends that.
func alterIdentity(c *staging.Change, old *catalog.Relation, action sqlfront.Action) error {
	relation, i := old.Copy(), old.ColumnIndex(action.Name)
	if i < 0 {
		return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, action.Name, old.Name)
	}
	if err := sequence.AlterIdentity(c, relation, &relation.Columns[i], action); err != nil {
		return err
	}
	if err := rebuild.Alter(c, old, relation); err != nil {
		return err
	}
	sequence.Link(c, relation.ID)
	return nil
}
