package jsonb

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/jsontext"
)

const (
	// maxBytes bounds a column while a value is being added to it.
	maxBytes = 256 << 20
	// maxExpansion bounds what its exponents add to one value, since a few bytes such as 1e100000 stand for very many.
	maxExpansion = 8 << 20
)

var errTooLarge = sqlerr.New(sqlerr.ProgramLimitExceeded, "jsonb value is too large").
	WithDetail("The values of one batch of rows may take %d MB, and exponents may add %d MB to each.", maxBytes>>20, maxExpansion>>20)

// Builder appends values to a buffer, and keeps its scratch memory from one to the next. It is a
// jsontext.Sink, and the zero value is ready for use.
type Builder struct {
	out    []byte
	ends   []int   // in out, of the items of the open containers
	open   []frame // those containers
	parser jsontext.Parser
	// expansion is how much longer the numbers of the value are than they were written.
	expansion int

	order    []int // scratch for sorting an object
	unsorted []byte
	oldEnds  []int
}

// frame says where a container begins, in out and in ends.
type frame struct{ start, first int }

// start begins a value at the end of dst.
func (b *Builder) start(dst []byte) {
	b.out, b.ends, b.open, b.expansion = dst, b.ends[:0], b.open[:0], 0
}

// Parse appends the value that a text spells.
func (b *Builder) Parse(dst, text []byte) ([]byte, error) {
	b.start(dst)
	err := b.parser.Parse(text, b)
	return b.out, err
}

func (b *Builder) endItem() { b.ends = append(b.ends, len(b.out)) }

func (b *Builder) tag(t jsontext.Type, width int) {
	b.out = append(b.out, byte(t)|byte(width)<<typeBits)
	b.endItem()
}

// add adds a value that is already packed.
func (b *Builder) add(v Value) { b.Key(v) }

// Null adds a null.
func (b *Builder) Null() { b.tag(jsontext.Null, 0) }

// Bool adds a boolean.
func (b *Builder) Bool(value bool) {
	if b.out = append(b.out, 0); value {
		b.out[len(b.out)-1] = 1
	}
	b.tag(jsontext.Boolean, 0)
}

// String adds a string.
func (b *Builder) String(text []byte) {
	b.out = append(b.out, text...)
	b.tag(jsontext.String, 0)
}

// Number adds a number, given in JSON's syntax.
func (b *Builder) Number(text []byte) error {
	if isNumericText(text) {
		b.out = append(b.out, text...)
	} else if err := b.spellOut(text); err != nil {
		return err
	}
	b.tag(jsontext.Number, 0)
	return nil
}

// spellOut writes a number as a numeric would show it.
func (b *Builder) spellOut(text []byte) error {
	d, err := decimal.Parse(text)
	if err != nil {
		return err
	}
	start := len(b.out)
	b.out = d.AppendText(b.out)
	if b.expansion += len(b.out) - start - len(text); b.expansion > maxExpansion || len(b.out) > maxBytes {
		return errTooLarge
	}
	return nil
}

// isNumericText is true of the usual numbers, which a numeric would show just as they are written.
func isNumericText(text []byte) bool {
	const surelyInRange = 1000
	zero := true
	for _, c := range text {
		if c > '9' {
			return false
		}
		zero = zero && c <= '0'
	}
	return len(text) <= surelyInRange && (!zero || text[0] != '-')
}

// Open begins an array or an object.
func (b *Builder) Open() { b.open = append(b.open, frame{len(b.out), len(b.ends)}) }

// Key comes before each value of an object. Of equal keys, the last counts.
func (b *Builder) Key(name []byte) {
	b.out = append(b.out, name...)
	b.endItem()
}

// CloseArray ends what Open began.
func (b *Builder) CloseArray() { b.close(jsontext.Array) }

// CloseObject ends what Open began.
func (b *Builder) CloseObject() { b.close(jsontext.Object) }

func (b *Builder) close(t jsontext.Type) {
	f := b.open[len(b.open)-1]
	if t == jsontext.Object {
		b.sortFields(f)
	}
	count, width := len(b.ends)-f.first, 4
	if largest := max(len(b.out)-f.start, count); largest <= math.MaxUint8 {
		width = 1
	} else if largest <= math.MaxUint16 {
		width = 2
	}
	for _, end := range b.ends[f.first:] {
		b.out = appendOffset(b.out, end-f.start, width)
	}
	b.out, b.ends, b.open = appendOffset(b.out, count, width), b.ends[:f.first], b.open[:len(b.open)-1]
	b.tag(t, width)
}

func appendOffset(dst []byte, n, width int) []byte {
	return binary.LittleEndian.AppendUint32(dst, uint32(n))[:len(dst)+width]
}

func (b *Builder) sortFields(f frame) {
	bounds := append(append(b.oldEnds[:0], f.start), b.ends[f.first:]...)
	key := func(i int) []byte { return b.out[bounds[i]:bounds[i+1]] }
	b.oldEnds, b.order = bounds, b.order[:0]
	sorted := true
	for i := 0; i+1 < len(bounds); i += 2 {
		b.order, sorted = append(b.order, i), sorted && (i == 0 || compareKeys(key(i-2), key(i)) < 0)
	}
	if sorted {
		return
	}
	slices.SortFunc(b.order, func(i, j int) int { return cmp.Or(compareKeys(key(i), key(j)), j-i) })
	b.order = slices.CompactFunc(b.order, func(i, j int) bool { return bytes.Equal(key(i), key(j)) })
	b.unsorted = append(b.unsorted[:0], b.out[f.start:]...)
	b.out, b.ends = b.out[:f.start], b.ends[:f.first]
	for _, i := range b.order {
		b.Key(b.unsorted[bounds[i]-f.start : bounds[i+1]-f.start])
		b.add(b.unsorted[bounds[i+1]-f.start : bounds[i+2]-f.start])
	}
}
