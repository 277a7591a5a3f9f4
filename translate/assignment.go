package translate

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
)

// The rules by which a write gives values to columns. Insert, InsertRows and LiteralRows all go by them.

// CopyColumns gives the column for each value of a row of COPY. Without a list of names, those are the columns that are not
// generated, in order.
func CopyColumns(target *catalog.Relation, names []string) ([]int, error) {
	if len(names) == 0 {
		return target.Writable(), nil
	}
	columns, err := appendTargetColumns(nil, target, names)
	for _, i := range columns {
		if column := target.Columns[i]; column.IsGenerated() {
			return nil, sqlerr.New(sqlerr.InvalidColumnReference, `column "%s" is a generated column`, column.Name).
				WithDetail("Generated columns cannot be used in COPY.")
		}
	}
	return columns, err
}

// appendTargetColumns lists the column that each value of an INSERT goes to: those named, or else all in order.
func appendTargetColumns(columns []int, target *catalog.Relation, names []string) ([]int, error) {
	if len(names) == 0 {
		return lists.AppendUpTo(columns, len(target.Columns)), nil
	}
	for _, name := range names {
		column, err := targetColumn(target, name, columns)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// targetColumn finds a column that a write names, which must not be among those that it named earlier.
func targetColumn(target *catalog.Relation, name string, earlier []int) (int, error) {
	column := target.ColumnIndex(name)
	switch {
	case column < 0:
		return column, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, target.Name)
	case slices.Contains(earlier, column):
		return column, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, name)
	}
	return column, nil
}

// checkRowWidth checks the number of values in a row against that of the target columns. A row may be
// short only if the statement names no columns; the rest then get their defaults.
func checkRowWidth(values, columns int, areNamed bool) error {
	switch {
	case values > columns:
		return sqlerr.New(sqlerr.SyntaxError, "INSERT has more expressions than target columns")
	case values < columns && areNamed:
		return sqlerr.New(sqlerr.SyntaxError, "INSERT has more target columns than expressions")
	}
	return nil
}

// isAssignable reports whether a value of one type may be stored in a column of another.
func isAssignable(from, to types.Type) bool { return builtin.CanCast(from, to, builtin.Assignment) }

// assignsByCopy reports whether the assignment cast between two types leaves every value as it is.
// It implies isAssignable.
func assignsByCopy(from, to types.Type) bool {
	widens := from.IsInteger() && to.IsInteger() && from.Size() < to.Size() || from.Kind == types.Varchar && to.Kind == types.Text
	return (from.Is(to) || widens) && to.Mod() < 0
}

// assignsByParsing reports whether a literal of one type, if the parser of another accepts its text,
// is read as the value that the assignment cast would give. It implies isAssignable.
func assignsByParsing(literal, to types.Kind) bool {
	isNumber := func(kind types.Kind) bool {
		return kind.IsInteger() || kind == types.Numeric || kind.Layout() == types.Floats
	}
	return literal == types.Unknown || literal == to || isNumber(literal) && isNumber(to)
}

// Widens reports whether every value of one type can be cast to another, and is still the same number, time or text.
func Widens(from, to types.Type) bool {
	if to.Kind == types.Text {
		return isAssignable(from, to)
	}
	return builtin.CanCast(from, to, builtin.Implicit) && to == to.WithMod(-1)
}
