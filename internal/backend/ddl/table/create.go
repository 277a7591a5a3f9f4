// Package table stages the DDL of tables and input streams, which are the relations whose columns are declared.
package table

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/constraint"
	"aurora-sql/internal/backend/ddl/sequence"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// CreateStream stages the creation of an input stream.
func CreateStream(c *staging.Change, st *sqlfront.CreateStream) error {
	relation, err := c.NewRelation(catalog.Stream, st.Name, st.IfNotExists)
	if relation == nil {
		return err
	}
	if err := describeStream(c, relation, st); err != nil {
		return err
	}
	return add(c, relation, st.Columns, st.Constraints)
}

// DescribeStream gives an input stream that is not to be staged its columns, their defaults and its options.
func DescribeStream(c *staging.Change, relation *catalog.Relation, st *sqlfront.CreateStream) error {
	if err := describeStream(c, relation, st); err != nil {
		return err
	}
	return setDefaults(c, relation, st.Columns...)
}

func describeStream(c *staging.Change, relation *catalog.Relation, st *sqlfront.CreateStream) error {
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

// Create stages CREATE TABLE. One that has a query is staged as a ForQuery.
func Create(c *staging.Change, st *sqlfront.CreateTable) error {
	if st.HasQuery() {
		return sqlerr.Unsupported("CREATE TABLE AS within another statement")
	}
	if cmp.Or(st.Method, c.Caller().TableMethod) == streamMethod {
		return createUsingStream(c, st)
	}
	_, err := create(c, st, func(table *catalog.Relation) error { return addColumns(c, table, st.Columns) })
	return err
}

var onCommit = map[pg.OnCommitAction]catalog.OnCommit{
	pg.OnCommitAction_ONCOMMIT_DELETE_ROWS: catalog.DeleteRows,
	pg.OnCommitAction_ONCOMMIT_DROP:        catalog.DropTable,
}

// create stages a table, whose columns a function gives it. It gives nil if IF NOT EXISTS has made it skip.
func create(c *staging.Change, st *sqlfront.CreateTable, describe func(*catalog.Relation) error) (*catalog.Relation, error) {
	table, err := c.NewRelation(catalog.Table, st.Name, st.IfNotExists)
	if table == nil {
		return nil, err
	}
	if table.OnCommit = onCommit[st.OnCommit]; st.OnCommit != pg.OnCommitAction_ONCOMMIT_NOOP && !table.IsTemporary() {
		return nil, sqlerr.New(sqlerr.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables")
	}
	if err := cmp.Or(checkStorage(cmp.Or(st.Method, c.Caller().TableMethod), st.Tablespace), describe(table)); err != nil {
		return nil, err
	}
	if err := c.Options().Init(table, slices.DeleteFunc(slices.Clone(st.Options), isWithoutOIDs)); err != nil {
		return nil, err
	}
	return table, add(c, table, st.Columns, st.Constraints)
}

func isWithoutOIDs(option sqlfront.Option) bool {
	return option.Name == "oids" && slices.Contains([]string{"false", "off", "0"}, strings.ToLower(option.Text))
}

// add stages a new relation with its parts.
func add(c *staging.Change, relation *catalog.Relation, columns []sqlfront.Column, constraints []sqlfront.Constraint) error {
	models, err := findModels(c, columns) // before the relation can hide one of them
	if err != nil {
		return err
	}
	c.Add(relation)
	if slices.ContainsFunc(columns, func(column sqlfront.Column) bool { return column.Default != nil }) {
		relation = relation.Copy()
		if err := setDefaults(c, relation, columns...); err != nil {
			return err
		}
		c.Put(relation)
	}
	sequence.Link(c, relation.ID, columns...)
	if err := constraint.Declare(c, relation.ID, constraints); err != nil {
		return err
	}
	return copyParts(c, relation.ID, models)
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
