// Package table stages the DDL of tables and input streams, which are the relations whose columns are declared.
package table

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/constraint"
	"aurora-sql/internal/backend/ddl/sequence"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// CreateStream stages the creation of an input stream.
func CreateStream(c *staging.Change, st *sqlfront.CreateStream) error {
	relation, err := c.NewRelation(catalog.Stream, st.Name, st.IfNotExists)
	if relation == nil {
		return err
	}
	if err := DescribeStream(c, relation, st); err != nil {
		return err
	}
	c.Add(relation)
	sequence.Link(c, relation.ID, st.Columns...)
	return constraint.Declare(c, relation.ID, st.Constraints)
}

// DescribeStream gives an input stream its columns and options.
func DescribeStream(c *staging.Change, relation *catalog.Relation, st *sqlfront.CreateStream) error {
	if err := addColumns(c, relation, st.Columns); err != nil {
		return err
	}
	if err := takeRowType(c, relation, st); err != nil {
		return err
	}
	if err := c.Options().ChooseEventTime(relation, st.Options); err != nil {
		return err
	}
	return c.Options().Init(relation, st.Options)
}

// Create stages CREATE TABLE.
func Create(c *staging.Change, st *sqlfront.CreateTable) error {
	relation, err := c.NewRelation(catalog.Table, st.Name, st.IfNotExists)
	if relation == nil {
		return err
	}
	if err := addColumns(c, relation, st.Columns); err != nil {
		return err
	}
	if err := c.Options().Init(relation, st.Options); err != nil {
		return err
	}
	c.Add(relation)
	sequence.Link(c, relation.ID, st.Columns...)
	return constraint.Declare(c, relation.ID, st.Constraints)
}

// takeRowType gives a stream the columns of the type that it is OF, if any.
func takeRowType(c *staging.Change, stream *catalog.Relation, st *sqlfront.CreateStream) error {
	if st.OfType == nil {
		return nil
	}
	rowType, err := translate.RowType(st.OfType, c.Environment())
	if err != nil {
		return err
	}
	stream.RowType = rowType.ID
	for _, column := range rowType.Columns {
		if err := AppendColumn(stream, catalog.Column{Name: column.Name, Type: column.Type, Collation: column.Collation}); err != nil {
			return err
		}
	}
	return nil
}
