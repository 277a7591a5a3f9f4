package resolve

import (
	"fmt"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
)

// UseColumns takes the fields of a relation or a superbox, which begin with one for each of its columns, and gives them as
// the text knows them. A stored text sees the columns that there were when it was written, under the names that they had.
func (t Text) UseColumns(relation *catalog.Relation, fields scope.Fields) scope.Fields {
	width := min(len(relation.Columns), len(fields))
	if t.definition == nil {
		for i := range width {
			fields[i].Column = scope.StoredColumn{Relation: relation.ID, ID: relation.ColumnID(i)}
		}
		t.record.columns(relation.ID, fields[:width])
		return fields
	}
	known := knownAs(t.definition.Seen[relation.ID], relation.ID, relation, fields)
	t.record.columns(relation.ID, known)
	hidden := fields[width:] // which in a stream's history include the columns that it has lost
	return append(slices.DeleteFunc(known, func(f scope.Field) bool { return f.Gone && len(hidden.Named(f.Name)) > 0 }), hidden...)
}

// Row is UseColumns for the relation to which a row expression belongs. That may have no id yet.
func (t Text) Row(relation *catalog.Relation, fields scope.Fields) scope.Item {
	item, width := scope.Item{Name: relation.Name, Schema: relation.Schema, Fields: fields}, len(relation.Columns)
	switch {
	case t.definition == nil:
		for i := range width {
			fields[i].Column = scope.StoredColumn{Relation: OwnRow, ID: relation.ColumnID(i)}
		}
	case t.definition.Row == nil:
		item.Fields, width = fields[width:], 0
	default:
		row := t.definition.Row
		item = scope.Item{Name: row.Name, Schema: row.Schema, Fields: append(knownAs(row.Columns, OwnRow, relation, fields), fields[width:]...)}
		width = len(row.Columns)
	}
	t.record.row(item, width)
	return item
}

// knownAs gives a field for each column that a stored text has seen.
func knownAs(seen []catalog.BoundColumn, id uint64, relation *catalog.Relation, fields scope.Fields) scope.Fields {
	known := make(scope.Fields, len(seen), len(seen)+1)
	for i, column := range seen {
		known[i] = scope.Field{Name: column.Name, Column: scope.StoredColumn{Relation: id, ID: column.ID}}
		if at := relation.ColumnWithID(column.ID); at >= 0 && at < len(fields) {
			known[i].Value = fields[at].Value
		} else {
			known[i].Value, known[i].Hidden, known[i].Gone = scalar.Null(types.Unknown.Type()), true, true
		}
	}
	return known
}

// NoteRead records that the text reads a field.
func (t Text) NoteRead(field scope.Field) {
	if m := t.Mentions(); m != nil {
		m.trace = append(m.trace, fmt.Sprint(field.Column, field.Value.Columns(), field.Value.Index))
	}
	if t.record != nil && field.Column.ID != 0 {
		t.record.noteRead(field.Column)
	}
}

// ColumnName gives the name by which the text knows a column of a relation.
func (t Text) ColumnName(relation *catalog.Relation, column int) string {
	if t.definition != nil {
		for _, seen := range t.definition.Seen[relation.ID] {
			if seen.ID == relation.ColumnID(column) {
				return seen.Name
			}
		}
	}
	return relation.Columns[column].Name
}
