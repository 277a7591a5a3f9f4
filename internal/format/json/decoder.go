// Package json converts rows to and from JSON objects.
//
// A Decoder reads a message once, and appends each value straight to its column. The messages of a stream tend to be
// alike, so it remembers the text that led up to each value, and expects that text again. Values of the usual forms are
// converted on the spot. Any other goes to a converter, which does what PostgreSQL's jsonb_populate_record does.
package json

import (
	"context"
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/jsontext"
)

// Decoder reads objects, whose fields go to columns by name. It is a format.Decoder. Its errors have their place in the
// message as their Offset.
type Decoder struct {
	scanner
	fields         []field // one for each column
	names          *format.Names
	firstLead      lead
	skipLeads      []lead
	refusesUnknown bool
	converter      *converter

	stamp uint64 // grows by 2 with each object, so that no field need be reset for the next
	// A value that does not convert fails the row only at its end, since a later field of the same name would replace it.
	hasFaults bool
	name      []byte // the last that had to be unquoted
}

// maxKept bounds the copy of a message that a decoder keeps for its memory.
const maxKept = 1 << 20

// NewDecoder makes a decoder for rows of some columns.
func NewDecoder(columns []format.Column, settings format.Settings) *Decoder {
	d := &Decoder{
		names: format.NewNames(columns), firstLead: unexpected, skipLeads: slices.Repeat([]lead{unexpected}, predictedSkips),
		refusesUnknown: settings.RefusesUnknown, converter: &converter{settings: settings},
	}
	for i, column := range columns {
		d.fields = append(d.fields, newField(i, column, d.converter))
	}
	return d
}

// Decode appends the row of an object, or one for each object of an array.
func (d *Decoder) Decode(_ context.Context, message []byte, into *format.Rows) error {
	return d.decode(message, into, true)
}

// DecodeObject is Decode for a message that has to be one object.
func (d *Decoder) DecodeObject(message []byte, into *format.Rows) error {
	return d.decode(message, into, false)
}

func (d *Decoder) decode(message []byte, into *format.Rows, takesArray bool) (err error) {
	message = format.WithoutByteOrderMark(message)
	d.load(message)
	before, at := into.Len, skipSpaces(d.text, 0)
	if takesArray && d.text[at] == '[' {
		at, err = d.objects(at, into)
	} else {
		at, err = d.object(at, 1, into)
	}
	if err == nil {
		if at = skipSpaces(d.text, at); at < len(message) {
			err = d.malformed(at)
		}
	}
	if err != nil {
		into.Truncate(before)
		d.forgetFaults()
	}
	if cap(d.text) > maxKept {
		d.text, d.name = nil, nil
	}
	return err
}

// load copies a message, in order to pad it.
func (d *Decoder) load(message []byte) {
	size := len(message) + format.Padding
	if size > cap(d.text) {
		d.text = make([]byte, size, size+size/4)
	}
	d.text = d.text[:size]
	*(*block)(d.text[len(message):]) = block{}
	copy(d.text, message)
	d.converter.allowance = format.AllowanceFor(message)
}

// objects reads an array of objects.
func (d *Decoder) objects(at int, into *format.Rows) (_ int, err error) {
	if at = skipSpaces(d.text, at+1); d.text[at] == ']' {
		return at + 1, nil
	}
	for {
		if !d.converter.allowance.SpendRow(len(d.fields)) {
			return 0, format.ErrExpands
		}
		if at, err = d.object(at, 2, into); err != nil {
			return 0, err
		}
		switch at = skipSpaces(d.text, at); d.text[at] {
		case ']':
			return at + 1, nil
		case ',':
			at = skipSpaces(d.text, at+1)
		default:
			return 0, d.malformed(at)
		}
	}
}

// notAnObject is the error for whatever stands in place of a row.
func (d *Decoder) notAnObject(at, depth int) error {
	end := d.valueEnd(at, depth-1)
	if end < 0 {
		return d.malformed(^end)
	}
	if depth == 1 && skipSpaces(d.text, end) < len(d.message()) {
		return d.malformed(end)
	}
	return sqlerr.New(sqlerr.InvalidParameterValue, "expected a JSON object, but found a value of type %s",
		jsontext.Value(d.text[at:end]).Type()).At(int32(at))
}

func (d *Decoder) message() []byte { return d.text[:len(d.text)-format.Padding] }

// malformed is the error for a message that is not JSON, as the scanner has found at some position.
func (d *Decoder) malformed(at int) *sqlerr.Error { return diagnose(d.message()).At(int32(at)) }

// diagnose says, as PostgreSQL would, why a text is no jsonb value.
func diagnose(text []byte) *sqlerr.Error {
	err := codec.CheckEncoding(text)
	if err == nil {
		err = new(jsontext.Parser).Parse(text, nil)
	}
	if err == nil {
		err = sqlerr.New(sqlerr.InternalError, "valid JSON was taken for malformed")
	}
	return format.Abridged(err)
}
