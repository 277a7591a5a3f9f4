package catalog

import "slices"

// NamedAs gives the definition with the names that another of the same relation has for it and for its columns. A column
// that the other lacks loses its name if that is taken.
func (r *Relation) NamedAs(other *Relation) *Relation {
	named := r.Copy()
	named.Schema, named.Name = other.Schema, other.Name
	for i, column := range r.Columns {
		if at := other.ColumnWithID(r.ColumnID(i)); at >= 0 {
			named.Columns[i].Name = other.Columns[at].Name
		} else if at := other.ColumnIndex(column.Name); at >= 0 && r.ColumnWithID(other.ColumnID(at)) >= 0 {
			named.Columns[i].Name = ""
		}
	}
	return named
}

// SameNames reports whether two definitions of an object have the same name, and the same names for their columns.
func (r *Relation) SameNames(other *Relation) bool {
	return r == other || r.Schema == other.Schema && r.Name == other.Name &&
		slices.EqualFunc(r.Columns, other.Columns, func(a, b Column) bool { return a.Name == b.Name })
}

// sameColumns reports whether two definitions have the same columns, of the same types, whatever those are called.
func (r *Relation) sameColumns(other *Relation) bool {
	for i := range min(len(r.Columns), len(other.Columns)) {
		if r.ColumnID(i) != other.ColumnID(i) || r.Columns[i].Type != other.Columns[i].Type {
			return false
		}
	}
	return len(r.Columns) == len(other.Columns)
}

// HasRenamed reports whether anything that a text names has been renamed or moved since it was written.
func (s *Snapshot) HasRenamed(text *Query) bool {
	return slices.ContainsFunc(text.Names, func(name BoundName) bool {
		object := s.ByID(name.ID)
		return object != nil && (object.CalledName() != name.Name || object.Schema != name.Schema && name.Schema != HistorySchema ||
			slices.ContainsFunc(text.Seen[name.ID], func(seen BoundColumn) bool {
				at := object.ColumnWithID(seen.ID)
				return at >= 0 && object.Columns[at].Name != seen.Name
			}))
	})
}
