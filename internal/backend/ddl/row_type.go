package ddl

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

func createRowType(c *staging.Change, schema string, st *sqlfront.CreateBlock) (err error) {
	if old := c.Catalog().Lookup(schema, st.Name.Relname); old != nil {
		return nameTaken(c, sqlerr.DuplicateObject, old, st.IfNotExists)
	}
	if _, builtIn := types.ByName(st.Name.Relname); builtIn {
		return sqlerr.New(sqlerr.DuplicateObject, `type "%s" already exists`, st.Name.Relname)
	}
	rowType := &catalog.Relation{ID: c.Catalog().NextID(), Schema: schema, Name: st.Name.Relname, Kind: catalog.RowType, Time: catalog.ByCommitTime}
	if rowType.Columns, err = translate.RowColumns(st.Columns); err != nil {
		return err
	}
	c.Add(rowType)
	return nil
}
