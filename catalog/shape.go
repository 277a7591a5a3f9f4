package catalog

import (
	"slices"

	"aurora-sql/internal/base/lists"
)

// maxShapes is how many changes of a relation's columns a reader can resume across.
const maxShapes = 32

// Shape is the columns that a stream or a table had before the commit at Until. A query that resumes from
// before that commit must mean the same with those columns as with the present ones.
type Shape struct {
	Until   int64          `json:"until"`
	Columns []Column       `json:"columns"`
	Time    int            `json:"time"`
	Key     []int          `json:"key,omitempty"`
	Dropped []int          `json:"dropped,omitempty"`
	Layout  *Layout        `json:"layout,omitempty"`
	Former  []FormerColumn `json:"former,omitempty"`
}

// keepsShapes is true of the relations whose readers can go on across a change of the columns that they do not read.
func (r *Relation) keepsShapes() bool { return r.IsStream() || r.Kind == Table }

// SameShape reports whether two definitions have the same columns, by whatever names, in the same slots, and a table the same key.
func (r *Relation) SameShape(other *Relation) bool {
	for i := range min(len(r.Columns), len(other.Columns)) {
		if r.Slot(i) != other.Slot(i) {
			return false
		}
	}
	return r.sameColumns(other) && (r.Kind != Table || slices.Equal(r.Key, other.Key))
}

// InShape returns the definition with an earlier list of columns.
func (r *Relation) InShape(shape Shape) *Relation {
	was := *r
	was.Columns, was.Time, was.Layout, was.Former = shape.Columns, shape.Time, shape.Layout, shape.Former
	was.Key, was.Dropped = shape.Key, shape.Dropped
	return &was
}

// withoutValues is for a Shape, which must not keep a value of a column that has been dropped.
func (c Column) withoutValues() Column {
	c.Backfill, c.Default = nil, nil
	return c
}

// InheritHistory makes r the successor of old, which may be nil, as of the commit at a position. It carries over the history
// in Defined, Shapes and OnErrorChanges, and adds this change to it.
func (r *Relation) InheritHistory(old *Relation, position int64) {
	r.Options.Unique = r.Options.Unique.dated(old, position)
	for i := range r.Columns {
		if r.Columns[i].Filled == Uncommitted {
			r.Columns[i].Filled = position
		}
	}
	if r.Defined = position; old == nil {
		return
	}
	if r.IsCompatibleWith(old) {
		r.Defined = old.Defined
	}
	r.NameReused = max(r.NameReused, old.NameReused)
	r.Shapes, r.OnErrorChanges = slices.Clip(old.Shapes), slices.Clip(old.OnErrorChanges)
	if r.keepsShapes() && !r.SameShape(old) {
		r.Shapes = append(r.Shapes, Shape{position, lists.Map(old.Columns, Column.withoutValues), old.Time, old.Key, old.Dropped, old.Layout, old.Former})
	}
	if len(r.Shapes) > maxShapes {
		r.Defined, r.Shapes = r.Shapes[0].Until, r.Shapes[1:]
	}
	if r.Options.SkipErrors != old.Options.SkipErrors {
		r.OnErrorChanges = append(r.OnErrorChanges, position)
	}
}
