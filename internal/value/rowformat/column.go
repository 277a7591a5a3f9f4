package rowformat

import (
	"encoding/binary"
	"slices"

	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// columnFields are some fields of one column of a run.
type columnFields struct {
	buffer []byte
	bounds []uint32 // from those of the first field
	step   int
	count  int
	null   string
}

func (f *columnFields) at(i int) (start, end uint32) {
	return f.bounds[i*f.step] + 1, f.bounds[i*f.step+1]
}

// A fastParser appends fields for as long as they are of its type's usual form, and says how many it took. It leaves
// every other field, NULL included, to the column's general parser.
type fastParser func(v *train.Vector, fields *columnFields) (taken int)

// fastParserFor returns the fast parser for a type, or nil. Those for numbers do not look for NULL, so they cannot be
// used if NULL's spelling starts with a digit.
func fastParserFor(t types.Type, null string) fastParser {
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
	v, fast, nullable := d.out.Columns[column], d.fastParsers[column], !flag(d.options.forceNotNull, column)
	fields := &d.column
	*fields = columnFields{buffer: d.in.buffer, step: d.run.lineStep, null: d.options.null}
	for line := 0; line < lines; line++ {
		fields.bounds, fields.count = d.run.bounds[line*fields.step+column*d.run.columnStep:], lines-line
		taken := 0
		if fast != nil {
			taken = fast(v, fields)
		}
		if line += taken; line == lines {
			break
		}
		start, end := fields.at(taken)
		switch text := d.in.buffer[start:end]; {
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
	first, _ := fields.at(0)
	_, last := fields.at(fields.count - 1)
	v.Bytes, v.Offsets = slices.Grow(v.Bytes, int(last-first)+overrun), slices.Grow(v.Offsets, fields.count)
	ends := v.Offsets[len(v.Offsets):][:fields.count]
	taken = copyStrings(v.Bytes[:cap(v.Bytes)], len(v.Bytes), ends, fields)
	v.Offsets = v.Offsets[:len(v.Offsets)+taken]
	v.Bytes = v.Bytes[:v.Offsets[len(v.Offsets)-1]]
	return taken
}

// overrun is how far copyStrings may read and write past the end of a string.
const overrun = 32

// copyStringsPortable copies fields to a place, and notes where each ends, until one is NULL.
func copyStringsPortable(to []byte, at int, ends []uint32, fields *columnFields) (taken int) {
	for ; taken < len(ends); taken++ {
		start, end := fields.at(taken)
		text := fields.buffer[start:end]
		if string(text) == fields.null {
			break
		}
		at += copy(to[at:], text)
		ends[taken] = uint32(at)
	}
	return taken
}

// spareInts is room after a column's integers for one from each field.
func spareInts(v *train.Vector, fields *columnFields) []int64 {
	v.Ints = slices.Grow(v.Ints, fields.count)
	return v.Ints[len(v.Ints):][:fields.count]
}

// takeIntegers takes unsigned numbers that are too short to overflow.
func takeIntegers(v *train.Vector, fields *columnFields) (taken int) {
	taken = parseDigits(spareInts(v, fields), 2*uint32(v.Type.Size()), fields)
	v.Ints = v.Ints[:len(v.Ints)+taken]
	return taken
}

// parseDigitsPortable reads fields until one is not digits, from one to a limit of at most 16.
func parseDigitsPortable(values []int64, limit uint32, fields *columnFields) (taken int) {
	for ; taken < len(values); taken++ {
		start, end := fields.at(taken)
		size := end - start
		if size-1 >= limit {
			break
		}
		head := (size-1)%8 + 1
		n, ok := digitsValue(leadingDigits(fields.word(start), head))
		if size > 8 && ok {
			var tail uint64
			tail, ok = digitsValue(fields.word(start+head) ^ zeroDigits)
			n = n*1e8 + tail
		}
		if !ok {
			break
		}
		values[taken] = int64(n)
	}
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
		start, end := fields.at(taken)
		text, size := (*[wholeSize + 1 + 8]byte)(fields.buffer[start:]), end-start
		if size-wholeSize > 1+fractionDigits {
			break
		}
		a, b, c := le.Uint64(text[:]), le.Uint64(text[8:]), le.Uint64(text[wholeSize-8:])
		if a != known[0] || b != known[1] || c != known[2] {
			var ok bool
			if second, ok = parseSecond(text[:wholeSize]); !ok {
				break
			}
			known = [3]uint64{a, b, c}
		}
		values[taken] = second
		if size > wholeSize {
			// Between two leading zeros and as many trailing ones as it takes, the digits count microseconds.
			digits := size - wholeSize - 1
			micros, ok := digitsValue(leadingDigits(le.Uint64(text[wholeSize+1:]), digits) >> (8 * (fractionDigits - digits) % 64))
			if !ok || digits == 0 || text[wholeSize] != '.' {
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
	return le.Uint64(f.buffer[position : int(position)+8])
}

var le = binary.LittleEndian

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
