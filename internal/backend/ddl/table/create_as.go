package table

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// ForQuery is a CREATE TABLE AS whose query has been planned. It creates the table, and leaves the rows to its session: the query
// may have parameters and read the system's catalogs, and must not be translated again whenever the statement is staged.
type ForQuery struct {
	*sqlfront.CreateTable
	Results []translate.Column
	// Created is set to the table whenever the statement is staged, or to nil if IF NOT EXISTS has skipped it.
	Created *catalog.Relation
}

// Stage creates the table.
func (st *ForQuery) Stage(c *staging.Change) (err error) {
	st.Created, err = create(c, st.CreateTable, func(table *catalog.Relation) error {
		if len(st.ColumnNames) > len(st.Results) {
			return sqlerr.New(sqlerr.SyntaxError, "too many column names were specified")
		}
		for i, result := range st.Results {
			column := catalog.Column{Name: result.Name, Type: result.Type, Collation: result.Collation}
			if i < len(st.ColumnNames) {
				column.Name = st.ColumnNames[i]
			}
			if err := AppendColumn(table, column); err != nil {
				return err
			}
		}
		return nil
	})
	return err
}
