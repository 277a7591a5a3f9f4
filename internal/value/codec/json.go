package codec

import (
	"bytes"
	"strconv"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/jsonb"
	"aurora-sql/internal/value/jsonpath"
	"aurora-sql/internal/value/jsontext"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// jsonbVersion comes before the text in the binary formats of jsonb and jsonpath.
const jsonbVersion = 1

func jsonParser() Parser {
	var parser jsontext.Parser
	return func(dst *train.Vector, text []byte) error {
		err := parser.Check(text)
		if err == nil {
			dst.AppendText(text)
		}
		return err
	}
}

func jsonbParser() Parser {
	var builder jsonb.Builder
	return stringsParser(builder.Parse)
}

func versionedParser(t types.Type) Parser {
	parse := TextParser(t, nil)
	return func(dst *train.Vector, data []byte) error {
		switch {
		case len(data) == 0:
			return errTooShort
		case data[0] != jsonbVersion:
			return sqlerr.New(sqlerr.InvalidBinaryRepresentation, "unsupported %s version number %d", t, data[0])
		}
		return parse(dst, data[1:])
	}
}

func appendJSONB(dst []byte, v *train.Vector, row int) []byte {
	return jsonb.Value(v.Text(row)).AppendJSON(dst)
}

func parseJSONPath(dst, text []byte) ([]byte, error) {
	_, err := jsonpath.Parse(string(text))
	return append(dst, text...), err
}

func appendJSONPath(dst []byte, v *train.Vector, row int) []byte {
	path, _ := jsonpath.Parse(string(v.Text(row))) // it was checked when it was read
	return path.AppendText(dst)
}

// JSONFormatter writes what to_json gives. Unlike other formatters, it takes NULL.
func (s Style) JSONFormatter(t types.Type, zone *datetime.Zone) Formatter {
	format := s.jsonFormatter(t, zone)
	return func(dst []byte, v *train.Vector, row int) []byte {
		if v.IsNull(row) {
			return append(dst, "null"...)
		}
		return format(dst, v, row)
	}
}

func (s Style) jsonFormatter(t types.Type, zone *datetime.Zone) Formatter {
	switch {
	case t.IsArray():
		return s.JSONArrayFormatter(t, zone, ",")
	case t.IsVector():
		return s.JSONArrayFormatter(t.AsArray().Type(), zone, ",")
	case t.Kind == types.Record:
		return s.JSONRecordFormatter(t, zone, ",")
	}
	format := s.TextFormatter(t, zone)
	var text []byte
	switch kind := t.Kind; {
	case kind.IsJSON() || kind.IsInteger():
		return format
	case kind == types.Bool:
		return func(dst []byte, v *train.Vector, row int) []byte { return strconv.AppendBool(dst, v.Ints[row] != 0) }
	case kind == types.Numeric || kind.Layout() == types.Floats:
		return func(dst []byte, v *train.Vector, row int) []byte {
			if text = format(text[:0], v, row); text[len(text)-1] > '9' { // NaN or an infinity
				return jsontext.AppendQuoted(dst, text)
			}
			return append(dst, text...)
		}
	case kind.IsTimestamp():
		return func(dst []byte, v *train.Vector, row int) []byte {
			text = format(text[:0], v, row)
			return appendISOTimestamp(dst, text)
		}
	}
	return func(dst []byte, v *train.Vector, row int) []byte {
		text = format(text[:0], v, row)
		return jsontext.AppendQuoted(dst, text)
	}
}

// appendISOTimestamp respells the text format as 2026-03-01T10:00:00+01:00, in quotes.
func appendISOTimestamp(dst, text []byte) []byte {
	date, rest, finite := bytes.Cut(text, []byte(" "))
	if dst = append(append(dst, '"'), date...); finite {
		clock, _, _ := bytes.Cut(rest, []byte(" "))
		if dst = append(append(dst, 'T'), clock...); clock[len(clock)-3] == '+' || clock[len(clock)-3] == '-' {
			dst = append(dst, ":00"...)
		}
		dst = append(dst, rest[len(clock):]...)
	}
	return append(dst, '"')
}

// JSONArrayFormatter writes an array as JSON, with a separator between its elements.
func (s Style) JSONArrayFormatter(t types.Type, zone *datetime.Zone, separator string) Formatter {
	format, elements := s.JSONFormatter(t.Element(), zone), train.NewVector(t.Element())
	return func(dst []byte, v *train.Vector, row int) []byte {
		array.Unpack(elements, v.Text(row))
		dst = append(dst, '[')
		for i := range elements.Len() {
			if i > 0 {
				dst = append(dst, separator...)
			}
			dst = format(dst, elements, i)
		}
		return append(dst, ']')
	}
}

// ErrJSONKey is the error for a key whose type JSONKeyFormatter does not take.
var ErrJSONKey = sqlerr.New(sqlerr.InvalidParameterValue, "key value must be scalar, not array, composite, or json")

// JSONKeyFormatter writes a value as the key of an object. It is nil for arrays, records and JSON.
func (s Style) JSONKeyFormatter(t types.Type, zone *datetime.Zone) Formatter {
	if t.HasMembers() || t.IsJSON() {
		return nil
	}
	format := s.jsonFormatter(t, zone)
	return func(dst []byte, v *train.Vector, row int) []byte {
		start := len(dst)
		if dst = format(append(dst, '"'), v, row); dst[start+1] == '"' {
			return append(dst[:start], dst[start+1:]...)
		}
		return append(dst, '"')
	}
}
