package table

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/exec/lock"
	"aurora-sql/internal/backend/ddl/constraint"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/ddl/rebuild"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// claimColumns makes sure that a relation's columns are its own to change, and keeps the writers of a table out meanwhile. Those
// of a stream go on, and have their rows checked when they commit.
func claimColumns(c *staging.Change, relation *catalog.Relation, action sqlfront.Action) error {
	switch {
	case relation.IsPersistent() && relation.IsStream():
		return sqlerr.New(sqlerr.WrongObjectType, `the columns of stream "%s" are those of its query`, relation.Name).
			WithHint("Change them with CREATE OR REPLACE STREAM.").At(action.Location)
	case relation.Kind == catalog.View && action.Subtype == pg.AlterTableType_AT_ColumnDefault:
		return sqlerr.Unsupported("a default on a view").At(action.Location).WithHint("Set it on the table that the view writes to.")
	case relation.Kind != catalog.Table && relation.Kind != catalog.Stream:
		return errWrongKind(relation, action)
	case relation.Mirror != nil:
		return sqlerr.Unsupported("%s on a mirror", action.Phrase).
			WithHint("Alter the table in the database that is mirrored, and then run ALTER SOURCE … REFRESH.")
	case relation.Kind == catalog.Table:
		c.Lock(relation, lock.AccessExclusive)
	}
	return nil
}

func errWrongKind(relation *catalog.Relation, action sqlfront.Action) error {
	return sqlerr.New(sqlerr.WrongObjectType, `ALTER action %s cannot be performed on relation "%s"`, action.Phrase, relation.Name).
		WithDetail("This operation is not supported for %s.", deparse.Plural(relation.Kind))
}

func findColumn(relation *catalog.Relation, name string) (int, error) {
	column := relation.ColumnIndex(name)
	switch {
	case column >= 0:
		return column, nil
	case name == catalog.CommitTimeName && relation.IsStream():
		return column, sqlerr.New(sqlerr.FeatureNotSupported, `cannot alter system column "%s"`, name)
	}
	return column, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, relation.Name)
}

// onColumn makes a stager of a function that edits one column in a copy of the relation.
func onColumn(edit func(c *staging.Change, relation *catalog.Relation, column int, action sqlfront.Action) error) stager {
	return func(a *alteration, old *catalog.Relation, action sqlfront.Action) error {
		if err := claimColumns(a.Change, old, action); err != nil {
			return err
		}
		column, err := findColumn(old, action.Name)
		if err != nil {
			return err
		}
		relation := old.Copy()
		if err := edit(a.Change, relation, column, action); err != nil {
			return err
		}
		return rebuild.Alter(a.Change, old, relation)
	}
}

func dropColumn(c *staging.Change, relation *catalog.Relation, action sqlfront.Action) error {
	if err := claimColumns(c, relation, action); err != nil {
		return err
	}
	column, err := findColumn(relation, action.Name)
	cascade := action.Behavior == pg.DropBehavior_DROP_CASCADE
	switch {
	case action.MissingOk && sqlerr.Is(err, sqlerr.UndefinedColumn):
		c.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, "%s, skipping", err))
		return nil
	case err != nil:
		return err
	case !cascade && slices.Contains(relation.Options.Unique.Key, relation.Slot(column)):
		return sqlerr.New(sqlerr.DependentObjectsStillExist, `cannot drop column %s of stream %s because it is in its unique_key`, action.Name, relation.Name).
			WithHint("Give the stream another unique_key first, or use DROP ... CASCADE to turn it off.")
	}
	if err := c.DropColumn(relation, column, cascade); err != nil {
		return err
	}
	return rebuild.Alter(c, relation, c.Catalog().ByID(relation.ID))
}

func changeDefault(c *staging.Change, relation *catalog.Relation, i int, action sqlfront.Action) error {
	column := &relation.Columns[i]
	if column.Identity != nil {
		return errIdentity(relation, i)
	}
	if !column.IsGenerated() {
		return setDefault(c, column, action.Def, action.Text)
	}
	err := sqlerr.New(sqlerr.SyntaxError, `column "%s" of relation "%s" is a generated column`, column.Name, relation.Name)
	if action.Def == nil {
		return err.WithHint("Use ALTER TABLE ... ALTER COLUMN ... DROP EXPRESSION instead.")
	}
	return err
}

// setNotNull leaves the stored rows to visitRows.
func setNotNull(_ *staging.Change, relation *catalog.Relation, column int, _ sqlfront.Action) error {
	relation.Columns[column].NotNull = true
	return nil
}

func dropNotNull(c *staging.Change, relation *catalog.Relation, column int, action sqlfront.Action) error {
	if column == relation.Time {
		return sqlerr.New(sqlerr.InvalidTableDefinition, `column "%s" is the event time of stream "%s"`, action.Name, relation.Name)
	}
	if relation.Columns[column].Identity != nil {
		return errIdentity(relation, column)
	}
	relation.Columns[column].NotNull = false
	return constraint.CheckNullable(c, relation, relation.Number(column))
}

func dropExpression(c *staging.Change, relation *catalog.Relation, column int, action sqlfront.Action) error {
	if !relation.Columns[column].IsGenerated() {
		err := sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `column "%s" of relation "%s" is not a stored generated column`, action.Name, relation.Name)
		if !action.MissingOk {
			return err
		}
		c.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, "%s, skipping", err))
		return nil
	}
	relation.Columns[column].Generated = nil
	if misled := c.MisledWriters(c.Catalog().ByID(relation.ID), relation); len(misled) > 0 {
		return sqlerr.New(sqlerr.DependentObjectsStillExist, `cannot drop the expression of column "%s", because of %s "%s"`, action.Name, misled[0].Kind, misled[0].Name).
			WithDetail("It gives values to the columns in order, and would now give this one that of the next.").WithHint("Drop that first.")
	}
	return nil
}
