package contents

import (
	"slices"

	"aurora-sql/internal/value/train"
)

// A row leaves out the values at its end that its shape presumes, which is NULL unless Presume has said otherwise. Equal rows
// are thus still encoded alike, and a column can be added without a change to any row.

const presumedNull = string(absent)

// Presume sets the value that the rows which leave out a column have there. It is the first of a vector.
func (s *Shape) Presume(column int, value *train.Vector) {
	for len(s.presumed) <= column {
		s.presumed = append(s.presumed, presumedNull)
	}
	s.presumed[column] = string(appendValue(nil, value, 0))
}

// presumption is the encoded value of a column that a row leaves out.
func (s Shape) presumption(column int) string {
	if column < len(s.presumed) {
		return s.presumed[column]
	}
	return presumedNull
}

// Slot is where the log stores a column.
func (s Shape) Slot(column int) int {
	if s.Slots == nil {
		return column
	}
	return s.Slots[column]
}

// Place is the inverse of Slot. It gives -1 if the shape has no such column.
func (s Shape) Place(slot int) int {
	switch {
	case s.Slots != nil:
		return slices.Index(s.Slots, slot)
	case slot >= len(s.Columns):
		return -1
	}
	return slot
}

// Extends reports whether the rows of an earlier shape are, as they stand, rows of this one.
func (s Shape) Extends(earlier Shape) bool {
	if len(s.Columns) < len(earlier.Columns) || !slices.Equal(s.Key, earlier.Key) {
		return false
	}
	for i := range earlier.Columns {
		if s.Slot(i) != earlier.Slot(i) || s.presumption(i) != earlier.presumption(i) {
			return false
		}
	}
	return true
}
