package table

import (
	"cmp"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/backend/ddl/rebuild"
	"aurora-sql/internal/backend/ddl/sequence"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// retype stages ALTER COLUMN TYPE. The column keeps its slot if its values stay as they are. Otherwise it gets a new one, which
// is computed at once for a table, and for a stream as its old rows are read.
func (a *alteration) retype(old *catalog.Relation, action sqlfront.Action) error {
	if err := claimColumns(a.Change, old, action); err != nil {
		return err
	}
	i, err := findColumn(old, action.Name)
	if err != nil {
		return err
	}
	typed, err := newType(a.Change, old, action.Column)
	if err != nil {
		return err
	}
	was, using := a.before.Numbered(old.Number(i)), action.Def.GetColumnDef().RawDefault
	if using != nil && a.before.Columns[was].IsGenerated() {
		return sqlerr.New(sqlerr.InvalidColumnDefinition, "cannot specify USING when altering type of generated column").
			WithDetail(`Column "%s" is a generated column.`, action.Name)
	}
	value, bindings, err := translate.Conversion(a.before, was, using, typed.Type, a.Environment())
	if err != nil {
		return err
	}
	if old.Columns[i].Type != a.before.Columns[was].Type || old.Slot(i) != a.before.Slot(was) {
		return sqlerr.New(sqlerr.FeatureNotSupported, `cannot alter type of column "%s" twice`, action.Name)
	}
	if i == old.Time {
		return sqlerr.New(sqlerr.FeatureNotSupported, `cannot alter type of the event time of stream "%s"`, old.Name).
			WithHint("Its history is ordered by it. Create another stream.")
	}
	if err := a.CheckReads(old, bindings.Uses); err != nil {
		return err
	}
	relation := old.Copy()
	if relation.Columns[i].Collation = typed.Collation; translate.KeepsValues(value, was) {
		relation.Relabel(i, typed.Type)
	} else if err := a.convert(relation, i, typed, value); err != nil {
		return err
	}
	if err := cmp.Or(followType(a.Change, old, relation, i), checkUnread(a.Change, old, i)); err != nil {
		return err
	}
	a.retyped = append(a.retyped, relation.Number(i))
	return rebuild.Reshape(a.Change, relation)
}

// newType gives a column that has just the name, the type and the collation of a definition.
func newType(c *staging.Change, relation *catalog.Relation, definition sqlfront.Column) (catalog.Column, error) {
	if _, isSerial := sequence.SerialType(definition.Type); isSerial { // it is no type, but a way to write a new column
		return catalog.Column{}, sqlerr.New(sqlerr.UndefinedObject, `type "%s" does not exist`, definition.Type.Names[0].GetString_().GetSval())
	}
	column, err := newColumn(c, relation, definition)
	if err != nil {
		return column, err
	}
	return column, checkType(relation, column)
}

func checkUnread(c *staging.Change, relation *catalog.Relation, column int) error {
	switch reader, detail := c.FirstReader(relation, column); {
	case reader == relation:
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot alter type of a column used by a generated column").WithDetail("%s", detail)
	case reader != nil && relation.Kind == catalog.Table:
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot alter type of a column used by a view or rule").WithDetail("%s", detail)
	}
	return nil
}

// convert moves a column to a new slot, whose values are given by an expression over the columns before the statement.
func (a *alteration) convert(relation *catalog.Relation, column int, typed catalog.Column, value *expr.Expr) error {
	if relation.Width() >= rebuild.MaxSlots {
		return rebuild.ErrTooManySlots(relation)
	}
	from := relation.Slot(column)
	if relation.MoveColumn(column, typed.Type); relation.Kind == catalog.Table {
		a.compute(relation, column, value)
		return nil
	}
	if !translate.IsImmutable(value) || slices.Contains(value.Columns(), len(a.before.Columns)) {
		return sqlerr.Unsupported("converting a column of a stream by anything but an immutable expression over its columns").
			WithHint("Stored rows are never rewritten. They are converted each time that they are read.")
	}
	a.derive(relation, column, value, a.before)
	return moveUniqueKey(relation, from, typed)
}

// moveUniqueKey has a stream's unique_key follow a column that has left a slot. Its keys are then read from the history again.
func moveUniqueKey(stream *catalog.Relation, from int, column catalog.Column) error {
	options := &stream.Options
	switch at := slices.Index(options.Unique.Key, from); {
	case at < 0:
	case !column.Type.HasEquality():
		return sqlerr.New(sqlerr.UndefinedObject, "data type %s cannot be in a unique_key", column.Type).WithHint("Use jsonb.")
	case options.MaxBytes > 0 || options.Retention != retention.Off && options.Retention.After(0) < options.Unique.For:
		return sqlerr.New(sqlerr.FeatureNotSupported, `cannot convert column "%s", which is in the unique_key of stream "%s"`, column.Name, stream.Name).
			WithDetail("The keys of rows that have expired would be forgotten.").WithHint("To accept that, turn unique_key off first, and set it again afterwards.")
	default:
		options.Unique = catalog.Uniqueness{Key: slices.Clone(options.Unique.Key), For: options.Unique.For}
		options.Unique.Key[at] = stream.Slot(stream.ColumnIndex(column.Name))
	}
	return nil
}

// followType makes sure that the default, the identity or the generation expression of a column suits its new type.
func followType(c *staging.Change, old, relation *catalog.Relation, i int) error {
	column := &relation.Columns[i]
	if column.IsGenerated() {
		_, err := translate.Generated(relation, c.Catalog())
		if sqlerr.Is(err, sqlerr.DatatypeMismatch) {
			return sqlerr.New(sqlerr.DatatypeMismatch, `generation expression for column "%s" cannot be cast automatically to type %s`, column.Name, column.Type)
		}
		return err
	}
	if column.Identity != nil {
		return sequence.Retype(c, column.Identity, column.Type)
	}
	if column.Default == nil {
		return nil
	}
	text := c.Reader().Restate(column.Default, c.Catalog().ByID(relation.ID))
	node, err := sqlfront.ParseExpression(text)
	if err != nil {
		return err
	}
	if node.GetAConst().GetSval() != nil && column.Type.Bare() != old.Columns[i].Type.Bare() { // the string has been a value of the old type
		text = c.Reader().Canonical(column.Default, old, false)
		if node, err = sqlfront.ParseExpression(text); err == nil {
			err = setDefault(c, column, node, text)
		}
	} else {
		_, err = translate.Default(*column, c.Environment())
	}
	if sqlerr.Is(err, sqlerr.DatatypeMismatch) {
		return sqlerr.New(sqlerr.DatatypeMismatch, `default for column "%s" cannot be cast automatically to type %s`, column.Name, column.Type)
	}
	return err
}
