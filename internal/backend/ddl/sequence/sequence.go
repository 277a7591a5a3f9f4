// Package sequence stages the DDL of sequences, and of the serial and identity columns that own them.
package sequence

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// Classify is ddl.Classify for the statements of this package.
func Classify(node *pg.Node) (tag string, step staging.Step) {
	switch node := node.Node.(type) {
	case *pg.Node_CreateSeqStmt:
		return "CREATE SEQUENCE", func(c *staging.Change) error { return create(c, node.CreateSeqStmt) }
	case *pg.Node_AlterSeqStmt:
		return "ALTER SEQUENCE", func(c *staging.Change) error { return alterSequence(c, node.AlterSeqStmt) }
	}
	return "", nil
}

func create(c *staging.Change, st *pg.CreateSeqStmt) error {
	sequence, err := c.NewRelation(catalog.Sequence, st.Sequence, st.IfNotExists)
	if sequence == nil {
		return err
	}
	o, err := readOptions(st.Options, "owned_by")
	if err == nil {
		err = add(c, sequence, o, types.Int8.Type())
	}
	if err != nil {
		return err
	}
	return setOwningColumn(c, sequence, o["owned_by"])
}

func add(c *staging.Change, sequence *catalog.Relation, o options, typ types.Type) (err error) {
	if sequence.Sequence, err = o.newDefinition(c, typ); err == nil {
		sequence.Columns = catalog.SequenceColumns()
		c.Add(sequence)
	}
	return err
}

func alterSequence(c *staging.Change, st *pg.AlterSeqStmt) error {
	sequence, err := c.FindOwned(sqlfront.Sequence, st.Sequence)
	if st.MissingOk && sqlerr.Is(err, sqlerr.UndefinedTable) {
		c.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `relation "%s" does not exist, skipping`, st.Sequence.Relname))
		return nil
	} else if err != nil {
		return err
	}
	o, err := readOptions(st.Options, "owned_by")
	if err == nil {
		err = alter(c, sequence, o)
	}
	if err != nil {
		return err
	}
	return setOwningColumn(c, c.Catalog().ByID(sequence.ID), o["owned_by"])
}

func alter(c *staging.Change, old *catalog.Relation, o options) error {
	sequence := editable(old)
	d := sequence.Sequence
	err := o.setRange(c, d)
	if err == nil {
		err = o.setRest(d)
	}
	switch {
	case err != nil:
	case o["restart"] != nil:
		d.Epoch, err = c.NewID(d.Epoch+1), o.restart(d)
	default:
		err = checkWithin(d, "RESTART", c.LastValue(old))
	}
	if err == nil {
		c.Put(sequence)
	}
	return err
}

// ErrDropIdentity refuses to drop the sequence of an identity column.
func ErrDropIdentity(c *staging.Change, sequence *catalog.Relation) error {
	table := c.Catalog().ByID(sequence.Of)
	column := table.Columns[table.Numbered(sequence.Sequence.Column)].Name
	return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop sequence %s because column %s of table %s requires it", sequence.Name, column, table.Name).
		WithHint("You can drop column %s of table %s instead.", column, table.Name)
}

// editable returns a copy of a sequence whose definition may be changed.
func editable(old *catalog.Relation) *catalog.Relation {
	sequence := old.Copy()
	sequence.Sequence = new(*old.Sequence)
	return sequence
}

var errOtherSchema = sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "sequence must be in same schema as table it is linked to")

// setOwningColumn carries out OWNED BY, if there is such a clause.
func setOwningColumn(c *staging.Change, sequence *catalog.Relation, clause *pg.DefElem) error {
	words := clause.GetArg().GetList().GetItems()
	switch {
	case clause == nil:
		return nil
	case len(words) == 1 && words[0].GetString_().GetSval() != "none":
		return sqlerr.New(sqlerr.SyntaxError, "invalid OWNED BY option").WithHint("Specify OWNED BY table.column or OWNED BY NONE.")
	case c.Catalog().IsIdentitySequence(sequence):
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot change ownership of identity sequence").
			WithDetail(`Sequence "%s" is linked to table "%s".`, sequence.Name, c.Catalog().ByID(sequence.Of).Name)
	case len(words) == 1:
		link(c, sequence, 0, 0)
		return nil
	}
	name, err := sqlfront.QualifiedName(words[:len(words)-1])
	if err != nil {
		return err
	}
	table, err := c.FindAny(sqlfront.Table, name)
	if err != nil {
		return sqlerr.From(err).WithoutPosition()
	}
	columnName := words[len(words)-1].GetString_().GetSval()
	switch column := table.ColumnIndex(columnName); {
	case table.Kind != catalog.Table && table.Kind != catalog.Stream:
		return sqlerr.New(sqlerr.WrongObjectType, `sequence cannot be owned by relation "%s"`, table.Name).WithDetail("It is a %s.", table.Kind)
	case c.Catalog().Owner(table) != c.Catalog().Owner(sequence):
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "sequence must have same owner as table it is linked to")
	case table.Schema != sequence.Schema:
		return errOtherSchema
	case column < 0:
		return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, columnName, table.Name)
	default:
		link(c, sequence, table.ID, table.Number(column))
		return nil
	}
}

// link stages a sequence as that of a column, or of none.
func link(c *staging.Change, old *catalog.Relation, table uint64, number int) {
	sequence := editable(old)
	sequence.Of, sequence.Sequence.Column = table, number
	c.Put(sequence)
}
