package builtin

import (
	"bytes"

	"aurora-sql/internal/base/identifier"
	"aurora-sql/internal/value/codec"
)

func concatFunctions() []function {
	return []function{
		def("||", text, binaryText(func(dst, a, b []byte) ([]byte, error) { return append(append(dst, a...), b...), nil }), text, text),
		def("||", text, perSite(join), text, AnyElement),
		def("||", text, perSite(join), AnyElement, text),
		def("concat", text, concat(0), AnyKind).variadic().nonStrict(),
		def("concat_ws", text, concat(1), text, AnyKind).variadic().nonStrict(),
		def("format", text, perSite(format), text).nonStrict(),
		def("format", text, perSite(format), text, AnyKind).variadic().nonStrict(),
		def("quote_ident", text, kernel(quoteIdentifier), text),
		def("quote_literal", text, perSite(quote), AnyKind),
		def("quote_nullable", text, perSite(quote), AnyKind).nonStrict(),
	}
}

// printable is an argument of any type, with a way to write it as text.
type printable struct {
	*Operand
	format codec.Formatter
}

func (s printable) appendRow(dst []byte, row int) []byte {
	return s.format(dst, s.Vector, row&s.Mask())
}

// asCast shows an argument as a cast to text would.
func asCast(c *Call, arg int) printable {
	return printable{c.args[arg], castFormatter(c.args[arg].Type, c.env)}
}

// asOutput shows the arguments from first on as a client would see them.
func asOutput(c *Call, first int) []printable {
	var list []printable
	for _, arg := range c.args[first:] {
		list = append(list, printable{arg, c.env.Style.TextFormatter(arg.Type, c.env.Zone)})
	}
	return list
}

func join(c *Call) kernel {
	a, b := asCast(c, 0), asCast(c, 1)
	return func(c *Call) {
		eachText(c, func(dst []byte, row int) ([]byte, error) { return b.appendRow(a.appendRow(dst, row), row), nil })
	}
}

// concat joins the arguments from first on, with any before that as the separator.
func concat(first int) perSite {
	return func(c *Call) kernel {
		parts := asOutput(c, first)
		return func(c *Call) {
			eachText(c, func(dst []byte, row int) ([]byte, error) {
				if first == 0 {
					return c.appendParts(dst, parts, nil, row)
				}
				if c.args[0].NullAt(row) {
					return nil, errNull
				}
				return c.appendParts(dst, parts, c.args[0].TextAt(row), row)
			})
		}
	}
}

func (c *Call) appendParts(dst []byte, parts []printable, separator []byte, row int) ([]byte, error) {
	var before []byte
	for _, part := range parts {
		if part.NullAt(row) {
			continue
		}
		if err := c.reserve(dst, int64(len(before))); err != nil {
			return nil, err
		}
		dst, before = part.appendRow(append(dst, before...), row), separator
	}
	return dst, nil
}

func quote(c *Call) kernel {
	arg := asCast(c, 0)
	var plain []byte
	return func(c *Call) {
		eachText(c, func(dst []byte, row int) ([]byte, error) {
			if arg.NullAt(row) {
				return append(dst, "NULL"...), nil
			}
			plain = arg.appendRow(plain[:0], row)
			return appendLiteral(dst, plain), nil
		})
	}
}

func appendLiteral(dst, s []byte) []byte {
	if bytes.IndexByte(s, '\\') >= 0 {
		dst = append(dst, 'E')
	}
	dst = append(dst, '\'')
	for _, b := range s {
		if b == '\'' || b == '\\' {
			dst = append(dst, b)
		}
		dst = append(dst, b)
	}
	return append(dst, '\'')
}

func quoteIdentifier(c *Call) {
	eachText(c, func(dst []byte, row int) ([]byte, error) { return c.appendIdentifier(dst, c.args[0].TextAt(row)), nil })
}

func (c *Call) appendIdentifier(dst, name []byte) []byte {
	if c.env.Session != nil && c.env.Session.QuotesAll() {
		return identifier.AppendQuoted(dst, name)
	}
	return identifier.Append(dst, name)
}
