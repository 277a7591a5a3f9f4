package rebuild

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// A replaced query may rename, retype, reorder and drop columns, but the log can only add them. A layout maps
// the relation's columns to the log's slots, so that no stored value is lost.

// MaxSlots bounds the columns that a relation has, together with those that it has had.
const MaxSlots = 2 * staging.MaxColumns

// ErrTooManySlots is the error for a relation that would exceed MaxSlots.
func ErrTooManySlots(r *catalog.Relation) error {
	return sqlerr.New(sqlerr.TooManyColumns, `%s "%s" has had more than %d different columns`, r.Kind, r.Name, MaxSlots).
		WithHint("Drop it and create it again.")
}

// predecessors maps each column of a new definition to the old column whose stored values it takes over, or to -1. That
// is the column of the same name, or else a dropped one that was computed in the same way. old includes its former
// columns, and its plan was is nil if it no longer translates.
func predecessors(relation, old *catalog.Relation, is, was *translate.Plan) []int {
	from := make([]int, len(relation.Columns))
	for i, column := range relation.Columns {
		from[i] = old.ColumnIndex(column.Name)
	}
	if was == nil || !relation.IsStored() || !slices.Contains(from, -1) {
		return from
	}
	stored := was.Graph.Lineages()
	for i, lineage := range is.Graph.Lineages() {
		for j := 0; j < len(was.Columns) && from[i] < 0 && lineage != (graph.Lineage{}); j++ {
			if lineage == stored[old.Slot(j)] && !slices.Contains(from, j) {
				from[i] = j
			}
		}
	}
	return from
}

// layOut assigns each column a slot in the log: its predecessor's, or a new one if it has none or its type has changed.
func layOut(relation, old *catalog.Relation, from []int) error {
	layout := &catalog.Layout{Stored: slices.Clone(old.StoredTypes())}
	for i, j := range from {
		column := &relation.Columns[i]
		if j >= 0 && old.Columns[j].Type.Matches(column.Type) {
			layout.Slots, column.Earlier = append(layout.Slots, old.Slot(j)), old.Columns[j].Earlier
			continue
		}
		if j >= 0 && relation.IsStream() {
			column.Earlier = append(slices.Clone(old.Columns[j].Earlier), old.Slot(j))
		}
		layout.Slots, layout.Stored = append(layout.Slots, len(layout.Stored)), append(layout.Stored, column.Type)
	}
	for j, column := range old.Columns {
		if relation.IsStream() && !slices.Contains(from, j) {
			column.ID = old.ColumnID(j)
			relation.Former = append(relation.Former, catalog.FormerColumn{Column: column, Slot: old.Slot(j)})
		}
	}
	if len(layout.Stored) > MaxSlots {
		return ErrTooManySlots(old)
	}
	if old.Layout != nil || len(layout.Slots) != len(layout.Stored) || !slices.IsSorted(layout.Slots) {
		relation.Layout = layout
	}
	return nil
}

// reportFormerColumns tells the client how to read the stored values of the columns that a stream has just lost.
func reportFormerColumns(c *staging.Change, relation, old *catalog.Relation) {
	for _, former := range relation.Former {
		if old.ColumnIndex(former.Name) >= 0 {
			c.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `stream "%s" no longer has column "%s"`, relation.Name, former.Name).
				WithHint("Its stored values stay. Read them with SELECT %s FROM history.%s.", sqlfront.QuoteIdentifier(former.Name), deparse.Name(relation)))
		}
	}
}

// checkHistory makes sure that the rows which a stream already has can be read under its new definition.
func checkHistory(relation, old *catalog.Relation) error {
	before, after := stored.LogDefinition(old), stored.LogDefinition(relation)
	if before.EventTime != after.EventTime || !slices.Equal(before.TimeColumns, after.TimeColumns) {
		return sqlerr.New(sqlerr.InvalidTableDefinition, `cannot change the time columns of stream "%s"`, old.Name).
			WithHint("Its history is ordered by them. Keep them and their types, or drop the stream first.")
	}
	for i, column := range relation.Columns {
		for _, slot := range column.Earlier {
			if was := after.Columns[slot]; relation.Slot(i) >= len(before.Columns) && !translate.Widens(was, column.Type) {
				return sqlerr.New(sqlerr.InvalidTableDefinition, `cannot change the type of column "%s" from %s to %s`, column.Name, was, column.Type).
					WithHint("Not every value that the stream may have stored would fit. Keep the type, or give the column another name.")
			}
		}
	}
	return nil
}
