package json

import (
	"math/bits"

	"aurora-sql/internal/format"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// field is what a decoder knows of one column.
type field struct {
	usual form
	seen  uint64 // the stamp of the last object that had it, plus the exactness of its name there
	limit uint64 // of an integer
	parse codec.Parser

	name    string
	convert conversion
	fault   error
	faultAt int
}

// form is the kind of value that a column can take without its converter.
type form uint8

const (
	noForm form = iota
	integerForm
	textForm
	quotedForm // a string for the type's input function, which does not make much of little
)

// unusual is given in place of the end of a value that is not of its column's usual form.
const unusual = 0

func newField(column format.Column, c *converter) field {
	t := column.Type
	f := field{name: column.Name, parse: c.settings.Parser(t), convert: c.conversionTo(t)}
	switch {
	case t.IsInteger():
		f.usual, f.limit = integerForm, 1<<(8*t.Size()-1)-1
	case t == types.Text.Type() || t == types.Varchar.Type():
		f.usual = textForm
	case t.Layout() != types.Strings && t.Kind != types.Numeric, t.Kind == types.UUID, t.Kind == types.Varchar:
		f.usual = quotedForm
	}
	return f
}

// appendUsual appends a value and gives its end, if it is valid and of the usual form.
func (f *field) appendUsual(v *train.Vector, text []byte, at int) (end int) {
	switch f.usual {
	case integerForm:
		if n, end := wholeNumber(text, at); end != unusual && n <= f.limit {
			v.Ints = append(v.Ints, int64(n))
			return end
		}
	case textForm, quotedForm:
		if text[at] != '"' {
			break
		}
		if end = plainEnd(text, at+1); text[end] != '"' {
			break
		}
		if f.usual == textForm {
			v.Bytes = train.AppendPart(v.Bytes, text, at+1, end)
			v.EndText()
		} else if f.parse(v, text[at+1:end]) != nil {
			break
		}
		return end + 1
	}
	return unusual
}

// wholeNumber reads a number that is nothing but digits, up to 15 of them.
func wholeNumber(text []byte, at int) (n uint64, end int) {
	n, count := leadingDigits(word(text, at))
	if count == 8 {
		rest, more := leadingDigits(word(text, at+8))
		n, count = n*powersOfTen[more]+rest, count+more
	}
	if end = at + count; count == 0 || count == 16 || text[at] == '0' && count > 1 || text[end] == '.' || text[end]|0x20 == 'e' {
		return 0, unusual
	}
	return n, end
}

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// leadingDigits counts the digits that a word begins with, and gives the number that they spell.
func leadingDigits(w uint64) (n uint64, count int) {
	w ^= '0' * ones
	count = bits.TrailingZeros64((w|(w+6*ones))&(0xf0*ones)) / 8
	w <<= 64 - 8*count
	w = (w*10 + w>>8) & 0x00ff00ff00ff00ff
	w = (w*100 + w>>16) & 0x0000ffff0000ffff
	return (w*10000 + w>>32) & 0xffffffff, count
}
