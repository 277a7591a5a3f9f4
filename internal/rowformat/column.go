package rowformat

import (
	"encoding/binary"
	"slices"

	"aurora-sql/internal/datetime"
	"aurora-sql/internal/train"
	"aurora-sql/internal/types"
)

// columnFields are the fields of one column in a run: every stride-th span, from the first.
type columnFields struct {
	buffer []byte
	spans  []span
	stride int
	null   string
}

// A tightLoop appends fields for as long as they are of its type's usual form, and says how many it
// took. It leaves every other field, NULL included, to the column's parser.
type tightLoop func(v *train.Vector, fields *columnFields) (taken int)

// tightLoopFor may return nil. The loops for numbers do not look for NULL, so it must not pass for one.
func tightLoopFor(t types.Type, null string) tightLoop {
	switch {
	case t.Mod() >= 0 || t.Kind == types.Name:
		return nil
	case t.IsString():
		return takeStrings
	case null != "" && null[0]-'0' <= 9:
		return nil
	case t.IsInteger():
		return takeIntegers
	case t.Kind == types.Timestamp:
		return takeTimestamps
	}
	return nil
}

// convertColumn appends one column of the first lines of the run. It returns how many of them come
// before the first fault.
func (d *Decoder) convertColumn(column, lines int) int {
	width, v, loop := len(d.columns), d.out.Columns[column], d.loops[column]
	nullable := !flag(d.options.forceNotNull, column)
	d.column = columnFields{buffer: d.in.buffer, stride: width, null: d.options.null}
	for line := 0; line < lines; line++ {
		if loop != nil {
			d.column.spans = d.spans[line*width+column : lines*width]
			if line += loop(v, &d.column); line == lines {
				break
			}
		}
		field := d.spans[line*width+column]
		switch text := d.in.buffer[field.start:field.end]; {
		case !nullable || string(text) != d.options.null:
			if d.parsers[column](v, text) != nil {
				return line
			}
		case d.columns[column].NotNull:
			return line
		default:
			v.AppendNull()
		}
	}
	return lines
}

func takeStrings(v *train.Vector, fields *columnFields) (taken int) {
	bytes, offsets := v.Bytes, v.Offsets
	for i := 0; i < len(fields.spans); i += fields.stride {
		text := fields.buffer[fields.spans[i].start:fields.spans[i].end]
		if string(text) == fields.null {
			break
		}
		bytes = append(bytes, text...)
		offsets = append(offsets, uint32(len(bytes)))
	}
	taken = len(offsets) - len(v.Offsets)
	v.Bytes, v.Offsets = bytes, offsets
	return taken
}

// spareInts is room after a column's integers for one from each field.
func spareInts(v *train.Vector, fields *columnFields) []int64 {
	count := (len(fields.spans) + fields.stride - 1) / fields.stride
	v.Ints = slices.Grow(v.Ints, count)
	return v.Ints[len(v.Ints):][:count]
}

// takeIntegers takes unsigned numbers that are too short to overflow.
func takeIntegers(v *train.Vector, fields *columnFields) (taken int) {
	values, safeDigits := spareInts(v, fields), 2*uint32(v.Type.Size())
	for ; taken < len(values); taken++ {
		field := fields.spans[taken*fields.stride]
		size := field.end - field.start
		if size-1 >= safeDigits {
			break
		}
		head := (size-1)%8 + 1
		n, ok := digitsValue(leadingDigits(fields.word(field.start), head))
		if size > 8 && ok {
			var tail uint64
			tail, ok = digitsValue(fields.word(field.start+head) ^ zeroDigits)
			n = n*1e8 + tail
		}
		if !ok {
			break
		}
		values[taken] = int64(n)
	}
	v.Ints = v.Ints[:len(v.Ints)+taken]
	return taken
}

// takeTimestamps takes the form 2026-03-01 10:00:00.123456, with any fraction or none. Neighbours in
// a stream tend to share their second, so the rest is parsed only when it changes.
func takeTimestamps(v *train.Vector, fields *columnFields) (taken int) {
	const wholeSize, fractionDigits = uint32(len("2026-03-01 10:00:00")), 6
	values := spareInts(v, fields)
	var known [3]uint64 // the text of second, in overlapping words; no field starts with a NUL
	var second int64
	for ; taken < len(values); taken++ {
		field := fields.spans[taken*fields.stride]
		point := field.start + wholeSize
		if field.end < point || field.end > point+1+fractionDigits {
			break
		}
		a, b, c := fields.word(field.start), fields.word(field.start+8), fields.word(point-8)
		if a != known[0] || b != known[1] || c != known[2] {
			var ok bool
			if second, ok = parseSecond(fields.buffer[field.start:point]); !ok {
				break
			}
			known = [3]uint64{a, b, c}
		}
		values[taken] = second
		if field.end > point {
			// Between two leading zeros and as many trailing ones as it takes, the digits count microseconds.
			digits := field.end - point - 1
			micros, ok := digitsValue(leadingDigits(fields.word(point+1), digits) >> (8 * (fractionDigits - digits) % 64))
			if !ok || digits == 0 || fields.buffer[point] != '.' {
				break
			}
			values[taken] += int64(micros)
		}
	}
	v.Ints = v.Ints[:len(v.Ints)+taken]
	return taken
}

// parseSecond reads the whole seconds of a timestamp. It declines 24:00:00 and leap seconds, where a
// fraction may not follow, and any text in which a fraction might mean something else.
func parseSecond(text []byte) (int64, bool) {
	clock := text[len("2026-03-01"):]
	if clock[0] != ' ' && clock[0] != 'T' || clock[3] != ':' || clock[6] != ':' ||
		clock[1]-'0' > 2 || string(clock[1:3]) == "24" || clock[7]-'0' > 5 || clock[8]-'0' > 9 {
		return 0, false
	}
	second, err := datetime.ParseTimestamp(text)
	return second, err == nil && text[4] == '-' && text[7] == '-'
}

// word is the eight bytes at a position, the first lowest. Near the end it relies on the padding.
func (f *columnFields) word(position uint32) uint64 {
	return binary.LittleEndian.Uint64(f.buffer[position : int(position)+8])
}

const zeroDigits = 0x3030303030303030

// leadingDigits turns the first 1 to 8 characters of a word into digits, and puts zeros before them.
func leadingDigits(word uint64, count uint32) uint64 {
	return (word ^ zeroDigits) << ((8 - count) * 8 % 64)
}

// digitsValue is the number that a word of eight digits spells, if none is above nine.
func digitsValue(word uint64) (n uint64, ok bool) {
	ok = (word|(word+0x0606060606060606))&0xf0f0f0f0f0f0f0f0 == 0
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	return (word*10000 + word>>32) & 0xffffffff, ok
}
