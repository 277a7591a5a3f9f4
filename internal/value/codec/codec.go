// Package codec converts single values to and from PostgreSQL's text and binary formats.
//
// A Parser or Formatter is chosen once for a column, and then works straight on its vector without
// allocating. Parsers apply the type's modifier as an assignment does. Parse, ParseBinary and Format
// do the same for a lone value, such as a literal or a parameter. Some keep scratch space, so
// none may be shared between goroutines.
package codec

import (
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Parser appends to dst the value that data spells. If it fails, it leaves dst as it was.
type Parser func(dst *train.Vector, data []byte) error

// Formatter appends to dst a row of v that is not NULL. It may overwrite the spare capacity of dst.
type Formatter func(dst []byte, v *train.Vector, row int) []byte

// Parse reads a value in the text format.
func Parse(t types.Type, text string, zone *datetime.Zone) (train.Value, error) {
	return TextParser(t, zone).value(t, []byte(text))
}

// ParseBinary reads a value in the binary format.
func ParseBinary(t types.Type, data []byte) (train.Value, error) {
	return BinaryParser(t).value(t, data)
}

func (parse Parser) value(t types.Type, data []byte) (train.Value, error) {
	v := train.NewVector(t)
	if err := parse(v, data); err != nil {
		return train.Value{}, err
	}
	return v.Value(0), nil
}

// Format gives a value in the text format. NULL, which has no such form, gives "null" as in messages.
func Format(value train.Value, zone *datetime.Zone) string {
	if value.Null {
		return "null"
	}
	v := train.NewVector(value.Type)
	v.AppendValue(value)
	return string(TextFormatter(value.Type, zone)(nil, v, 0))
}

// store appends the outcome of a conversion to a column's values, unless it failed.
func store[T any](values *[]T, value T, err error) error {
	if err == nil {
		*values = append(*values, value)
	}
	return err
}
