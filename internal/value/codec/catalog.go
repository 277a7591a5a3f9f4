package codec

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// The formats of the types that the system catalogs are made of.

const (
	oidSize     = 4
	maxNameSize = 63
)

// AppendReference appends a value of a kind such as regclass: the OID, big-endian so that values sort
// by it, and then the text to show.
func AppendReference(dst []byte, oid uint32, name string) []byte {
	return append(binary.BigEndian.AppendUint32(dst, oid), name...)
}

// ReferenceOID is the OID in what AppendReference made.
func ReferenceOID(value []byte) uint32 { return binary.BigEndian.Uint32(value) }

// ClipName cuts text to the length of a name, between characters.
func ClipName(text []byte) []byte {
	if len(text) <= maxNameSize {
		return text
	}
	end := maxNameSize
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// ParseOID reads an oid or an xid. As in PostgreSQL, a negative integer stands for the same 32 bits.
func ParseOID(kind types.Kind, text []byte) (int64, error) {
	n, err := ParseInt(types.Int8, text)
	switch {
	case sqlerr.Is(err, sqlerr.InvalidTextRepresentation):
		return 0, syntaxError(kind, text)
	case err != nil || n < math.MinInt32 || n > math.MaxUint32:
		return 0, integerRangeError(kind, text)
	}
	return int64(uint32(n)), nil
}

// catalogTextParser returns the text parser of a system catalog's kind, or nil for any other kind.
func catalogTextParser(kind types.Kind) Parser {
	switch {
	case kind == types.OID || kind == types.XID:
		return func(dst *train.Vector, text []byte) error {
			n, err := ParseOID(kind, text)
			return store(&dst.Ints, n, err)
		}
	case kind == types.TID:
		return parseTID
	case kind == types.Name:
		return func(dst *train.Vector, text []byte) error { dst.AppendText(ClipName(text)); return nil }
	case kind == types.Char:
		return parseChar
	case kind.IsVector():
		return vectorParser(kind.AsArray().Element())
	case kind.IsReference() || kind == types.ACLItem || kind == types.NodeTree:
		return func(*train.Vector, []byte) error {
			return sqlerr.New(sqlerr.FeatureNotSupported, "cannot accept a value of type %s", kind)
		}
	}
	return nil
}

// parseChar keeps the first byte, or the one that a backslash and three octal digits spell.
func parseChar(dst *train.Vector, text []byte) error {
	if len(text) == 4 && text[0] == '\\' {
		if n, err := strconv.ParseUint(string(text[1:]), 8, 9); err == nil {
			text = []byte{byte(n)}
		}
	}
	dst.AppendText(bytes.TrimRight(text[:min(len(text), 1)], "\x00"))
	return nil
}

func vectorParser(element types.Kind) Parser {
	parse, elements := ValidTextParser(element.Type(), nil), train.NewVector(element.Type())
	return func(dst *train.Vector, text []byte) error {
		elements.Reset()
		for word := range bytes.FieldsSeq(text) {
			if err := parse(elements, word); err != nil {
				return err
			}
		}
		appendArray(dst, elements)
		return nil
	}
}

// catalogTextFormatter returns the text formatter of a system catalog's kind. It is nil for any other kind, and for one
// whose bytes are its text.
func catalogTextFormatter(kind types.Kind) Formatter {
	switch {
	case kind == types.OID || kind == types.XID:
		return TextFormatter(types.Int8.Type(), nil)
	case kind == types.TID:
		return appendTID
	case kind == types.Char:
		return func(dst []byte, v *train.Vector, row int) []byte {
			if c := v.Text(row); len(c) == 1 && c[0] >= utf8.RuneSelf {
				return fmt.Appendf(dst, `\%03o`, c[0])
			}
			return appendString(dst, v, row)
		}
	case kind.IsReference():
		return func(dst []byte, v *train.Vector, row int) []byte { return append(dst, v.Text(row)[oidSize:]...) }
	case kind.IsVector():
		return func(dst []byte, v *train.Vector, row int) []byte {
			separator := ""
			for element := range array.Elements(v.Text(row)) {
				dst, separator = strconv.AppendInt(append(dst, separator...), element.Int(), 10), " "
			}
			return dst
		}
	}
	return nil
}

// catalogBinaryParser returns the binary parser of a system catalog's kind, or nil for any other kind.
func catalogBinaryParser(kind types.Kind) Parser {
	switch {
	case kind == types.OID || kind == types.XID:
		return func(dst *train.Vector, data []byte) error {
			if err := checkSize(data, oidSize); err != nil {
				return err
			}
			return store(&dst.Ints, int64(binary.BigEndian.Uint32(data)), nil)
		}
	case kind == types.TID:
		return parseBinaryTID
	case kind == types.Char:
		return func(dst *train.Vector, data []byte) error {
			if err := checkSize(data, 1); err != nil {
				return err
			}
			return parseChar(dst, data)
		}
	case kind.IsVector():
		return func(*train.Vector, []byte) error { return sqlerr.Unsupported("binary input of type %s", kind) }
	}
	if parse := catalogTextParser(kind); parse != nil {
		return checkingEncoding(parse)
	}
	return nil
}

// catalogBinaryFormatter returns the binary formatter of a system catalog's kind. It is nil for any other kind, and for
// one that is sent as it is held.
func catalogBinaryFormatter(kind types.Kind) Formatter {
	switch {
	case kind == types.OID || kind == types.XID:
		return BinaryFormatter(types.Int4.Type())
	case kind == types.TID:
		return appendBinaryTID
	case kind == types.Char:
		return func(dst []byte, v *train.Vector, row int) []byte {
			return append(appendString(dst, v, row), 0)[:len(dst)+1]
		}
	case kind.IsReference():
		return func(dst []byte, v *train.Vector, row int) []byte { return append(dst, v.Text(row)[:oidSize]...) }
	case kind.IsVector():
		return vectorBinaryFormatter(kind.AsArray().Element())
	}
	return nil
}

// vectorBinaryFormatter writes an array of one dimension, even if it is empty, whose lower bound is 0.
func vectorBinaryFormatter(element types.Kind) Formatter {
	format, elements, order := BinaryFormatter(element.Type()), train.NewVector(element.Type()), binary.BigEndian
	return func(dst []byte, v *train.Vector, row int) []byte {
		array.Unpack(elements, v.Text(row))
		for _, word := range [...]uint32{1, 0, element.OID(), uint32(elements.Len()), 0} {
			dst = order.AppendUint32(dst, word)
		}
		for i := range elements.Len() {
			dst = format(order.AppendUint32(dst, uint32(element.Size())), elements, i)
		}
		return dst
	}
}
