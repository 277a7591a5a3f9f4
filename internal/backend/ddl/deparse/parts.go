package deparse

import (
	"fmt"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/partdef"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// partsOf writes the indexes and the constraints of a relation: those that its CREATE can list, and the statements that
// have to follow it.
func partsOf(relation *catalog.Relation, reader translate.Reader) (listed, statements []string) {
	w := partdef.Writer{Catalog: reader.Catalog, Name: Name, Expression: reader.Restate, WithOptions: true}
	parts := reader.Catalog.Parts(relation)
	slices.SortStableFunc(parts, func(a, b *catalog.Relation) int { return rank(a) - rank(b) })
	for _, part := range parts {
		constraint := "CONSTRAINT " + sqlfront.QuoteIdentifier(part.Name)
		switch {
		case !part.IsIndexOrConstraint():
			continue
		case part.Kind == catalog.Index && !part.IsKey():
			statements = append(statements, w.Index(part))
		case !part.IsValid() || refersToOwnIndex(part, reader.Catalog):
			statements = append(statements, fmt.Sprintf("ALTER %s %s ADD %s %s", relation.Keyword(), Name(relation), constraint, w.Constraint(part)))
		default:
			listed = append(listed, constraint+" "+w.Constraint(part))
		}
		statements = append(statements, PartComments(part, relation, Name)...)
	}
	return listed, statements
}

// rank orders the kinds of part as a restore creates them, so that a restored relation is shown as the original was.
func rank(part *catalog.Relation) int {
	if part.IsKey() {
		return -1
	}
	return slices.Index([]catalog.Kind{catalog.Index, catalog.Check, catalog.ForeignKey, catalog.Sequence}, part.Kind)
}

// PartComments writes the comments on an index or a constraint. A key is both.
func PartComments(part, of *catalog.Relation, name func(*catalog.Relation) string) []string {
	list := comment("CONSTRAINT "+sqlfront.QuoteIdentifier(part.Name)+" ON "+name(of), part.ConstraintComment())
	if part.Kind == catalog.Index {
		list = append(list, comment("INDEX "+name(part), part.Comment)...)
	}
	return list
}

// refersToOwnIndex is true of a foreign key that needs a CREATE INDEX on its own table to come first.
func refersToOwnIndex(part *catalog.Relation, among *catalog.Snapshot) bool {
	return part.Kind == catalog.ForeignKey && part.ForeignKey.Parent == part.Of && !among.ByID(part.ForeignKey.Index).IsKey()
}

// Plural writes a kind of object in the plural, for a message.
func Plural(kind catalog.Kind) string {
	if kind == catalog.Index {
		return "indexes"
	}
	return string(kind) + "s"
}
