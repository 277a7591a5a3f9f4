package json

import (
	"bytes"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/jsonb"
	"aurora-sql/internal/value/jsontext"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// A conversion appends a valid value to a column. If it fails, it leaves the column as it was.
type conversion func(v *train.Vector, value jsontext.Value) error

// converter makes the conversions of one decoder, and has what they share.
type converter struct {
	settings     format.Settings
	allowance    format.Allowance
	builder      jsonb.Builder
	packed, text []byte
}

var (
	errNoUnit = sqlerr.New(sqlerr.InvalidDatetimeFormat, "a number is given for a timestamp, but its unit is not known").
			WithHint("Set timestamp_unit to seconds, milliseconds, microseconds or nanoseconds.")
	errNoArray  = sqlerr.New(sqlerr.InvalidTextRepresentation, "expected JSON array")
	errNoObject = sqlerr.New(sqlerr.InvalidParameterValue, "expected JSON object")
)

func (c *converter) conversionTo(t types.Type) conversion {
	convert := c.presentTo(t)
	return func(v *train.Vector, value jsontext.Value) error {
		if value.Type() == jsontext.Null {
			v.AppendNull()
			return nil
		}
		if c.allowance < 0 {
			return format.ErrExpands
		}
		err := convert(v, value)
		if err == nil && !c.allowance.SpendLast(v) {
			v.Truncate(v.Len() - 1)
			return format.ErrExpands
		}
		return err
	}
}

// presentTo converts what is not null.
func (c *converter) presentTo(t types.Type) conversion {
	parse := c.settings.Parser(t)
	switch {
	case t.IsJSON():
		return func(v *train.Vector, value jsontext.Value) error { return parse(v, value) }
	case t.IsArray():
		return c.arrayTo(t)
	case t.Kind == types.Record:
		return c.recordTo(t)
	}
	return func(v *train.Vector, value jsontext.Value) error {
		text, err := c.textFor(t, value)
		if err != nil {
			return err
		}
		return parse(v, text)
	}
}

// textFor spells a value for the input function of a type.
func (c *converter) textFor(t types.Type, value jsontext.Value) (text []byte, err error) {
	isNumber := value.Type() == jsontext.Number
	switch {
	case value.Type() == jsontext.String:
		c.text = value.AppendText(c.text[:0])
		return c.text, nil
	case isNumber && t.IsTimestamp() && c.settings.TimestampUnit == "":
		return nil, errNoUnit
	case isNumber && (t.Layout() == types.Floats || t.Kind == types.Numeric), value.Type() == jsontext.Boolean:
		return value, nil
	}
	if c.packed, err = c.builder.Parse(c.packed[:0], value); err != nil {
		return nil, err
	}
	c.text = jsonb.Value(c.packed).AppendJSON(c.text[:0])
	c.allowance -= format.Allowance(max(len(c.text)-2*len(value), 0)) // even if it is not kept, it has cost time
	if isNumber && t.IsInteger() {
		if whole, fraction, _ := bytes.Cut(c.text, []byte(".")); len(bytes.TrimLeft(fraction, "0")) == 0 {
			return whole, nil
		}
	}
	return c.text, nil
}

// orText makes a conversion also take a string that has a value in PostgreSQL's text format.
func (c *converter) orText(t types.Type, convert conversion) conversion {
	parse := c.settings.Parser(t)
	return func(v *train.Vector, value jsontext.Value) error {
		if value.Type() != jsontext.String {
			return convert(v, value)
		}
		c.text = value.AppendText(c.text[:0])
		return parse(v, c.text)
	}
}

// arrayTo takes an array, or its text.
func (c *converter) arrayTo(t types.Type) conversion {
	convert, element := c.conversionTo(t.Element()), train.NewVector(t.Element())
	return c.orText(t, func(v *train.Vector, value jsontext.Value) error {
		if value.Type() != jsontext.Array {
			return errNoArray
		}
		packed := v.Bytes
		for _, member := range value.Members() {
			// An array among the elements of a jsonb[] is just a value, as it was when the row was encoded.
			if member.Type() == jsontext.Array && !t.Element().IsJSON() {
				return array.ErrDimensions
			}
			element.Reset()
			if err := convert(element, member); err != nil {
				return err
			}
			packed = array.Append(packed, element, 0)
		}
		v.Bytes = packed
		v.EndText()
		return nil
	})
}

// recordTo takes an object, or a record's text. A field that the object lacks is NULL.
func (c *converter) recordTo(t types.Type) conversion {
	fields := t.Fields()
	converts, values := make([]conversion, len(fields)), make([]*train.Vector, len(fields))
	for i, field := range fields {
		converts[i], values[i] = c.conversionTo(field.Type), train.NewVector(field.Type)
	}
	return c.orText(t, func(v *train.Vector, value jsontext.Value) error {
		if value.Type() != jsontext.Object {
			return errNoObject
		}
		packed := v.Bytes
		for i, field := range fields {
			values[i].Reset()
			if member := value.Field([]byte(field.Name)); member == nil {
				values[i].AppendNull()
			} else if err := converts[i](values[i], member); err != nil {
				return err
			}
			packed = array.Append(packed, values[i], 0)
		}
		if err := codec.CheckQuoting(t, packed[len(v.Bytes):]); err != nil {
			return err
		}
		v.Bytes = packed
		v.EndText()
		return nil
	})
}
