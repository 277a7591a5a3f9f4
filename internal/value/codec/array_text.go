package codec

import (
	"bytes"
	"strconv"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

const arraySpaces = " \t\n\r\v\f"

// A few bytes of an element, such as 1e100000 or a char(1000000), can stand for very many.
const (
	maxArrayExpansion = 8 << 20
	maxNumericRatio   = 8 // more than any number takes for each digit that is written out
)

var errArrayExpands = sqlerr.New(sqlerr.ProgramLimitExceeded, "array is too large").
	WithDetail("Exponents and padding may add %d MB to one array.", maxArrayExpansion>>20)

func skipSpaces(text []byte) []byte { return bytes.TrimLeft(text, arraySpaces) }

func isNullWord(text []byte) bool { return bytes.EqualFold(text, []byte("NULL")) }

// arrayScanner reads the text format of an array, such as {1,NULL,"a b"}.
type arrayScanner struct {
	whole, rest []byte
	fields      *train.Vector // the elements as text, unquoted
}

func arrayTextParser(t types.Type, zone *datetime.Zone) Parser {
	parse, elements := ValidTextParser(t.Element(), zone), train.NewVector(t.Element())
	s := arrayScanner{fields: train.NewVector(types.Text.Type())}
	return func(dst *train.Vector, text []byte) error {
		if err := s.scan(text); err != nil {
			return err
		}
		elements.Reset()
		digits := 0
		for i := range s.fields.Len() {
			if s.fields.IsNull(i) {
				elements.AppendNull()
			} else if err := parse(elements, s.fields.Text(i)); err != nil {
				return err
			}
			if len(elements.Decimals) > 0 {
				digits += elements.Decimals[i].Footprint()
			}
			if digits+len(elements.Bytes) > len(text)*maxNumericRatio+maxArrayExpansion {
				return errArrayExpands
			}
		}
		appendArray(dst, elements)
		return nil
	}
}

func appendArray(dst, elements *train.Vector) {
	dst.Bytes = array.Pack(dst.Bytes, elements)
	dst.EndText()
}

func (s *arrayScanner) malformed(detail string) error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, `malformed array literal: "%s"`, s.whole).WithDetail("%s", detail)
}

func (s *arrayScanner) unexpected() error {
	switch {
	case len(s.rest) == 0:
		return s.malformed("Unexpected end of input.")
	case bytes.ContainsAny(s.rest[:1], `{},\`):
		return s.malformed(`Unexpected "` + string(s.rest[:1]) + `" character.`)
	}
	return s.malformed("Unexpected array element.")
}

// take passes over spaces, and then over a character if it is next.
func (s *arrayScanner) take(c byte) (found bool) {
	s.rest, found = bytes.CutPrefix(skipSpaces(s.rest), []byte{c})
	return found
}

func (s *arrayScanner) scan(text []byte) error {
	s.whole, s.rest = text, text
	s.fields.Reset()
	declared, err := s.bounds()
	switch {
	case err != nil:
		return err
	case !s.take('{'):
		return s.malformed(`Array value must start with "{" or dimension information.`)
	case s.take('{'):
		return array.ErrDimensions
	}
	for !s.take('}') {
		if s.fields.Len() > 0 && !s.take(',') {
			return s.unexpected()
		}
		if err := s.field(); err != nil {
			return err
		}
	}
	switch {
	case len(skipSpaces(s.rest)) > 0:
		return s.malformed("Junk after closing right brace.")
	case declared > 0 && declared != s.fields.Len():
		return s.malformed("Specified array dimensions do not match array contents.")
	}
	return nil
}

// bounds reads a prefix such as [1:3]= and gives the length that it declares, or 0 if there is none.
func (s *arrayScanner) bounds() (int, error) {
	if !s.take('[') {
		return 0, nil
	}
	inside, rest, _ := bytes.Cut(s.rest, []byte("]"))
	lower, upper, hasLower := bytes.Cut(inside, []byte(":"))
	if !hasLower {
		lower, upper = []byte("1"), inside
	}
	first, firstErr := strconv.Atoi(string(lower))
	last, lastErr := strconv.Atoi(string(upper))
	switch s.rest = rest; {
	case s.take('['):
		return 0, array.ErrDimensions
	case firstErr != nil || lastErr != nil || !s.take('='):
		return 0, s.malformed(`Array dimensions must be written as "[lower:upper]=".`)
	case last < first:
		return 0, sqlerr.New(sqlerr.ArraySubscriptError, "upper bound cannot be less than lower bound")
	case first != 1:
		return 0, array.ErrLowerBound
	}
	return last, nil
}

// field reads one element. Without quotes, it loses the spaces around it unless they are escaped.
func (s *arrayScanner) field() error {
	quoted, out := s.take('"'), s.fields
	start := len(out.Bytes)
	end, escaped := start, false
	for ; len(s.rest) > 0; s.rest = s.rest[1:] {
		c := s.rest[0]
		if c == '"' || !quoted && (c == ',' || c == '{' || c == '}') {
			break
		}
		counts := quoted || !bytes.ContainsAny(s.rest[:1], arraySpaces)
		if c == '\\' && len(s.rest) > 1 {
			s.rest, escaped = s.rest[1:], true
		}
		if out.Bytes = append(out.Bytes, s.rest[0]); counts {
			end = len(out.Bytes)
		}
	}
	switch out.Bytes = out.Bytes[:end]; {
	case quoted && !s.take('"'), !quoted && end == start:
		return s.unexpected()
	case !quoted && !escaped && isNullWord(out.Bytes[start:]):
		out.Bytes = out.Bytes[:start]
		out.AppendNull()
	default:
		out.EndText()
	}
	return nil
}

func arrayTextFormatter(t types.Type, format Formatter) Formatter {
	elements := train.NewVector(t.Element())
	var text []byte
	return func(dst []byte, v *train.Vector, row int) []byte {
		array.Unpack(elements, v.Text(row))
		dst = append(dst, '{')
		for i := range elements.Len() {
			if i > 0 {
				dst = append(dst, ',')
			}
			if elements.IsNull(i) {
				dst = append(dst, "NULL"...)
			} else {
				text = format(text[:0], elements, i)
				dst = appendQuotedElement(dst, text)
			}
		}
		return append(dst, '}')
	}
}

// appendQuotedElement uses quotes only where the element would not be read back without.
func appendQuotedElement(dst, text []byte) []byte {
	if len(text) > 0 && !isNullWord(text) && !bytes.ContainsAny(text, `{},"\`+arraySpaces) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, c := range text {
		if c == '"' || c == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}
