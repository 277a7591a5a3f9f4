package aggregate

import (
	"math"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// maxText is PostgreSQL's limit on the length of a value.
const maxText = 1<<30 - 1

var errTextTooLong = sqlerr.New(sqlerr.ProgramLimitExceeded, "out of memory").
	WithDetail("The result of an aggregate is too long.")

func appendText(out *train.Vector, text []byte) error {
	if uint64(len(out.Bytes))+uint64(len(text)) > math.MaxUint32 {
		return errTextTooLong
	}
	out.AppendText(text)
	return nil
}

// texts is a string for each slot. Short buffers are used again, so that most rows allocate nothing.
type texts struct {
	states[[]byte]
	reserved int
}

func (t *texts) reset(slot int32) {
	const keptCapacity = 256
	t.of[slot] = t.of[slot][:0]
	if cap(t.of[slot]) > keptCapacity {
		t.reserved -= cap(t.of[slot])
		t.of[slot] = nil
	}
}

func (t *texts) extend(slot int32, text []byte) {
	t.reserved -= cap(t.of[slot])
	t.of[slot] = append(t.of[slot], text...)
	t.reserved += cap(t.of[slot])
}

func (t *texts) set(slot int32, text []byte) {
	t.of[slot] = t.of[slot][:0]
	t.extend(slot, text)
}

func (t *texts) archive(a *state.Archive, slots *state.IDs) {
	state.By(a, slots, &t.of, func(text *[]byte) {
		if state.Numbers(a, text); a.Loading() {
			t.reserved += cap(*text)
		}
	})
}

func (t *texts) bytes() int { return t.states.bytes() + t.reserved }

// stringAgg is string_agg. It keeps the delimiter before the first value too, for when that slot is
// merged after another.
type stringAgg struct {
	states[stringAggState]
	joined           texts
	value, delimiter int
}

type stringAggState struct {
	skip          int // the length of the first delimiter
	seen, tooLong bool
}

func (j *stringAgg) grow() {
	j.states.grow()
	j.joined.grow()
}

func (j *stringAgg) reset(slot int32) {
	j.states.reset(slot)
	j.joined.reset(slot)
}

func (j *stringAgg) extend(slot int32, delimiter, value []byte) {
	s := &j.of[slot]
	if !s.seen {
		s.skip, s.seen = len(delimiter), true
	}
	if len(j.joined.of[slot])+len(delimiter)+len(value) > maxText {
		s.tooLong = true
		return
	}
	j.joined.extend(slot, delimiter)
	j.joined.extend(slot, value)
}

func (j *stringAgg) add(b *batch) {
	values, delimiters := b.columns[j.value], b.columns[j.delimiter]
	for i, row := range b.rows {
		var delimiter []byte
		if !delimiters.IsNull(int(row)) {
			delimiter = delimiters.Text(int(row))
		}
		j.extend(b.slots[i], delimiter, values.Text(int(row)))
	}
}

func (j *stringAgg) merge(into, from int32) {
	if other, text := j.of[from], j.joined.of[from]; other.tooLong {
		j.of[into].tooLong = true
	} else if other.seen {
		j.extend(into, text[:other.skip], text[other.skip:])
	}
}

func (j *stringAgg) result(slot int32, out *train.Vector) error {
	s := j.of[slot]
	switch {
	case s.tooLong:
		return errTextTooLong
	case s.seen:
		return appendText(out, j.joined.of[slot][s.skip:])
	}
	out.AppendNull()
	return nil
}

func (j *stringAgg) archive(a *state.Archive, slots *state.IDs) {
	state.By(a, slots, &j.of, func(s *stringAggState) {
		state.Int(a, &s.skip)
		state.Bool(a, &s.seen, &s.tooLong)
	})
	j.joined.archive(a, slots)
}

func (j *stringAgg) bytes() int { return j.states.bytes() + j.joined.bytes() }
