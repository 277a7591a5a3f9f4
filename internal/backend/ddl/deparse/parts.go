package deparse

import (
	"fmt"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/partdef"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// partsOf writes the indexes and the constraints of a relation: those that its CREATE can list, and the statements that
// have to follow it.
func partsOf(relation *catalog.Relation, reader translate.Reader) (listed, statements []string) {
	w := partdef.Writer{Catalog: reader.Catalog, Name: Name, Expression: reader.Restate, WithOptions: true}
	comment := func(on, text string) {
		if text != "" {
			statements = append(statements, fmt.Sprintf("COMMENT ON %s IS %s", on, sqlfront.QuoteLiteral(text)))
		}
	}
	for _, part := range reader.Catalog.Parts(relation) {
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
		if comment(constraint+" ON "+Name(relation), part.ConstraintComment()); part.Kind == catalog.Index {
			comment("INDEX "+Name(part), part.Comment)
		}
	}
	return listed, statements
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
