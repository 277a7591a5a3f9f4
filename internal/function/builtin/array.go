package builtin

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func arrayFunctions() []function {
	const anArray, anElement, integer = AnyArray, AnyElement, types.Int4
	list := []function{
		def(expr.ArrayName, anArray, kernel(joinArrays), anElement).variadic().nonStrict().compatible(),
		def(expr.SubscriptName, anElement, kernel(subscript), anArray, integer),
		def(expr.SliceName, anArray, ternaryText(slice), anArray, integer, integer),
		def("cardinality", integer, total(array.Len), anArray),
		def("array_length", integer, binary(upperBound), anArray, integer),
		def("array_upper", integer, binary(upperBound), anArray, integer),
		def("array_lower", integer, binary(lowerBound), anArray, integer),
		def("array_to_string", text, perSite(arrayToString), anArray, text),
		def("array_to_string", text, perSite(arrayToString), anArray, text, text).nonStrict(),
	}
	for name, args := range map[string][]types.Kind{
		"array_cat": {anArray, anArray}, "array_append": {anArray, anElement}, "array_prepend": {anElement, anArray},
	} {
		for _, name := range []string{name, "||"} {
			list = append(list, def(name, anArray, kernel(joinArrays), args...).nonStrict().compatible())
		}
	}
	return list
}

// joinArrays makes one array of elements and arrays. It is NULL only if they are all NULL arrays.
func joinArrays(c *Call) {
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		start, err := len(dst), errNull
		for _, arg := range c.args {
			switch {
			case !arg.Type.IsArray():
				dst = array.Append(dst, arg.Vector, row&arg.Mask())
			case !arg.NullAt(row):
				dst = append(dst, arg.TextAt(row)...)
			default:
				continue
			}
			if err = c.reserve(dst[:start], int64(len(dst)-start)); err != nil {
				break
			}
		}
		return dst, err
	})
}

func subscript(c *Call) {
	for row := range c.rows {
		var element array.Element
		if !c.skips(row) && c.args[1].IntAt(row) > 0 {
			if rest := array.Skip(c.args[0].TextAt(row), c.args[1].IntAt(row)-1); len(rest) > 0 {
				element, _ = array.Next(rest)
			}
		}
		if err := c.reserve(c.out.Bytes, int64(len(element))); err != nil {
			c.fail(row, err)
			element = nil
		}
		element.AppendTo(c.out)
	}
}

func slice(dst, packed []byte, first, last int64) ([]byte, error) {
	before := max(first-1, 0)
	packed = array.Skip(packed, before)
	return append(dst, packed[:len(packed)-len(array.Skip(packed, last-before))]...), nil
}

// lowerBound is NULL for an empty array, which has no dimension.
func lowerBound(packed []byte, dimension int64) (int64, error) {
	if len(packed) == 0 || dimension != 1 {
		return 0, errNull
	}
	return 1, nil
}

func upperBound(packed []byte, dimension int64) (int64, error) {
	_, err := lowerBound(packed, dimension)
	return array.Len(packed), err
}

// arrayToString leaves NULLs out, unless a third argument says how to show them.
func arrayToString(c *Call) kernel {
	elements := train.NewVector(c.args[0].Type.Element())
	format := c.env.Style.TextFormatter(elements.Type, c.env.Zone)
	return func(c *Call) {
		eachText(c, func(dst []byte, row int) ([]byte, error) {
			if c.args[0].NullAt(row) || c.args[1].NullAt(row) {
				return nil, errNull
			}
			array.Unpack(elements, c.args[0].TextAt(row))
			showsNulls := len(c.args) > 2 && !c.args[2].NullAt(row)
			var before []byte
			for i := range elements.Len() {
				if err := c.reserve(dst, int64(len(before))); err != nil {
					return nil, err
				}
				if !elements.IsNull(i) {
					dst, before = format(append(dst, before...), elements, i), c.args[1].TextAt(row)
				} else if showsNulls {
					dst, before = append(append(dst, before...), c.args[2].TextAt(row)...), c.args[1].TextAt(row)
				}
			}
			return dst, nil
		})
	}
}
