package ddl

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

func createRowType(c *staging.Change, st *sqlfront.CreateBlock) (err error) {
	if old := c.Catalog().Lookup(catalog.PublicSchema, st.Name.Relname); old != nil {
		return nameTaken(c, sqlerr.DuplicateObject, old, st.IfNotExists)
	}
	if _, builtIn := types.ByName(st.Name.Relname); builtIn {
		return sqlerr.New(sqlerr.DuplicateObject, `type "%s" already exists`, st.Name.Relname)
	}
	rowType := &catalog.Relation{ID: c.Catalog().NextID(), Schema: catalog.PublicSchema, Name: st.Name.Relname, Kind: catalog.RowType, Time: catalog.ByCommitTime}
	if rowType.Columns, err = translate.RowColumns(st.Columns); err != nil {
		return err
	}
	c.Add(rowType)
	return nil
}

// takeRowType gives a stream the columns of the type that it is OF, if any.
func takeRowType(c *staging.Change, stream *catalog.Relation, st *sqlfront.CreateStream) error {
	if st.OfType == nil {
		return nil
	}
	rowType, err := translate.RowType(st.OfType, c.Catalog())
	if err != nil {
		return err
	}
	stream.RowType = &catalog.Reference{ID: rowType.ID, Name: rowType.Name}
	for _, column := range rowType.Columns {
		if err := addColumn(stream, catalog.Column{Name: column.Name, Type: column.Type}); err != nil {
			return err
		}
	}
	return nil
}
