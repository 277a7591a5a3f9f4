package scalar

import (
	"cmp"
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/types"
)

// DefaultCollation is that of a string which has been given no other. Any other prevails over it.
var DefaultCollation = &expr.Collation{Name: "default"}

var (
	collationOfNames = &expr.Collation{Name: "C"}
	indeterminate    = &expr.Collation{}
)

// IsCollatable reports whether the values of a type have a collation.
func IsCollatable(t types.Type) bool {
	element := t.Kind.Element()
	return element.IsString() || element == types.Bpchar || element == types.NodeTree
}

// CollationOf derives the collation of a value made of some expressions, by PostgreSQL's rules: a string has that of the
// strings that it is computed from, and among those an explicit one prevails. If there are none, it has its type's.
func CollationOf(exprs ...*expr.Expr) *expr.Collation {
	common := DefaultCollation
	for _, e := range exprs {
		switch {
		case !hasCollation(e):
		case e.Collation != nil:
			common = prevailing(common, e.Collation)
		case slices.ContainsFunc(e.Args, hasCollation):
			common = prevailing(common, CollationOf(e.Args...))
		default:
			common = prevailing(common, typeCollation(e.Type))
		}
	}
	return common
}

func hasCollation(e *expr.Expr) bool { return IsCollatable(e.Type) }

func typeCollation(t types.Type) *expr.Collation {
	if t.Kind.Element() == types.Name {
		return collationOfNames
	}
	return DefaultCollation
}

func prevailing(a, b *expr.Collation) *expr.Collation {
	switch {
	case b == DefaultCollation, *a == *b, a.Explicit && !b.Explicit:
		return a
	case a == DefaultCollation, b.Explicit && !a.Explicit:
		return b
	}
	return &expr.Collation{Explicit: a.Explicit}
}

// ColumnCollation names the collation of a column that holds the values of some expressions, as catalog.Column does:
// the name is empty for that of the column's type.
func ColumnCollation(t types.Type, values ...*expr.Expr) string {
	if !IsCollatable(t) || len(values) == 0 {
		return ""
	}
	switch name := CollationOf(values...).Name; name {
	case typeCollation(t).Name:
		return ""
	case "":
		return NoCollation
	default:
		return name
	}
}

// NoCollation marks a column whose values come from strings of different collations.
const NoCollation = "?"

// ImplicitCollation undoes ColumnCollation, for a reference to the column. It is nil for the type's own.
func ImplicitCollation(name string) *expr.Collation {
	switch name {
	case "":
		return nil
	case DefaultCollation.Name:
		return DefaultCollation
	case NoCollation:
		return indeterminate
	}
	return &expr.Collation{Name: name}
}

// AsColumn gives an expression the collation of a column that holds its value, which is never explicit.
func AsColumn(e *expr.Expr) *expr.Expr {
	if !hasCollation(e) {
		return e
	}
	return e.Collated(cmp.Or(ImplicitCollation(ColumnCollation(e.Type, e)), typeCollation(e.Type)))
}

// KeepingCollation gives an expression that stands in for another, such as a column that holds its value, the other's collation.
func KeepingCollation(original, substitute *expr.Expr) *expr.Expr {
	if collation := CollationOf(original); *collation != *CollationOf(substitute) {
		return substitute.Collated(collation)
	}
	return substitute
}
