package catalog

import (
	"bytes"
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Layout maps a relation's columns to slots, which are the columns of its rows in the log. Columns may be dropped, retyped
// or reordered, while slots are only ever added. A row that was stored before a slot was added lacks it.
type Layout struct {
	Stored      []types.Type `json:"stored"`
	Slots       []int        `json:"slots"` // the slot of each column
	Derivations []Derivation `json:"derivations,omitempty"`
}

// Derivation computes a slot of an input stream for the rows that lack it. It is kept as translated, so that no later DDL can
// change what history says.
type Derivation struct {
	Slot     int         `json:"slot"`
	Value    *expr.Expr  `json:"value"` // over earlier slots
	TimeZone string      `json:"time_zone"`
	Style    codec.Style `json:"style,omitzero"`
}

// Uncommitted is a Column's Filled until its transaction commits.
const Uncommitted = -1

// Slot is the index of a column among those that the log stores. See Layout.
func (r *Relation) Slot(column int) int {
	if r.Layout == nil {
		return column
	}
	return r.Layout.Slots[column]
}

// Slots is Slot for each of some columns.
func (r *Relation) Slots(columns []int) []int { return lists.Map(columns, r.Slot) }

// AllSlots is Slot for each of the columns.
func (r *Relation) AllSlots() []int { return r.Slots(lists.UpTo[int](len(r.Columns))) }

// InSlot is the inverse of Slot. It gives -1 if the slot's column has been dropped.
func (r *Relation) InSlot(slot int) int {
	switch {
	case r.Layout != nil:
		return slices.Index(r.Layout.Slots, slot)
	case slot >= len(r.Columns):
		return -1
	}
	return slot
}

// StoredTypes lists the types of the columns in the log.
func (r *Relation) StoredTypes() []types.Type {
	if r.Layout == nil {
		return r.Types()
	}
	return r.Layout.Stored
}

// Width counts the slots.
func (r *Relation) Width() int {
	if r.Layout == nil {
		return len(r.Columns)
	}
	return len(r.Layout.Stored)
}

// Derivation gives that of a slot, or nil.
func (r *Relation) Derivation(slot int) *Derivation {
	for i := 0; r.Layout != nil && i < len(r.Layout.Derivations); i++ {
		if d := &r.Layout.Derivations[i]; d.Slot == slot {
			return d
		}
	}
	return nil
}

// DeadSlots lists the slots of a table or an input stream that nothing reads any longer: no column has them, and none is derived from them.
func (r *Relation) DeadSlots() []int {
	if r.Layout == nil || r.IsPersistent() {
		return nil
	}
	live := r.AllSlots()
	for i := 0; i < len(live); i++ {
		if d := r.Derivation(live[i]); d != nil {
			live = append(live, lists.Filter(d.Value.Columns(), func(slot int) bool { return !slices.Contains(live, slot) })...)
		}
	}
	return lists.Filter(lists.UpTo[int](r.Width()), func(slot int) bool { return !slices.Contains(live, slot) })
}

// FilledSince finds a column in some slots whose values have been computed after a position, or gives nil.
func (r *Relation) FilledSince(position int64, slots []int) *Column {
	for i := range r.Columns {
		if column := &r.Columns[i]; (column.Filled > position || column.Filled == Uncommitted) && slices.Contains(slots, r.Slot(i)) {
			return column
		}
	}
	return nil
}

// BackfillValue is what the column has in the rows that were stored before it was added.
func (c Column) BackfillValue() train.Value {
	if c.Backfill != nil && c.Type.IsNamed() {
		return train.Value{Type: c.Type, Text: string(c.Backfill)}
	}
	if c.Backfill != nil {
		if value, err := codec.ParseBinary(c.Type, c.Backfill); err == nil { // SetBackfill wrote it
			return value
		}
	}
	return train.Value{Type: c.Type, Null: true}
}

// SetBackfill takes a value whose type has the layout of the column's.
func (c *Column) SetBackfill(value train.Value) {
	switch {
	case value.Null:
		c.Backfill = nil
	case c.Type.IsNamed(): // the binary format has an enum's label, which may be renamed
		c.Backfill = append([]byte{}, value.Text...)
	default:
		values := train.NewVector(c.Type)
		values.AppendValue(value)
		c.Backfill = codec.BinaryFormatter(c.Type)([]byte{}, values, 0)
	}
}

// SameLayout reports whether two definitions hold their rows in the same way, whatever their columns are called.
func (r *Relation) SameLayout(other *Relation) bool {
	if r == other {
		return true
	}
	if len(r.Columns) != len(other.Columns) || r.Width() != other.Width() || !slices.Equal(r.Key, other.Key) {
		return false
	}
	for i := range r.Columns {
		if a, b := &r.Columns[i], &other.Columns[i]; a.Type != b.Type || r.Slot(i) != other.Slot(i) || !bytes.Equal(a.Backfill, b.Backfill) {
			return false
		}
	}
	return true
}

// The methods below are for a Copy.

// editLayout gives the relation a layout that it shares with no other definition.
func (r *Relation) editLayout() *Layout {
	layout := &Layout{Stored: slices.Clone(r.StoredTypes()), Slots: r.AllSlots()}
	if r.Layout != nil {
		layout.Derivations = slices.Clone(r.Layout.Derivations)
	}
	r.Layout = layout
	return layout
}

// AddColumn appends a column, in a new slot.
func (r *Relation) AddColumn(column Column) {
	if r.Layout != nil {
		layout := r.editLayout()
		layout.Slots, layout.Stored = append(layout.Slots, len(layout.Stored)), append(layout.Stored, column.Type)
	}
	r.Columns = append(r.Columns, column)
}

// DropColumn removes a column that is neither the event time nor in the key. Its slot and its number are never used again.
func (r *Relation) DropColumn(column int) {
	r.vacate(column)
	r.Dropped = append(slices.Clone(r.Dropped), r.Number(column))
	slices.Sort(r.Dropped)
	layout := r.editLayout()
	layout.Slots, r.Columns = slices.Delete(layout.Slots, column, column+1), slices.Delete(r.Columns, column, column+1)
	closeGap := func(other int) int {
		if other > column {
			return other - 1
		}
		return other
	}
	if r.Time = closeGap(r.Time); r.Key != nil {
		r.Key = lists.Map(r.Key, closeGap)
	}
}

// Relabel gives a column a type under which its stored values mean what they did.
func (r *Relation) Relabel(column int, to types.Type) {
	c := &r.Columns[column]
	backfill := c.BackfillValue()
	c.Type = to
	if c.SetBackfill(backfill); r.Layout != nil {
		r.editLayout().Stored[r.Slot(column)] = to
	}
}

// MoveColumn gives a column a type, and a new slot for the values of that type.
func (r *Relation) MoveColumn(column int, to types.Type) {
	r.vacate(column)
	layout := r.editLayout()
	layout.Slots[column], layout.Stored = len(layout.Stored), append(layout.Stored, to)
	r.Columns[column].Type, r.Columns[column].Backfill = to, nil
}

// vacate keeps the backfill of a slot that a stream's column is leaving, for the derivations that read it.
func (r *Relation) vacate(column int) {
	if c := r.Columns[column]; r.IsStream() && c.Backfill != nil {
		r.Derive(Derivation{Slot: r.Slot(column), Value: expr.NewConst(c.BackfillValue()), TimeZone: "UTC"})
	}
}

// Derive records how a slot is computed for the rows that lack it.
func (r *Relation) Derive(d Derivation) {
	layout := r.editLayout()
	layout.Derivations = append(layout.Derivations, d)
}
