package json

import (
	"slices"

	"aurora-sql/internal/format"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// field is what a decoder knows of one column.
type field struct {
	seen     uint64 // the stamp of the last object that had it, plus the exactness of its name there
	column   int
	strings  stringForm
	numbers  numberForm
	parse    codec.Parser
	last     lastSecond
	nextLead lead

	name    string
	convert conversion
	fault   error
	faultAt int
}

// stringForm says what a column does with a plain string, without its converter.
type stringForm uint8

const (
	convertsStrings stringForm = iota
	copiesStrings
	parsesStrings // with an input function that cannot make much of little
	parsesTimestamps
)

// unusual is given in place of the end of a value that has to go to the converter.
const unusual = 0

func newField(index int, column format.Column, c *converter) field {
	t := column.Type
	f := field{
		column: index, name: column.Name, nextLead: unexpected,
		numbers: numberFormOf(t, c.settings.TimestampUnit), parse: c.settings.Parser(t), convert: c.conversionTo(t),
	}
	switch {
	case t == types.Text.Type() || t == types.Varchar.Type():
		f.strings = copiesStrings
	case t.IsTimestamp() && t.Mod() < 0:
		f.strings = parsesTimestamps
	case t.Layout() != types.Strings && t.Kind != types.Numeric, t.Kind == types.UUID, t.Kind == types.Varchar:
		f.strings = parsesStrings
	}
	return f
}

// appendUsual appends a value and gives its end, if it is valid and of a usual form.
func (f *field) appendUsual(v *train.Vector, text []byte, at int) (end int) {
	switch first := text[at]; {
	case first == '"' && f.strings == copiesStrings:
		return appendPlain(v, text, at+1)
	case first == '"' && f.strings == parsesTimestamps:
		return f.appendTimestamp(v, text, at+1)
	case first == '"' && f.strings == parsesStrings:
		return f.appendParsed(v, text, at+1)
	case first <= '9':
		return f.numbers.append(v, text, at)
	case string(text[at:at+4]) == "null":
		v.AppendNull()
		return at + 4
	case v.Type.Kind != types.Bool:
	case string(text[at:at+4]) == "true":
		v.Ints = append(v.Ints, 1)
		return at + 4
	case string(text[at:at+5]) == "false":
		v.Ints = append(v.Ints, 0)
		return at + 5
	}
	return unusual
}

// appendParsed appends the value that the rest of a string spells, if that is all plain, and valid.
func (f *field) appendParsed(v *train.Vector, text []byte, at int) (end int) {
	if end = plainEnd(text, at); text[end] != '"' || f.parse(v, text[at:end]) != nil {
		return unusual
	}
	return end + 1
}

// appendPlain appends the rest of a string, if it is all plain.
func appendPlain(v *train.Vector, text []byte, at int) (end int) {
	start := len(v.Bytes)
	for n := blockSize; n == blockSize; at += n {
		size := len(v.Bytes)
		if cap(v.Bytes)-size < blockSize {
			v.Bytes = slices.Grow(v.Bytes, blockSize)
		}
		n = copyPlain((*block)(v.Bytes[size:size+blockSize]), (*block)(text[at:]))
		v.Bytes = v.Bytes[:size+n]
	}
	if text[at] != '"' {
		v.Bytes = v.Bytes[:start]
		return unusual
	}
	v.EndText()
	return at + 1
}
