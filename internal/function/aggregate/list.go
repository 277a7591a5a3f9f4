package aggregate

import (
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/train"
)

// arrayAgg is array_agg. It keeps the values of each slot as a packed array.
type arrayAgg struct {
	texts
	column int
	packed []byte // scratch
}

// keep stops adding to a slot that is already too long for a result.
func (l *arrayAgg) keep(slot int32, packed []byte) {
	if len(l.of[slot]) <= maxText {
		l.extend(slot, packed)
	}
}

func (l *arrayAgg) add(b *batch) {
	for i, row := range b.rows {
		l.packed = array.Append(l.packed[:0], b.columns[l.column], int(row))
		l.keep(b.slots[i], l.packed)
	}
}

func (l *arrayAgg) merge(into, from int32) { l.keep(into, l.of[from]) }

func (l *arrayAgg) result(slot int32, out *train.Vector) error {
	switch packed := l.of[slot]; {
	case len(packed) > maxText:
		return errTextTooLong
	case len(packed) > 0:
		return appendText(out, packed)
	}
	out.AppendNull()
	return nil
}
