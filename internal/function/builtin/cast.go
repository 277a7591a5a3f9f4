package builtin

import (
	"math"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/types"
)

func numberCasts() []function {
	const numeric = types.Numeric
	list := []function{
		cast(types.Bool, types.Int4, Explicit, kernel(unchanged[int64])),
		cast(types.Int4, types.Bool, Explicit, total(func(n int64) int64 { return truth(n != 0) })),
		cast(types.Float4, types.Float8, Implicit, kernel(unchanged[float64])),
		cast(types.Float8, types.Float4, Assignment, unary(toReal)),
		cast(types.Float4, numeric, Assignment, total(func(x float64) number { return decimal.FromFloat(x, 32) })),
		cast(types.Float8, numeric, Assignment, total(func(x float64) number { return decimal.FromFloat(x, 64) })),
		cast(numeric, types.Float4, Implicit, unary(number.Float32)),
		cast(numeric, types.Float8, Implicit, unary(number.Float64)),
		cast(numeric, numeric, Implicit, perSite(fitNumeric)),
	}
	for _, k := range integerKinds {
		w := widthOf(k)
		list = append(list,
			cast(k, types.Float4, Implicit, total(func(n int64) float64 { return float64(float32(n)) })),
			cast(k, types.Float8, Implicit, kernel(integersToFloats)),
			cast(k, numeric, Implicit, kernel(integersToNumerics)),
			cast(types.Float4, k, Assignment, unary(w.fromFloat)),
			cast(types.Float8, k, Assignment, unary(w.fromFloat)),
			cast(numeric, k, Assignment, numericToInteger(k)),
		)
		for _, from := range integerKinds {
			if from < k {
				list = append(list, cast(from, k, Implicit, kernel(unchanged[int64])))
			} else if from > k {
				list = append(list, cast(from, k, Assignment, unary(w.fit)))
			}
		}
	}
	return list
}

// unchanged is a cast between kinds that vectors hold alike.
func unchanged[T int64 | float64](c *Call) {
	values, mask := argument[T](c, 0)
	out := Resize[T](c.out, c.rows)
	for row := range out {
		out[row] = values[row&mask]
	}
}

func integersToFloats(c *Call) {
	values, mask := argument[int64](c, 0)
	out := Resize[float64](c.out, c.rows)
	for row := range out {
		out[row] = float64(values[row&mask])
	}
}

func integersToNumerics(c *Call) {
	values, mask := argument[int64](c, 0)
	out := Resize[number](c.out, c.rows)
	for row := range out {
		out[row] = decimal.FromInt(values[row&mask])
	}
}

func (w width) fromFloat(x float64) (int64, error) {
	x = math.RoundToEven(x)
	return w.fitIf(x >= -0x1p63 && x < 0x1p63, int64(x))
}

func numericToInteger(kind types.Kind) kernel {
	w := widthOf(kind)
	return unary(func(d number) (int64, error) {
		switch {
		case d.IsNaN():
			return 0, sqlerr.New(sqlerr.FeatureNotSupported, "cannot convert NaN to %s", kind)
		case d.IsInf():
			return 0, sqlerr.New(sqlerr.FeatureNotSupported, "cannot convert infinity to %s", kind)
		}
		n, fits := d.Int64()
		return w.fitIf(fits, n)
	})
}

func fitNumeric(c *Call) kernel {
	precision, scale, _ := c.out.Type.Digits()
	return unary(func(d number) (number, error) { return d.Fit(precision, scale) })
}
