package pgcatalog

import (
	"slices"
	"testing"

	"aurora-sql/catalog"
	"aurora-sql/internal/value/types"
)

func TestSourcesNameOnlyColumnsThatExist(t *testing.T) {
	for name, source := range sources() {
		r := systemClasses()[name]
		if r == nil {
			t.Errorf("%s is not in relations.txt", name)
			continue
		}
		for _, column := range source.columnNames() {
			if !slices.ContainsFunc(r.columns, func(c catalog.Column) bool { return c.Name == column }) {
				t.Errorf("%s has no column %s", name, column)
			}
		}
	}
}

func TestEveryColumnHasAKnownType(t *testing.T) {
	for name, r := range systemClasses() {
		for _, column := range r.columns {
			if column.Type.Kind == types.Unknown {
				t.Errorf("%s.%s has an unknown type", name, column.Name)
			}
		}
	}
}
