// Package layout converts between a relation's columns and the slots in which the log stores them. See catalog.Layout.
//
// The log is never rewritten for DDL. A row that was stored before a slot was added lacks that slot, and is given a value
// as it is read: the column's backfill, the result of a derivation, or else NULL.
package layout

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// NewReader reads some slots from a position on, under a definition that need not have been committed. It gives no watermarks.
func NewReader(stored *commitlog.Stream, relation *catalog.Relation, from int64, slots []int) *commitlog.Reader {
	return stored.NewReaderAs(commitlog.Definition{Columns: relation.StoredTypes(), EventTime: -1}, from, slots)
}

// Read takes the next train from a reader of some slots.
func Read(reader *commitlog.Reader, slots []int, relation *catalog.Relation) (train.Train, error) {
	stored, err := reader.Next()
	if err != nil {
		return train.Train{}, err
	}
	t := *stored
	for i, slot := range slots {
		if t.Len == 0 || !reader.Lacks(slot) || !isFilled(relation, slot) {
			continue
		}
		t.Columns = slices.Clone(t.Columns)
		if t.Columns[i], err = readSlot(reader, relation, slot, t.Len); err != nil {
			return train.Train{}, err
		}
	}
	return t, nil
}

// Whole reads again, for a message, the train that a reader last gave. It gives nil if it cannot. The values of a column that
// has been dropped are left out.
func Whole(reader *commitlog.Reader, relation *catalog.Relation) *train.Train {
	stored, err := reader.AllColumns()
	if err != nil || relation.Kind == catalog.DerivedStream {
		return stored
	}
	whole := &train.Train{Len: stored.Len}
	for _, slot := range relation.AllSlots() {
		if slot >= len(stored.Columns) { // it is newer than the reader
			continue
		}
		values, err := readSlot(reader, relation, slot, stored.Len)
		if err != nil {
			return nil
		}
		whole.Columns = append(whole.Columns, values)
	}
	return whole
}

// Shown is Whole for rows that are at hand. Place says which of their columns has a slot, or gives -1.
func Shown(rows *train.Train, place func(slot int) int, relation *catalog.Relation) *train.Train {
	shown := &train.Train{Len: rows.Len}
	for _, slot := range relation.AllSlots() {
		if at := place(slot); at >= 0 && at < len(rows.Columns) {
			shown.Columns = append(shown.Columns, rows.Columns[at])
		}
	}
	return shown
}

// Spread gives rows of a relation's columns as the log stores them, with NULL in the slots that no column has any longer.
func Spread(rows *train.Train, relation *catalog.Relation) *train.Train {
	if relation.Layout == nil {
		return rows
	}
	spread := &train.Train{Columns: make([]*train.Vector, relation.Width()), Len: rows.Len, Diffs: rows.Diffs}
	for i, values := range rows.Columns {
		spread.Columns[relation.Slot(i)] = values
	}
	for slot, values := range spread.Columns {
		if values == nil {
			spread.Columns[slot] = Backfill(relation, slot, rows.Len)
		}
	}
	return spread
}

// Backfill gives the values of a slot that has no derivation, for so many rows that lack it.
func Backfill(relation *catalog.Relation, slot, rows int) *train.Vector {
	if column := relation.InSlot(slot); column >= 0 {
		return repeat(relation.Columns[column].BackfillValue(), rows)
	}
	return repeat(train.Value{Type: relation.StoredTypes()[slot], Null: true}, rows)
}

// isFilled reports whether the rows that lack a slot have anything but NULL for it.
func isFilled(relation *catalog.Relation, slot int) bool {
	column := relation.InSlot(slot)
	return column >= 0 && relation.Columns[column].Backfill != nil || relation.Derivation(slot) != nil
}

// readSlot gives any slot of the train that a reader last gave.
func readSlot(reader *commitlog.Reader, relation *catalog.Relation, slot, rows int) (*train.Vector, error) {
	if !reader.Lacks(slot) {
		stored, err := reader.AllColumns()
		if err != nil {
			return nil, err
		}
		return stored.Columns[slot], nil
	}
	d := relation.Derivation(slot)
	if d == nil {
		return Backfill(relation, slot, rows), nil
	}
	slots, inputs := d.Value.Columns(), &train.Train{Len: rows}
	for _, input := range slots {
		values, err := readSlot(reader, relation, input, rows)
		if err != nil {
			return nil, err
		}
		inputs.Columns = append(inputs.Columns, values)
	}
	return derive(d, inputs, relation.StoredTypes()[slot])
}

// derive runs a derivation over the slots that it reads.
func derive(d *catalog.Derivation, inputs *train.Train, as types.Type) (*train.Vector, error) {
	zone, err := datetime.LoadZone(d.TimeZone)
	if err != nil {
		return nil, err
	}
	slots := d.Value.Columns()
	value := d.Value.Renumber(func(slot int) int { return slices.Index(slots, slot) })
	program, err := eval.Compile([]*expr.Expr{value}, &eval.Env{Zone: zone, Style: d.Style})
	if err != nil {
		return nil, err
	}
	results, failures := program.Run(inputs)
	if len(failures) > 0 {
		return nil, failures[0].Err
	}
	values := *results[0]
	values.Type, values.Watermark, values.Arrivals = as, train.NoWatermark, nil
	return &values, nil
}

func repeat(value train.Value, rows int) *train.Vector {
	values := train.NewVector(value.Type)
	for range rows {
		values.AppendValue(value)
	}
	return values
}
