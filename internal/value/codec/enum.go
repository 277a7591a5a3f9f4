package codec

import (
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Both formats of an enum are the text of its label.

func enumParser(t types.Type) Parser {
	return stringsParser(func(dst, text []byte) ([]byte, error) {
		value, ok := t.LabelValue(text)
		if !ok {
			return nil, sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input value for enum %s: "%s"`, t, text)
		}
		return append(dst, value...), nil
	})
}

func enumFormatter(t types.Type) Formatter {
	return func(dst []byte, v *train.Vector, row int) []byte { return t.AppendLabel(dst, v.Text(row)) }
}
