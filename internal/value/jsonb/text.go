package jsonb

import (
	"strconv"

	"aurora-sql/internal/value/jsontext"
)

// AppendJSON writes the text format.
func (v Value) AppendJSON(dst []byte) []byte {
	switch v.Type() {
	case jsontext.Null:
		return append(dst, "null"...)
	case jsontext.String:
		return jsontext.AppendQuoted(dst, v.Scalar())
	case jsontext.Number:
		return append(dst, v.Scalar()...)
	case jsontext.Boolean:
		return strconv.AppendBool(dst, v.Bool())
	}
	dst = append(dst, v.brackets()[0])
	for i := range v.Len() {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		key, value := v.Member(i)
		dst = value.AppendJSON(v.appendLabel(dst, key))
	}
	return append(dst, v.brackets()[1])
}

// AppendText is AppendJSON, but that a string is written as it is.
func (v Value) AppendText(dst []byte) []byte {
	if v.Type() == jsontext.String {
		return append(dst, v.Scalar()...)
	}
	return v.AppendJSON(dst)
}

// AppendPretty writes a line for each member.
func (v Value) AppendPretty(dst []byte) []byte { return v.appendIndented(dst, 0) }

const indent = "    "

// Indentation counts the spaces with which AppendPretty begins its lines. They can far outnumber the value's own bytes.
func (v Value) Indentation() int64 { return int64(len(indent)) * v.indents(0) }

func (v Value) indents(depth int64) int64 {
	if v.Type().IsScalar() {
		return 0
	}
	count := depth
	for i := range v.Len() {
		_, value := v.Member(i)
		count += depth + 1 + value.indents(depth+1)
	}
	return count
}

func (v Value) appendIndented(dst []byte, depth int) []byte {
	if v.Type().IsScalar() {
		return v.AppendJSON(dst)
	}
	dst = append(dst, v.brackets()[0])
	for i := range v.Len() {
		if i > 0 {
			dst = append(dst, ',')
		}
		key, value := v.Member(i)
		dst = value.appendIndented(v.appendLabel(appendLine(dst, depth+1), key), depth+1)
	}
	return append(appendLine(dst, depth), v.brackets()[1])
}

func appendLine(dst []byte, depth int) []byte {
	dst = append(dst, '\n')
	for range depth {
		dst = append(dst, indent...)
	}
	return dst
}

func (v Value) brackets() string {
	if v.Type() == jsontext.Object {
		return "{}"
	}
	return "[]"
}

func (v Value) appendLabel(dst, key []byte) []byte {
	if v.Type() != jsontext.Object {
		return dst
	}
	return append(jsontext.AppendQuoted(dst, key), ": "...)
}
