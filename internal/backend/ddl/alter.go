package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/constraint"
	"aurora-sql/internal/backend/ddl/rebuild"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

func alter(c *staging.Change, st *sqlfront.Alter) error {
	old, err := c.FindOwned(st.Kind, st.Name)
	if st.IfExists && sqlerr.Is(err, sqlerr.UndefinedTable) {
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
	relation := old.Copy()
	if i := slices.IndexFunc(st.Set, func(o sqlfront.Option) bool { return o.Name == "event_time" }); i >= 0 && old.IsStream() {
		return sqlerr.New(sqlerr.InvalidParameterValue, `the event time of stream "%s" cannot be changed`, old.Name).
			At(st.Set[i].Location).WithHint("Its history is ordered by it. Create another stream.")
	}
	if err := c.Options().Set(relation, st.Set); err != nil {
		return err
	}
	var constraints []sqlfront.Constraint
	for _, action := range st.Actions {
		if action.Subtype != pg.AlterTableType_AT_AddColumn || st.Kind != sqlfront.Stream {
			return sqlerr.Unsupported("this form of ALTER %s", st.Kind).
				WithHint("ALTER takes SET (option = value), OWNER TO or RESUME, and ALTER STREAM also ADD COLUMN.").At(action.Location)
		}
		if err := addStreamColumn(c, relation, action); err != nil {
			return sqlerr.From(err).At(action.Column.Location)
		}
		constraints = append(constraints, action.Column.Constraints...)
	}
	if err := rebuild.Alter(c, old, relation); err != nil {
		return err
	}
	return constraint.Add(c, relation.ID, constraints)
}

// resume starts a failed query again, and has the statement wait until it has caught up.
func resume(c *staging.Change, relation *catalog.Relation) error {
	if !relation.IsPersistent() {
		return sqlerr.New(sqlerr.WrongObjectType, `%s "%s" has no query to resume`, relation.Kind, relation.Name)
	}
	c.Affect(relation, staging.Resumed)
	return nil
}

// addStreamColumn adds a column to a stream. The rows that it already has take the default, as it is now.
func addStreamColumn(c *staging.Change, stream *catalog.Relation, action sqlfront.Action) error {
	added := action.Column
	if stream.IsPersistent() {
		return sqlerr.New(sqlerr.WrongObjectType, `the columns of stream "%s" are those of its query`, stream.Name).
			WithHint("Change them with CREATE OR REPLACE STREAM.")
	}
	if stream.ColumnIndex(added.Name) >= 0 {
		if !action.MissingOk {
			return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, added.Name, stream.Name)
		}
		c.Notice(sqlerr.New(sqlerr.DuplicateColumn, `column "%s" of relation "%s" already exists, skipping`, added.Name, stream.Name))
		return nil
	}
	column, err := newColumn(c, added)
	if err != nil {
		return err
	}
	if column.IsGenerated() {
		return addGeneratedColumn(c, stream, column, added)
	}
	value, err := translate.Backfill(column, c.Environment())
	switch {
	case err != nil:
		return err
	case !value.Null:
		values := train.NewVector(column.Type)
		values.AppendValue(value)
		column.Backfill = codec.BinaryFormatter(column.Type)([]byte{}, values, 0)
	case column.NotNull:
		if err := checkEmpty(c, stream, column); err != nil {
			return err
		}
		c.CheckAtCommit(func() error { return checkEmpty(c, stream, column) })
	}
	return addColumn(stream, column)
}

// checkEmpty makes sure that no stored row would be NULL in a new column.
func checkEmpty(c *staging.Change, stream *catalog.Relation, column catalog.Column) error {
	if !c.HasStoredRows(stream) {
		return nil
	}
	return sqlerr.New(sqlerr.NotNullViolation, `column "%s" of relation "%s" contains null values`, column.Name, stream.Name).
		WithHint("Give it a DEFAULT, which the rows that the stream already has will take.")
}
