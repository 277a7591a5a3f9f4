package builtin

import (
	"bytes"
	"slices"
	"strings"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func splitFunctions() []function {
	texts, byDelimiter := types.Text.Array(), func(*Call) splitter { return splitAtDelimiter }
	return slices.Concat(
		withOptional(2, def("string_to_array", texts, piecesToArray(byDelimiter), text, text, text).nonStrict()),
		withOptional(2, defSet("string_to_table", text, piecesToTable(byDelimiter), text, text, text).nonStrict()),
		withOptional(1, def("parse_ident", texts, piecesToArray(func(*Call) splitter { return splitIdentifiers }), text, types.Bool)),
	)
}

// A splitter appends the pieces of its first argument, which is not NULL.
type splitter func(args []*Operand, row int, pieces *train.Vector) error

func piecesToArray(newSplitter func(*Call) splitter) perSite {
	return func(c *Call) kernel {
		split, pieces := newSplitter(c), train.NewVector(text.Type())
		return func(c *Call) {
			eachText(c, func(dst []byte, row int) ([]byte, error) {
				if c.args[0].NullAt(row) {
					return nil, errNull
				}
				pieces.Reset()
				err := split(c.args, row, pieces)
				return array.Pack(dst, pieces), err
			})
		}
	}
}

func piecesToTable(newSplitter func(*Call) splitter) setSite {
	return func(s *SetCall) generator {
		split := newSplitter(s.meter())
		return materialized(func(s *SetCall, row int, out []*train.Vector) error {
			if s.args[0].NullAt(row) {
				return nil
			}
			return split(s.args, row, out[0])
		})(s)
	}
}

// splitAtDelimiter gives each character if the delimiter is NULL. A third argument is what stands for NULL.
func splitAtDelimiter(args []*Operand, row int, pieces *train.Vector) error {
	rest := args[0].TextAt(row)
	for more := len(rest) > 0; more; {
		var piece []byte
		switch delimiter := args[1].TextAt(row); {
		case args[1].NullAt(row):
			size := advance(rest, 1)
			piece, rest, more = rest[:size], rest[size:], size < len(rest)
		case len(delimiter) == 0:
			piece, more = rest, false
		default:
			piece, rest, more = bytes.Cut(rest, delimiter)
		}
		if len(args) > 2 && !args[2].NullAt(row) && bytes.Equal(piece, args[2].TextAt(row)) {
			pieces.AppendNull()
		} else {
			pieces.AppendText(piece)
		}
	}
	return nil
}

// splitIdentifiers reads a qualified name. Unless it is strict, anything may follow that.
func splitIdentifiers(args []*Operand, row int, pieces *train.Vector) error {
	const spaces = " \t\n\r\f"
	source, strict := args[0].TextAt(row), len(args) == 1 || args[1].IntAt(row) != 0
	for rest := source; ; rest = rest[1:] {
		before := len(pieces.Bytes)
		pieces.Bytes, rest = cutIdentifier(pieces.Bytes, bytes.TrimLeft(rest, spaces))
		rest = bytes.TrimLeft(rest, spaces)
		goesOn := len(rest) > 0 && rest[0] == '.'
		if len(pieces.Bytes) == before || strict && len(rest) > 0 && !goesOn {
			return sqlerr.New(sqlerr.InvalidParameterValue, `string is not a valid identifier: "%s"`, string(source))
		}
		if pieces.EndText(); !goesOn {
			return nil
		}
	}
}

// cutIdentifier appends the identifier with which s begins, or nothing if there is none.
func cutIdentifier(dst, s []byte) (_, rest []byte) {
	start := len(dst)
	for quote := []byte(`"`); bytes.HasPrefix(s, quote); dst = append(dst, '"') {
		part, after, closed := bytes.Cut(s[1:], quote)
		if !closed {
			return dst[:start], nil
		}
		if dst, s = append(dst, part...), after; !bytes.HasPrefix(s, quote) {
			return dst, s
		}
	}
	for ; len(s) > 0; s = s[1:] {
		switch b := s[0]; {
		case 'A' <= b && b <= 'Z':
			dst = append(dst, b+'a'-'A')
		case 'a' <= b && b <= 'z', b == '_', b >= 0x80, len(dst) > start && strings.IndexByte("0123456789$", b) >= 0:
			dst = append(dst, b)
		default:
			return dst, s
		}
	}
	return dst, s
}
