package builtin

import (
	"bytes"
	"cmp"
	"slices"

	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
)

// outcomes is the set of results of a comparison for which an operator is true.
type outcomes uint8

const (
	less outcomes = 1 << iota
	equal
	greater
)

// test takes -1, 0 or 1 and gives a boolean.
func (o outcomes) test(order int) int64 { return int64(o >> (uint(order+1) & 3) & 1) }

var comparisonOperators = map[string]outcomes{
	"<": less, "<=": less | equal, "=": equal, "<>": less | greater, ">=": equal | greater, ">": greater,
}

// comparableFamilies has the groups of kinds whose values compare as vectors hold them.
var comparableFamilies = [][]types.Kind{
	{types.Bool}, integerKinds, floatKinds, {types.Numeric}, {types.Text},
	{types.Date}, {types.Timestamp}, {types.Timestamptz}, {types.Interval},
	{types.OID}, {types.XID}, {types.TID}, {types.Char}, {types.ACLItem},
	{types.Time}, {types.Bpchar}, {types.Bytea}, {types.UUID}, {types.JSONB}, {types.Inet}, {types.Enum},
}

func comparisonFunctions() []function {
	var list []function
	for _, family := range comparableFamilies {
		for _, left := range family {
			o := orderOf(left.Type())
			for name, wanted := range comparisonOperators {
				for _, right := range family {
					list = append(list, def(name, types.Bool, o.comparison(wanted), left, right))
				}
			}
			list = append(list,
				def("greatest", left, o.extreme(1), left).variadic().nonStrict(),
				def("least", left, o.extreme(-1), left).variadic().nonStrict(),
			)
		}
	}
	for name, wanted := range comparisonOperators {
		compare := func(c *Call) kernel { return orderOf(c.args[0].Type).comparison(wanted) }
		list = append(list, def(name, types.Bool, perSite(compare), AnyArray, AnyArray), def(name, types.Bool, perSite(compare), types.Record, types.Record))
	}
	for name, sign := range map[string]int{"greatest": 1, "least": -1} {
		extreme := func(c *Call) kernel { return orderOf(c.args[0].Type).extreme(sign) }
		for _, kind := range []types.Kind{AnyArray, types.Record, types.CIDR} {
			list = append(list, def(name, kind, perSite(extreme), kind).variadic().nonStrict())
		}
	}
	return list
}

// order makes the kernels that need nothing of a layout but the order of its values.
type order interface {
	comparison(wanted outcomes) kernel
	extreme(sign int) kernel
	membership() perSite
}

func orderOf(t types.Type) order {
	switch t.Layout() {
	case types.Ints:
		return intOrder{fixedOrder[int64]{cmp.Compare[int64]}}
	case types.Floats:
		return fixedOrder[float64]{compareFloats}
	case types.Decimals:
		return numericOrder{fixedOrder[number]{number.Compare}}
	case types.Intervals:
		return fixedOrder[datetime.Interval]{datetime.Interval.Compare}
	}
	if !keys.IsBytewise(t.Kind) {
		return stringOrder{func(a, b []byte) int { return keys.CompareStrings(t, a, b) }}
	}
	return textOrder{stringOrder{bytes.Compare}}
}

// compareFloats puts NaN above all other values, where package cmp puts it below.
func compareFloats(a, b float64) int { return cmp.Compare(-b, -a) }

// ordering compares two values, and gives -1, 0 or 1.
type ordering[T datum] func(a, b T) int

//go:noinline
func (compare ordering[T]) comparison(wanted outcomes) kernel {
	return func(c *Call) {
		a, am := argument[T](c, 0)
		b, bm := argument[T](c, 1)
		out := Resize[int64](c.out, c.rows)
		for row := range out {
			if !c.skips(row) {
				out[row] = wanted.test(compare(a[row&am], b[row&bm]))
			}
		}
	}
}

// best finds a row's greatest argument, or with a sign of -1 its least. NULLs do not count.
func (compare ordering[T]) best(c *Call, row, sign int, at func(*Operand, int) T) (best T, err error) {
	err = errNull
	for _, arg := range c.args {
		if arg.NullAt(row) {
			continue
		}
		if value := at(arg, row); err != nil || compare(value, best) == sign {
			best, err = value, nil
		}
	}
	return best, err
}

// membership is IN. Its constants are sorted once and searched; other members are tried in turn.
//
//go:noinline
func (compare ordering[T]) membership(at func(*Operand, int) T, contains func(sorted []T, value T) bool) perSite {
	return func(c *Call) kernel {
		var constants []T
		var others []*Operand
		for _, member := range c.args[1:] {
			if member.Known && !member.IsNull(0) {
				constants = append(constants, at(member, 0))
			} else {
				others = append(others, member)
			}
		}
		slices.SortFunc(constants, compare)
		return func(c *Call) {
			c.args[0].AddNullsTo(&c.out.Nulls, c.rows)
			values, mask := argument[T](c, 0)
			eachRow(c, func(row int) (int64, error) {
				if found := contains(constants, values[row&mask]); found || len(others) == 0 {
					return truth(found), nil
				}
				return compare.among(values[row&mask], others, row, at)
			})
		}
	}
}

func (compare ordering[T]) contains(sorted []T, value T) bool {
	_, found := slices.BinarySearchFunc(sorted, value, compare)
	return found
}

func (compare ordering[T]) among(value T, members []*Operand, row int, at func(*Operand, int) T) (int64, error) {
	var unsure error
	for _, member := range members {
		if member.NullAt(row) {
			unsure = errNull
		} else if compare(value, at(member, row)) == 0 {
			return 1, nil
		}
	}
	return 0, unsure
}

type fixedOrder[T Fixed] struct{ ordering[T] }

func fixedAt[T Fixed](o *Operand, row int) T { return (*Values[T](o.Vector))[row&o.Mask()] }

func (o fixedOrder[T]) membership() perSite { return o.ordering.membership(fixedAt[T], o.contains) }

func (o fixedOrder[T]) extreme(sign int) kernel {
	at := fixedAt[T]
	return func(c *Call) {
		eachRow(c, func(row int) (T, error) { return o.best(c, row, sign, at) })
	}
}

// stringOrder is that of any kind that is laid out as strings.
type stringOrder struct{ ordering[[]byte] }

func (o stringOrder) membership() perSite {
	return o.ordering.membership((*Operand).TextAt, o.contains)
}

func (o stringOrder) extreme(sign int) kernel {
	return func(c *Call) {
		eachText(c, func(dst []byte, row int) ([]byte, error) {
			text, err := o.best(c, row, sign, (*Operand).TextAt)
			return append(dst, text...), err
		})
	}
}
