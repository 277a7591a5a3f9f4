package builtin

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// The functions here run another's kernel over the elements of an array, as if those were a train.

// arrayCast converts each element.
func arrayCast(from, to types.Type, explicit bool) (*function, error) {
	inner, err := lookupCast(from.Element(), to.Element(), explicit)
	if err != nil {
		return nil, cannotCast(from, to)
	}
	f := cast(from.Kind, to.Kind, inner.coercion, perSite(func(c *Call) kernel {
		elements := &Operand{Vector: train.NewVector(from.Element())}
		convert := inner.bind(to.Element(), []*Operand{elements}, c.env)
		return func(c *Call) {
			eachText(c, func(dst []byte, row int) ([]byte, error) {
				array.Unpack(elements.Vector, c.args[0].TextAt(row))
				if failures := convert.Run(elements.Len(), nil); len(failures) > 0 {
					return nil, failures[0].Err
				}
				return array.Pack(dst, convert.out), nil
			})
		}
	}))
	f.volatility, f.session = inner.volatility, inner.session
	return &f, nil
}

// quantify is "value op ANY (array)" or ALL. One element for which the operator gives the decisive
// result settles it.
func quantify(op string, decisive bool, value, list types.Type) (*function, error) {
	inner, err := lookup(expr.NewCall(op, types.Bool.Type(), expr.NewColumn(0, value), expr.NewColumn(1, list.Element())))
	if err != nil {
		return nil, err
	}
	prepare := func(c *Call) kernel {
		left, elements := &Operand{Vector: train.NewVector(value), Constant: true}, &Operand{Vector: train.NewVector(list.Element())}
		test := inner.bind(types.Bool.Type(), []*Operand{left, elements}, c.env)
		return func(c *Call) {
			unpacked := false
			eachRow(c, func(row int) (int64, error) {
				if c.args[1].NullAt(row) {
					return 0, errNull
				}
				if !unpacked {
					array.Unpack(elements.Vector, c.args[1].TextAt(row))
					unpacked = c.args[1].Constant
				}
				left.Reset()
				left.AppendRow(c.args[0].Vector, row&c.args[0].Mask())
				return decide(test, elements.Len(), truth(decisive))
			})
		}
	}
	return &function{implementation: perSite(prepare), volatility: inner.volatility, seesNulls: true}, nil
}

// decide runs a test on so many elements. A failure counts only if no earlier element is decisive.
func decide(test *Call, elements int, decisive int64) (int64, error) {
	if elements == 0 {
		return decisive ^ 1, nil
	}
	failures := test.Run(elements, nil)
	var unsure error
	for i, result := range test.out.Ints {
		if !test.out.IsNull(i) {
			if result == decisive {
				return decisive, nil
			}
		} else if unsure = errNull; len(failures) > 0 && failures[0].Row == i {
			return 0, failures[0].Err
		}
	}
	return decisive ^ 1, unsure
}
