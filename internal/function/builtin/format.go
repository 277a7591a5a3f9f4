package builtin

import (
	"bytes"
	"math"
	"unicode/utf8"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/types"
)

const percentHint = `For a single "%" use "%%".`

var (
	errUnterminatedSpecifier = sqlerr.New(sqlerr.InvalidParameterValue, "unterminated format() type specifier").WithHint("%s", percentHint)
	errTooFewArguments       = sqlerr.New(sqlerr.InvalidParameterValue, "too few arguments for format()")
	errArgumentZero          = sqlerr.New(sqlerr.InvalidParameterValue, "format specifies argument 0, but arguments are numbered from 1")
	errWidthPosition         = sqlerr.New(sqlerr.InvalidParameterValue, `width argument position must be ended by "$"`)
	errFormatNumber          = sqlerr.New(sqlerr.NumericValueOutOfRange, "number is out of range")
	errNullIdentifier        = sqlerr.New(sqlerr.NullValueNotAllowed, "null values cannot be formatted as an SQL identifier")
)

// formatter is the function format. A specifier is %[position$][-][width | * | *position$]type.
type formatter struct {
	call *Call
	args []printable

	row           int
	rest          []byte // what is left of the template
	next          int64  // the position of the argument that a specifier takes if it names none
	err           error
	plain, quoted []byte
}

func format(c *Call) kernel {
	f := &formatter{call: c, args: asOutput(c, 1)}
	return func(c *Call) {
		eachText(c, func(dst []byte, row int) ([]byte, error) {
			if c.args[0].NullAt(row) {
				return nil, errNull
			}
			f.row, f.rest, f.next, f.err = row, c.args[0].TextAt(row), 1, nil
			for f.err == nil {
				literal, rest, found := bytes.Cut(f.rest, []byte("%"))
				if dst, f.rest = append(dst, literal...), rest; !found {
					break
				}
				dst = f.appendSpecifier(dst)
			}
			return dst, f.err
		})
	}
}

func (f *formatter) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *formatter) accept(b byte) bool {
	found := len(f.rest) > 0 && f.rest[0] == b
	if found {
		f.rest = f.rest[1:]
	}
	return found
}

func (f *formatter) number() (n int64, found bool) {
	for ; len(f.rest) > 0 && isDigit(rune(f.rest[0])); f.rest = f.rest[1:] {
		if n, found = 10*n+int64(f.rest[0]-'0'), true; n > math.MaxInt32 {
			f.fail(errFormatNumber)
		}
	}
	return n, found
}

// position reads "n$" if that comes next, and gives 0 if not.
func (f *formatter) position() int64 {
	before := f.rest
	n, found := f.number()
	if !found || !f.accept('$') {
		f.rest = before
		return 0
	}
	if n == 0 {
		f.fail(errArgumentZero)
	}
	return n
}

// take puts an argument's text in f.plain.
func (f *formatter) take(position int64) (null bool) {
	if position == 0 {
		position = f.next
	}
	if position > int64(len(f.args)) {
		f.fail(errTooFewArguments)
	}
	f.plain, f.next = f.plain[:0], position+1
	if f.err != nil || f.args[position-1].NullAt(f.row) {
		return true
	}
	f.plain = f.args[position-1].appendRow(f.plain, f.row)
	return false
}

// width is negative for a field that is aligned to the left.
func (f *formatter) width() int64 {
	left := false
	for f.accept('-') {
		left = true
	}
	width, given := f.number()
	if !given && f.accept('*') {
		position := f.position()
		if _, stray := f.number(); stray {
			f.fail(errWidthPosition)
		}
		if null := f.take(position); !null {
			var err error
			width, err = codec.ParseInt(types.Int4, f.plain)
			f.fail(err)
		}
	}
	if left {
		return min(width, -width)
	}
	return width
}

func (f *formatter) appendSpecifier(dst []byte) []byte {
	if f.accept('%') {
		return append(dst, '%')
	}
	position, width := f.position(), f.width()
	verb, size := utf8.DecodeRune(f.rest)
	f.rest = f.rest[size:]
	if size == 0 {
		f.fail(errUnterminatedSpecifier)
	} else if verb != 's' && verb != 'I' && verb != 'L' {
		f.fail(sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized format() type specifier "%c"`, verb).WithHint("%s", percentHint))
	}
	switch null := f.take(position); {
	case verb == 'I' && null:
		f.fail(errNullIdentifier)
	case verb == 'I':
		f.quoted = f.call.appendIdentifier(f.quoted[:0], f.plain)
	case verb == 'L' && null:
		f.quoted = append(f.quoted[:0], "NULL"...)
	case verb == 'L':
		f.quoted = appendLiteral(f.quoted[:0], f.plain)
	default:
		f.quoted, f.plain = f.plain, f.quoted
	}
	if f.fail(f.call.reserve(dst, int64(len(f.quoted)))); f.err != nil {
		return dst
	}
	dst, f.err = f.call.pad(dst, f.quoted, max(width, -width), space, width > 0)
	return dst
}
