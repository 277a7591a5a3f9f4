package builtin

import (
	"strconv"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/types"
)

func arrayShapeFunctions() []function {
	const anArray, integer = AnyArray, types.Int4
	return append(withOptional(2, def("array_fill", anArray, kernel(fillArray), AnyElement, integer.Array(), integer.Array()).nonStrict()),
		def("array_ndims", integer, unary(func(packed []byte) (int64, error) { return lowerBound(packed, 1) }), anArray),
		def("array_dims", text, unaryText(dimensions), anArray),
		def("trim_array", anArray, binaryText(trimArray), anArray, integer),
	)
}

func dimensions(dst, packed []byte) ([]byte, error) {
	length, err := upperBound(packed, 1)
	return append(strconv.AppendInt(append(dst, "[1:"...), length, 10), ']'), err
}

func trimArray(dst, packed []byte, n int64) ([]byte, error) {
	length := array.Len(packed)
	if n < 0 || n > length {
		return nil, sqlerr.New(sqlerr.ArraySubscriptError, "number of elements to trim must be between 0 and %d", length)
	}
	return slice(dst, packed, 1, length-n)
}

var (
	errNullShape     = sqlerr.New(sqlerr.NullValueNotAllowed, "dimension array or low bound array cannot be null")
	errNullDimension = sqlerr.New(sqlerr.NullValueNotAllowed, "dimension values cannot be null")
	errSubscripts    = sqlerr.New(sqlerr.ArraySubscriptError, "wrong number of array subscripts")
	errArraySize     = sqlerr.New(sqlerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (134217727)")
)

func fillArray(c *Call) {
	var element []byte
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		length, err := lengthAsked(c.args[1:], row)
		if err != nil {
			return nil, err
		}
		element = array.Append(element[:0], c.args[0].Vector, row&c.args[0].Mask())
		return c.repeat(dst, element, length)
	})
}

// lengthAsked reads an array of lengths and perhaps one of lower bounds, each with an element for each dimension.
func lengthAsked(shape []*Operand, row int) (int64, error) {
	for _, list := range shape {
		if list.NullAt(row) {
			return 0, errNullShape
		}
	}
	first := [2]int64{0, 1}
	count := array.Len(shape[0].TextAt(row))
	for i, list := range shape {
		for element := range array.Elements(list.TextAt(row)) {
			if element == nil {
				return 0, errNullDimension
			}
			first[i] = element.Int()
		}
		if array.Len(list.TextAt(row)) != count {
			return 0, errSubscripts
		}
	}
	switch {
	case count > 1:
		return 0, array.ErrDimensions
	case first[0] < 0:
		return 0, errArraySize
	case first[0] > 0 && first[1] != 1:
		return 0, array.ErrLowerBound
	}
	return first[0], nil
}
