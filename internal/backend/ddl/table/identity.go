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
	if err := claimColumns(c, old, action); err != nil {
		return err
	}
	i, err := findColumn(old, action.Name)
	if err != nil {
		return err
	}
	relation := old.Copy()
	if err := sequence.AlterIdentity(c, relation, &relation.Columns[i], action); err != nil {
		return err
	}
	if err := rebuild.Alter(c, old, relation); err != nil {
		return err
	}
	sequence.Link(c, relation.ID)
	return nil
}

func errIdentity(relation *catalog.Relation, column int) error {
	return sqlerr.New(sqlerr.SyntaxError, `column "%s" of relation "%s" is an identity column`, relation.Columns[column].Name, relation.Name)
}
