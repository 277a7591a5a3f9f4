package pgcatalog

import (
	"fmt"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/value/types"
)

// A column keeps its attnum when an earlier one is dropped, and pg_attribute keeps a row for that.

// dropped lists the numbers of the columns that a class has lost.
func (r *class) dropped() []int {
	if r.relation == nil || r.kind == indexKind {
		return nil
	}
	return r.relation.Dropped
}

// number gives the attnum of the column at some place.
func (r *class) number(column int) int {
	if len(r.dropped()) == 0 {
		return column + 1
	}
	return r.relation.Number(column)
}

// numbered gives the column that has an attnum, or nil.
func (r *class) numbered(number int) *catalog.Column {
	column := number - 1
	if len(r.dropped()) > 0 {
		column = r.relation.Numbered(number)
	}
	if column < 0 || column >= len(r.columns) {
		return nil
	}
	return &r.columns[column]
}

func (a attribute) isDropped() bool { return slices.Contains(a.of.dropped(), a.number) }

// allAttributesOf is attributesOf with the dropped columns too.
func allAttributesOf(c *Catalog, r *class) []attribute {
	list := attributesOf(c, r)
	for _, number := range r.dropped() {
		remains := &catalog.Column{Name: fmt.Sprintf("........pg.dropped.%d........", number), Type: types.Text.Type()}
		list = slices.Insert(list, number-1, attribute{r, number, remains})
	}
	return list
}

func statisticsTarget(_ *Catalog, a attribute) any {
	switch {
	case a.isDropped():
		return 0
	case a.Hints.Statistics == nil:
		return -1
	}
	return *a.Hints.Statistics
}

// replicaIdentity gives the relreplident of a class that has rows of its own.
func (r *class) replicaIdentity() string {
	if r.isOwn() && r.relation.Options.Hints.ReplicaIdentity != "" {
		return r.relation.Options.Hints.ReplicaIdentity
	}
	return "d"
}
