package constraint

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/catalog/opclass"
	"aurora-sql/exec/lock"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

func (a adder) addForeignKey(written *pg.Constraint) error {
	child := a.table()
	constraint, err := a.newConstraint(catalog.ForeignKey, written.Conname, namesOf(written.FkAttrs), "fkey")
	if err != nil {
		return err
	}
	parent, err := a.FindAny(sqlfront.Table, written.Pktable)
	if err != nil {
		return sqlerr.From(err).WithoutPosition()
	}
	key := &catalog.ForeignKeyDefinition{
		Parent: parent.ID, MatchFull: written.FkMatchtype == "f", OnUpdate: catalog.Action(written.FkUpdAction), OnDelete: catalog.Action(written.FkDelAction),
		Timing: timingOf(written), NotValid: written.SkipValidation && a.mayHaveRows,
	}
	constraint.ForeignKey = key
	err = cmp.Or(checkReferable(child, parent), setColumns(key, child, written), setParentKey(a.Catalog(), key, parent, written.PkAttrs),
		a.Catalog().Check(a.Caller().Current, parent, access.References), checkActions(key, child))
	if err != nil {
		return err
	}
	if len(key.Columns) != len(key.ParentColumns) {
		return sqlerr.New(sqlerr.InvalidForeignKey, "number of referencing and referenced columns for foreign key disagree")
	}
	if err := checkComparable(a.Catalog(), constraint); err != nil {
		return err
	}
	a.Lock(child, lock.ShareRowExclusive)
	a.Lock(parent, lock.ShareRowExclusive)
	a.stageConstraint(constraint)
	return cmp.Or(a.checkWriters(child), a.checkWriters(parent))
}

func checkReferable(child, parent *catalog.Relation) error {
	switch {
	case parent.Kind != catalog.Table:
		return sqlerr.New(sqlerr.WrongObjectType, `referenced relation "%s" is not a table`, parent.Name).WithDetail("It is a %s.", parent.Kind)
	case parent.Mirror != nil:
		return sqlerr.Unsupported("a foreign key that refers to a mirror").
			WithDetail(`Table "%s" has to lose every row that its source deletes.`, parent.Name)
	case parent.IsTemporary() && !child.IsTemporary(), parent.Unlogged && !child.Unlogged && !child.IsTemporary():
		return sqlerr.New(sqlerr.InvalidTableDefinition, "constraints on permanent tables may reference only permanent tables")
	case child.IsTemporary() && !parent.IsTemporary():
		return sqlerr.New(sqlerr.InvalidTableDefinition, "constraints on temporary tables may reference only temporary tables")
	case parent.OnCommit == catalog.DeleteRows && child.OnCommit != catalog.DeleteRows && child.OnCommit != catalog.DropTable:
		return sqlerr.New(sqlerr.FeatureNotSupported, "unsupported ON COMMIT and foreign key combination").
			WithDetail(`Table "%s" references "%s", but they do not have the same ON COMMIT setting.`, child.Name, parent.Name)
	}
	return nil
}

// setColumns finds the columns of the child that a foreign key names.
func setColumns(key *catalog.ForeignKeyDefinition, child *catalog.Relation, written *pg.Constraint) (err error) {
	if key.Columns, err = numbersOf(child, written.FkAttrs); err != nil {
		return err
	}
	key.SetOnDelete, err = numbersOf(child, written.FkDelSetCols)
	for _, number := range lists.Without(key.SetOnDelete, key.Columns) {
		return sqlerr.New(sqlerr.InvalidColumnReference, `column "%s" referenced in ON DELETE SET action must be part of foreign key`,
			child.Columns[child.Numbered(number)].Name)
	}
	return err
}

func numbersOf(table *catalog.Relation, names []*pg.Node) (numbers []int, _ error) {
	for _, name := range namesOf(names) {
		i := table.ColumnIndex(name)
		if i < 0 {
			return nil, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" referenced in foreign key constraint does not exist`, name)
		} else if len(numbers) == maxKeys {
			return nil, sqlerr.New(sqlerr.TooManyColumns, "cannot have more than %d keys in a foreign key", maxKeys)
		}
		numbers = append(numbers, table.Number(i))
	}
	return numbers, nil
}

