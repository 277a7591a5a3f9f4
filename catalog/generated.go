package catalog

import "slices"

// IsGenerated reports whether the column is computed from the rest of its row, so that no writer gives it a value.
func (c Column) IsGenerated() bool { return c.Generated != nil }

// HasGenerated reports whether any column is generated.
func (r *Relation) HasGenerated() bool { return slices.ContainsFunc(r.Columns, Column.IsGenerated) }

// Writable lists the columns that are not generated.
func (r *Relation) Writable() (columns []int) {
	for i, column := range r.Columns {
		if !column.IsGenerated() {
			columns = append(columns, i)
		}
	}
	return columns
}
