package catalog

import "slices"

// A stored text knows a column by an id, which the column keeps when it is renamed. That is its Number, unless a new query
// has given the relation other columns, or another order.

// ColumnID gives the id of the column at a place in Columns.
func (r *Relation) ColumnID(column int) int {
	if id := r.Columns[column].ID; id != 0 {
		return id
	}
	return r.Number(column)
}

// ColumnWithID is the inverse of ColumnID. It gives -1 if the column is gone.
func (r *Relation) ColumnWithID(id int) (column int) {
	if at := r.Numbered(id); at >= 0 && at < len(r.Columns) && r.ColumnID(at) == id {
		return at
	}
	return slices.IndexFunc(r.Columns, func(c Column) bool { return c.ID == id })
}

// BoundColumns lists the columns under their present names, as read by a text that reads them all.
func (r *Relation) BoundColumns() []BoundColumn {
	list := make([]BoundColumn, len(r.Columns))
	for i, column := range r.Columns {
		list[i] = BoundColumn{ID: r.ColumnID(i), Name: column.Name, Read: true}
	}
	return list
}

// InheritColumnIDs gives each column of a definition that replaces another the id of the old column of its name, or else one
// that none of those has.
func (r *Relation) InheritColumnIDs(old *Relation) {
	old = old.WithFormer()
	ids, last := map[string]int{}, 0
	for i, column := range old.Columns {
		ids[column.Name], last = old.ColumnID(i), max(last, old.ColumnID(i))
	}
	for i := range r.Columns {
		id, known := ids[r.Columns[i].Name]
		if !known {
			last++
			id = last
		}
		if id != r.Number(i) {
			r.Columns[i].ID = id
		}
	}
}
