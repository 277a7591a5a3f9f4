package database

import (
	"reflect"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

func (c *change) alter(st *sqlfront.Alter) error {
	old, err := c.findOwned(st.Kind, st.Name)
	if st.IfExists && sqlerr.Is(err, sqlerr.UndefinedTable) {
		c.notice(sqlerr.New(sqlerr.SuccessfulCompletion, "%s, skipping", err))
		return nil
	} else if err != nil {
		return err
	}
	if old.IsConnector() {
		return c.alterConnector(old, st)
	}
	if st.Resume {
		return c.resume(old)
	}
	relation := old.Copy()
	if i := slices.IndexFunc(st.Set, func(o sqlfront.Option) bool { return o.Name == "event_time" }); i >= 0 && old.IsStream() {
		return sqlerr.New(sqlerr.InvalidParameterValue, `the event time of stream "%s" cannot be changed`, old.Name).
			At(st.Set[i].Location).WithHint("Its history is ordered by it. Create another stream.")
	}
	if err := c.setOptions(relation, st.Set); err != nil {
		return err
	}
	for _, added := range st.Add {
		if err := c.extend(relation, added); err != nil {
			return sqlerr.From(err).At(added.Location)
		}
	}
	return c.putAltered(old, relation)
}

// changeOptions gives a relation some options, unless it has them.
func (c *change) changeOptions(old *catalog.Relation, options catalog.Options) error {
	if reflect.DeepEqual(old.Options, options) {
		return nil
	}
	relation := old.Copy()
	relation.Options = options
	return c.putAltered(old, relation)
}

// putAltered stages new options or columns.
func (c *change) putAltered(old, relation *catalog.Relation) error {
	if err := c.checkConnectors(relation); err != nil {
		return err
	}
	if relation.IsPersistent() {
		plan, _, err := planStored(relation, c.catalog)
		if err == nil {
			err = c.checkQuality(relation, plan)
		}
		if err != nil {
			return err
		}
		beginsToFail := old.Options.SkipErrors && !relation.Options.SkipErrors
		if changesBoxes(old, relation) || beginsToFail && !c.db.engine.KnowsFailingRows(old) {
			if relation, err = c.restart(relation, plan); err != nil {
				return err
			}
			return c.redefine(relation, rebuilt)
		}
	}
	c.put(relation)
	c.affect(relation, altered)
	return nil
}

// changesBoxes is true of a view's lookups, of its retention, which is a box, and of qos_value, on which the place and the
// state of a Drop box depend.
func changesBoxes(old, relation *catalog.Relation) bool {
	was, is := old.Options, relation.Options
	return was.Lookups != is.Lookups || relation.HasContents() && was.Retention != is.Retention ||
		was.Quality.Column != is.Quality.Column || !slices.Equal(was.Quality.Value, is.Quality.Value)
}

// resume starts a failed query again, and has the statement wait until it has caught up.
func (c *change) resume(relation *catalog.Relation) error {
	if !relation.IsPersistent() {
		return sqlerr.New(sqlerr.WrongObjectType, `%s "%s" has no query to resume`, relation.Kind, relation.Name)
	}
	c.affect(relation, resumed)
	return nil
}

// extend adds a column to a stream. The rows that it already has take the default, as it is now.
func (c *change) extend(stream *catalog.Relation, added sqlfront.AddColumn) error {
	if stream.IsPersistent() {
		return sqlerr.New(sqlerr.WrongObjectType, `the columns of stream "%s" are those of its query`, stream.Name).
			WithHint("Change them with CREATE OR REPLACE STREAM.")
	}
	if stream.ColumnIndex(added.Name) >= 0 {
		if !added.IfNotExists {
			return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, added.Name, stream.Name)
		}
		c.notice(sqlerr.New(sqlerr.DuplicateColumn, `column "%s" of relation "%s" already exists, skipping`, added.Name, stream.Name))
		return nil
	}
	column, err := c.column(added.Column)
	if err != nil {
		return err
	}
	value, err := translate.Backfill(column, c.environment())
	switch {
	case err != nil:
		return err
	case !value.Null:
		values := train.NewVector(column.Type)
		values.AppendValue(value)
		column.Backfill = codec.BinaryFormatter(column.Type)([]byte{}, values, 0)
	case column.NotNull:
		if err := c.checkEmpty(stream, column); err != nil {
			return err
		}
		c.checks = append(c.checks, func() error { return c.checkEmpty(stream, column) })
	}
	return addColumn(stream, column)
}

// checkEmpty makes sure that no stored row would be NULL in a new column.
func (c *change) checkEmpty(stream *catalog.Relation, column catalog.Column) error {
	if stored := c.db.log.Stream(stream.ID); stored == nil || stored.Rows() == 0 {
		return nil
	}
	return sqlerr.New(sqlerr.NotNullViolation, `column "%s" of relation "%s" contains null values`, column.Name, stream.Name).
		WithHint("Give it a DEFAULT, which the rows that the stream already has will take.")
}
