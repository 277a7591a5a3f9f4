package commitlog

import (
	"hash/crc32"
	"slices"
	"sync"

	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// A column of decimals starts with a byte that says which form they take.
const (
	smallDecimals = iota // each a 64-bit coefficient and a 16-bit scale
	anyDecimals          // each as decimal.Decimal.AppendBinary gives it

	smallDecimalSize = 10
)

// scratch gathers the parts of a block. Most point into the train's own memory; those that had to be converted are in
// data.
type scratch struct {
	header []byte
	parts  [][]byte
	data   []byte
}

var scratchBuffers = sync.Pool{New: func() any { return new(scratch) }}

func (s *scratch) release() {
	clear(s.parts)
	s.parts, s.data = s.parts[:0], s.data[:0]
	scratchBuffers.Put(s)
}

// add appends parts to the block as one chunk, and returns its size and checksum.
func (s *scratch) add(parts ...[]byte) (c chunk) {
	for _, part := range parts {
		if len(part) > 0 {
			s.parts = append(s.parts, part)
			c.size += int64(len(part))
			c.sum = crc32.Update(c.sum, castagnoli, part)
		}
	}
	return c
}

func (s *scratch) addColumn(v *train.Vector, rows int, withArrivals bool) chunk {
	var values, ends []byte
	switch v.Type.Layout() {
	case types.Ints:
		values = bytesOf(v.Ints[:rows])
	case types.Floats:
		values = bytesOf(v.Floats[:rows])
	case types.Intervals:
		values = bytesOf(v.Intervals[:rows])
	case types.Decimals:
		values = s.decimals(v.Decimals[:rows])
	case types.Strings:
		values, ends = v.Bytes[v.Offsets[0]:v.Offsets[rows]], s.ends(v.Offsets[:rows+1])
	}
	nulls := v.Nulls[:min(len(v.Nulls), (rows+63)/64)]
	var arrivals []int64
	if withArrivals {
		arrivals = v.Arrivals[:min(len(v.Arrivals), rows)]
	}
	c := s.add(values, ends, bytesOf(nulls), bytesOf(arrivals))
	c.nullWords, c.arrivals = int64(len(nulls)), int64(len(arrivals))
	return c
}

// ends encodes where each string ends, counted from the start of the first.
func (s *scratch) ends(offsets []uint32) []byte {
	if offsets[0] == 0 {
		return bytesOf(offsets[1:])
	}
	start := len(s.data)
	for _, offset := range offsets[1:] {
		s.data = le.AppendUint32(s.data, offset-offsets[0])
	}
	return s.data[start:]
}

func (s *scratch) decimals(values []decimal.Decimal) []byte {
	data, start := s.data, len(s.data)
	data = append(data, smallDecimals)
	for _, value := range values {
		coefficient, scale, small := value.Small()
		if !small {
			data = append(data[:start], anyDecimals)
			for _, value := range values {
				data = value.AppendBinary(data)
			}
			break
		}
		data = le.AppendUint16(le.AppendUint64(data, uint64(coefficient)), uint16(scale))
	}
	s.data = data
	return data[start:]
}

// readColumn fills an empty vector from a chunk. Except for decimals, the chunk is read straight into the vector's
// memory, and the NULL bitmap and arrival watermarks are then moved out.
func readColumn(v *train.Vector, w *fileWindow, c *chunk, rows int) error {
	var data []byte
	width := 0
	switch v.Type.Layout() {
	case types.Ints:
		data, width = roomFor(&v.Ints, c.size)
	case types.Floats:
		data, width = roomFor(&v.Floats, c.size)
	case types.Intervals:
		data, width = roomFor(&v.Intervals, c.size)
	case types.Decimals, types.Strings:
		data, _ = roomFor(&v.Bytes, c.size)
	}
	if err := w.fetch(data, c.offset, c.sum); err != nil {
		return err
	}
	values, extras := data[:c.size-c.extras()], data[c.size-c.extras():]
	if len(extras) > 0 {
		v.Nulls, v.Arrivals = refill(v.Nulls, extras[:8*c.nullWords]), refill(v.Arrivals, extras[8*c.nullWords:])
	}
	ok := len(values) == rows*width
	switch v.Type.Layout() {
	case types.Decimals:
		ok = readDecimals(v, values, rows)
	case types.Strings:
		ok = readStrings(v, values, rows)
	}
	if !ok {
		return w.damaged(c.offset)
	}
	if len(extras) > 0 {
		v.Truncate(rows)
	}
	return nil
}

// roomFor resizes a slice to hold size bytes. It returns the slice's memory and the size of an element.
func roomFor[T any](values *[]T, size int64) (room []byte, width int) {
	width = sizeOf[T]()
	*values = resized(*values, (int(size)+width-1)/width)
	return bytesOf(*values)[:size], width
}

func readStrings(v *train.Vector, values []byte, rows int) (ok bool) {
	size := len(values) - 4*rows
	if size < 0 {
		return false
	}
	v.Bytes, v.Offsets = values[:size], resized(v.Offsets, rows+1)
	v.Offsets[0] = 0
	copy(bytesOf(v.Offsets[1:]), values[size:])
	return int(v.Offsets[rows]) == size && slices.IsSorted(v.Offsets)
}

func readDecimals(v *train.Vector, values []byte, rows int) (ok bool) {
	if len(values) <= rows {
		return false
	}
	form, values := values[0], values[1:]
	v.Bytes, v.Decimals = v.Bytes[:0], resized(v.Decimals, rows)
	if form == smallDecimals && len(values) == rows*smallDecimalSize {
		for row := range v.Decimals {
			value := values[row*smallDecimalSize:][:smallDecimalSize]
			v.Decimals[row] = decimal.New(int64(le.Uint64(value)), int(le.Uint16(value[8:])))
		}
		return true
	}
	for row := range v.Decimals {
		var err error
		if v.Decimals[row], values, err = decimal.Decode(values); err != nil {
			return false
		}
	}
	return form == anyDecimals && len(values) == 0
}
