package codec

import (
	"bytes"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// The text format of a record is like (1,,"a b"), where the second field is NULL.

func recordTextParser(t types.Type, zone *datetime.Zone) Parser {
	if !t.IsNamed() && len(t.Fields()) == 0 {
		return refuseAnonymous
	}
	fields, parsers := newFieldRow(t), forFields(t, func(field types.Type) Parser { return ValidTextParser(field, zone) })
	var unquoted []byte
	return func(dst *train.Vector, text []byte) error {
		malformed := func(detail string) error {
			return sqlerr.New(sqlerr.InvalidTextRepresentation, `malformed record literal: "%s"`, text).WithDetail("%s", detail)
		}
		rest, ok := bytes.CutPrefix(skipSpaces(text), []byte("("))
		if !ok {
			return malformed("Missing left parenthesis.")
		}
		size := 0
		for i, field := range fields {
			if i > 0 {
				if rest, ok = bytes.CutPrefix(rest, []byte(",")); !ok {
					return malformed("Too few columns.")
				}
			}
			before := len(rest)
			unquoted, rest = cutField(unquoted[:0], rest)
			if field.Reset(); len(rest) == 0 {
				return malformed("Unexpected end of input.")
			} else if len(rest) == before {
				field.AppendNull()
			} else if err := parsers[i](field, unquoted); err != nil {
				return err
			}
			if size += len(field.Bytes); size > len(text)*maxNumericRatio+maxArrayExpansion {
				return errRecordExpands
			}
		}
		switch rest, ok = bytes.CutPrefix(rest, []byte(")")); {
		case !ok:
			return malformed("Too many columns.")
		case len(skipSpaces(rest)) > 0:
			return malformed("Junk after right parenthesis.")
		}
		return fields.appendTo(dst)
	}
}

var errRecordExpands = sqlerr.New(sqlerr.ProgramLimitExceeded, "record is too large").
	WithDetail("Exponents and padding may add %d MB to one record.", maxArrayExpansion>>20)

// cutField appends the first field of some text without its quotes, and gives what follows it.
func cutField(dst, text []byte) (field, rest []byte) {
	for quoted := false; len(text) > 0 && (quoted || text[0] != ',' && text[0] != ')'); text = text[1:] {
		switch {
		case len(text) > 1 && (text[0] == '\\' || quoted && text[0] == '"' && text[1] == '"'):
			text = text[1:]
			dst = append(dst, text[0])
		case text[0] == '"':
			quoted = !quoted
		default:
			dst = append(dst, text[0])
		}
	}
	return dst, text
}

func recordTextFormatter(t types.Type, formatter func(types.Type) Formatter) Formatter {
	fields, formats := newFieldRow(t), forFields(t, formatter)
	var text []byte
	return func(dst []byte, v *train.Vector, row int) []byte {
		fields.unpack(v.Text(row))
		dst = append(dst, '(')
		for i, field := range fields {
			if i > 0 {
				dst = append(dst, ',')
			}
			if !field.IsNull(0) {
				text = formats[i](text[:0], field, 0)
				dst = appendQuotedField(dst, text)
			}
		}
		return append(dst, ')')
	}
}

// appendQuotedField uses quotes only where PostgreSQL does.
func appendQuotedField(dst, text []byte) []byte {
	if len(text) > 0 && !bytes.ContainsAny(text, `(),"\`+arraySpaces) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, c := range text {
		if c == '"' || c == '\\' {
			dst = append(dst, c)
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}
