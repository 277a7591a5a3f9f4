package builtin

import (
	"slices"
	"sort"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// The functions here compare the elements of arrays.
func arraySearchFunctions() []function {
	const anArray, anElement, integer = AnyArray, AnyElement, types.Int4
	return []function{
		def("@>", types.Bool, containment(0, 1, true), anArray, anArray),
		def("<@", types.Bool, containment(1, 0, true), anArray, anArray),
		def("&&", types.Bool, containment(1, 0, false), anArray, anArray),
		def("array_position", integer, perSite(arrayPosition), anArray, anElement).nonStrict().compatible(),
		def("array_position", integer, perSite(arrayPosition), anArray, anElement, integer).nonStrict().compatible(),
		def("array_positions", integer.Array(), perSite(arrayPositions), anArray, anElement).nonStrict().compatible(),
		def("array_remove", anArray, perSite(arrayReplace), anArray, anElement).nonStrict().compatible(),
		def("array_replace", anArray, perSite(arrayReplace), anArray, anElement, anElement).nonStrict().compatible(),
		def("width_bucket", integer, perSite(bucketAmong), anElement, anArray).compatible(),
	}
}

// unpacked is the elements of one row of an array argument.
type unpacked struct {
	*train.Vector
	arg    *Operand
	loaded bool
}

func newUnpacked(arg *Operand) *unpacked {
	return &unpacked{Vector: train.NewVector(arg.Type.Element()), arg: arg}
}

// load moves to a row, and reports whether that may have changed the elements.
func (u *unpacked) load(row int) bool {
	if u.loaded && u.arg.Known {
		return false
	}
	array.Unpack(u.Vector, u.arg.TextAt(row))
	u.loaded = true
	return true
}

// is reports whether an element is not distinct from a row of an argument.
func (u *unpacked) is(i int, value *Operand, row int) bool {
	if u.IsNull(i) || value.NullAt(row) {
		return u.IsNull(i) == value.NullAt(row)
	}
	return keys.CompareValues(u.Vector, i, value.Vector, row&value.Mask()) == 0
}

// containment tests whether all the elements of one argument, or any, are in another. No NULL is.
func containment(outer, inner int, all bool) perSite {
	return func(c *Call) kernel {
		have, sought := newUnpacked(c.args[outer]), newUnpacked(c.args[inner])
		var order []int
		sortOuter := func() {
			order = order[:0]
			for i := range have.Len() {
				if !have.IsNull(i) {
					order = append(order, i)
				}
			}
			slices.SortFunc(order, func(i, j int) int { return keys.CompareValues(have.Vector, i, have.Vector, j) })
		}
		compare := func(i, j int) int { return keys.CompareValues(have.Vector, i, sought.Vector, j) }
		return func(c *Call) {
			eachRow(c, func(row int) (int64, error) {
				if sought.load(row); have.load(row) {
					sortOuter()
				}
				for j := range sought.Len() {
					found := false
					if !sought.IsNull(j) {
						_, found = slices.BinarySearchFunc(order, j, compare)
					}
					if found != all {
						return truth(found), nil
					}
				}
				return truth(all), nil
			})
		}
	}
}

var errNullPosition = sqlerr.New(sqlerr.NullValueNotAllowed, "initial position must not be null")

func arrayPosition(c *Call) kernel {
	list := newUnpacked(c.args[0])
	return func(c *Call) {
		c.args[0].AddNullsTo(&c.out.Nulls, c.rows)
		eachRow(c, func(row int) (int64, error) {
			list.load(row)
			if len(c.args) > 2 && c.args[2].NullAt(row) && list.Len() > 0 && (!c.args[1].NullAt(row) || list.hasNull()) {
				return 0, errNullPosition
			}
			for i := int(max(c.intOr(2, row, 1), 1) - 1); i < list.Len(); i++ {
				if list.is(i, c.args[1], row) {
					return int64(i + 1), nil
				}
			}
			return 0, errNull
		})
	}
}

func (u *unpacked) hasNull() bool {
	return slices.ContainsFunc(u.Nulls, func(word uint64) bool { return word != 0 })
}

func arrayPositions(c *Call) kernel {
	list, found := newUnpacked(c.args[0]), train.NewVector(types.Int4.Type())
	return func(c *Call) {
		c.args[0].AddNullsTo(&c.out.Nulls, c.rows)
		eachText(c, func(dst []byte, row int) ([]byte, error) {
			list.load(row)
			found.Reset()
			for i := range list.Len() {
				if list.is(i, c.args[1], row) {
					found.Ints = append(found.Ints, int64(i+1))
				}
			}
			return array.Pack(dst, found), nil
		})
	}
}

// arrayReplace removes the elements that it finds, unless a third argument is to take their place.
func arrayReplace(c *Call) kernel {
	list := newUnpacked(c.args[0])
	return func(c *Call) {
		c.args[0].AddNullsTo(&c.out.Nulls, c.rows)
		eachText(c, func(dst []byte, row int) (_ []byte, err error) {
			list.load(row)
			for i, start := 0, len(dst); i < list.Len() && err == nil; i++ {
				if !list.is(i, c.args[1], row) {
					dst = array.Append(dst, list.Vector, i)
				} else if len(c.args) > 2 {
					dst = array.Append(dst, c.args[2].Vector, row&c.args[2].Mask())
					err = c.reserve(dst[:start], int64(len(dst)-start))
				}
			}
			return dst, err
		})
	}
}

var errNullThreshold = sqlerr.New(sqlerr.NullValueNotAllowed, "thresholds array must not contain NULLs")

// bucketAmong is width_bucket with an array of the buckets' lower bounds.
func bucketAmong(c *Call) kernel {
	value, bounds := c.args[0], newUnpacked(c.args[1])
	return func(c *Call) {
		eachRow(c, func(row int) (int64, error) {
			if bounds.load(row); bounds.hasNull() {
				return 0, errNullThreshold
			}
			isAbove := func(i int) bool { return keys.CompareValues(bounds.Vector, i, value.Vector, row&value.Mask()) > 0 }
			return int64(sort.Search(bounds.Len(), isAbove)), nil
		})
	}
}