// setParentKey finds the unique index on some columns of the parent or, if none are named, its primary key.
func setParentKey(now *catalog.Snapshot, key *catalog.ForeignKeyDefinition, parent *catalog.Relation, names []*pg.Node) (err error) {
	if len(names) == 0 {
		primary := now.PrimaryKey(parent)
		if primary == nil {
			return sqlerr.New(sqlerr.UndefinedObject, `there is no primary key for referenced table "%s"`, parent.Name)
		} else if primary.Timing() != catalog.NotDeferrable {
			return errDeferrableKey("primary key", parent)
		}
		key.Index, key.ParentColumns = primary.ID, primary.Index.KeyColumns()
		return nil
	}
	if key.ParentColumns, err = numbersOf(parent, names); err != nil {
		return err
	}
	wanted := slices.Sorted(slices.Values(key.ParentColumns))
	if len(slices.Compact(slices.Clone(wanted))) < len(wanted) {
		return sqlerr.New(sqlerr.InvalidForeignKey, "foreign key referenced-columns list must not contain duplicates")
	}
	err = sqlerr.New(sqlerr.InvalidForeignKey, `there is no unique constraint matching given keys for referenced table "%s"`, parent.Name)
	for _, index := range now.PartsOfKind(parent, catalog.Index) {
		switch x := index.Index; {
		case !x.Unique || x.Where != nil || !slices.Equal(slices.Sorted(slices.Values(x.KeyColumns())), wanted):
		case x.Timing == catalog.NotDeferrable:
			key.Index = index.ID
			return nil
		default:
			err = errDeferrableKey("unique constraint", parent)
		}
	}
	return err
}

func errDeferrableKey(what string, parent *catalog.Relation) error {
	return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `cannot use a deferrable %s for referenced table "%s"`, what, parent.Name)
}

// checkActions refuses the actions that would write what cannot be written.
func checkActions(key *catalog.ForeignKeyDefinition, child *catalog.Relation) error {
	const message = "invalid %s action for foreign key constraint containing generated column"
	hasGenerated := slices.ContainsFunc(child.AllNumbered(key.Columns), func(i int) bool { return child.Columns[i].IsGenerated() })
	switch {
	case child.IsStream() && (key.OnUpdate != catalog.NoAction || key.OnDelete != catalog.NoAction):
		return sqlerr.Unsupported("ON DELETE or ON UPDATE in a foreign key of a stream").
			WithDetail("A stream's rows are checked when they are written, and are history afterwards.")
	case hasGenerated && key.OnUpdate.Writes():
		return sqlerr.New(sqlerr.SyntaxError, message, "ON UPDATE")
	case hasGenerated && key.OnDelete.Writes() && key.OnDelete != catalog.Cascade:
		return sqlerr.New(sqlerr.SyntaxError, message, "ON DELETE")
	}
	return nil
}

func checkComparable(now *catalog.Snapshot, constraint *catalog.Relation) error {
	key := constraint.ForeignKey
	child, parent := now.ByID(constraint.Of), now.ByID(key.Parent)
	for i, number := range key.Columns {
		own, other := child.Columns[child.Numbered(number)], parent.Columns[parent.Numbered(key.ParentColumns[i])]
		if !canRefer(own.Type, other.Type) {
			return sqlerr.New(sqlerr.DatatypeMismatch, `foreign key constraint "%s" cannot be implemented`, constraint.Name).
				WithDetail(`Key columns "%s" and "%s" are of incompatible types: %s and %s.`, own.Name, other.Name, own.Type.Bare(), other.Type.Bare())
		}
	}
	return nil
}

// canRefer reports whether the equality of a parent's index takes a child's type, as it is or after an implicit cast.
func canRefer(child, parent types.Type) bool {
	if parent.HasMembers() || parent.IsNamed() {
		return child.Is(parent)
	}
	own, _ := opclass.Default(catalog.BTree, child)
	other, _ := opclass.Default(catalog.BTree, parent)
	return own.Family == other.Family || builtin.CanCast(child, parent, builtin.Implicit)
}
