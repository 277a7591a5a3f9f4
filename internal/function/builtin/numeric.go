package builtin

import (
	"math/big"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/types"
)

type number = decimal.Decimal

func numericFunctions() []function {
	const numeric = types.Numeric
	list := []function{
		def("round", numeric, binary(func(d number, scale int64) (number, error) { return d.Round(int(scale)) }), numeric, types.Int4),
		def("trunc", numeric, binary(func(d number, scale int64) (number, error) { return d.Trunc(int(scale)) }), numeric, types.Int4),
		def("+", numeric, addNumerics(1, number.Add), numeric, numeric),
		def("-", numeric, addNumerics(-1, number.Sub), numeric, numeric),
		def("*", numeric, kernel(multiplyNumerics), numeric, numeric),
		def("scale", types.Int4, unary(scaleOf), numeric),
		def("min_scale", types.Int4, unary(func(d number) (int64, error) { return scaleOf(d.Normalize()) }), numeric),
		def("factorial", numeric, unary(factorial), types.Int8),
	}
	log10 := unary(func(d number) (number, error) { return d.Log(decimal.FromInt(10)) })
	for name, k := range map[string]kernel{
		"+": total(identity[number]), "-": total(number.Neg), "@": total(number.Abs), "abs": total(number.Abs),
		"ceil": unary(number.Ceil), "ceiling": unary(number.Ceil), "floor": unary(number.Floor),
		"round": unary(func(d number) (number, error) { return d.Round(0) }),
		"trunc": unary(func(d number) (number, error) { return d.Trunc(0) }),
		"sign":  total(signOf), "trim_scale": total(number.Normalize),
		"sqrt": unary(number.Sqrt), "exp": unary(number.Exp), "ln": unary(number.Ln), "log": log10, "log10": log10,
	} {
		list = append(list, def(name, numeric, k, numeric))
	}
	for name, f := range map[string]func(a, b number) (number, error){
		"/": number.Div, "%": number.Mod, "mod": number.Mod, "div": number.DivTrunc,
		"^": number.Pow, "pow": number.Pow, "power": number.Pow,
		"log": func(base, d number) (number, error) { return d.Log(base) },
		"gcd": numericGCD, "lcm": numericLCM,
	} {
		list = append(list, def(name, numeric, binary(f), numeric, numeric))
	}
	return list
}

func scaleOf(d number) (int64, error) {
	if !d.IsFinite() {
		return 0, errNull
	}
	return int64(d.Scale()), nil
}

func signOf(d number) number {
	if d.IsNaN() {
		return d
	}
	return decimal.FromInt(int64(d.Sign()))
}

// maxFactorial is the last number whose factorial has few enough digits for a numeric.
const maxFactorial = 32177

func factorial(n int64) (number, error) {
	switch {
	case n < 0:
		return number{}, sqlerr.New(sqlerr.NumericValueOutOfRange, "factorial of a negative number is undefined")
	case n > maxFactorial:
		return number{}, sqlerr.New(sqlerr.NumericValueOutOfRange, "value overflows numeric format")
	}
	return decimal.FromBig(new(big.Int).MulRange(1, n), 0)
}

func numericGCD(a, b number) (number, error) {
	if !a.IsFinite() || !b.IsFinite() {
		return decimal.NaN(), nil
	}
	scale := max(a.Scale(), b.Scale())
	for b.Sign() != 0 {
		rest, err := a.Mod(b)
		if err != nil {
			return number{}, err
		}
		a, b = b, rest
	}
	return a.Abs().Round(scale)
}

func numericLCM(a, b number) (number, error) {
	divisor, err := numericGCD(a, b)
	if err != nil || divisor.IsNaN() || divisor.Sign() == 0 {
		return divisor, err
	}
	var r checkedMath
	multiple := r.do(number.Mul, r.do(number.DivTrunc, a, divisor), b)
	if r.err != nil {
		return number{}, r.err
	}
	return multiple.Abs().Round(divisor.Scale())
}

// checkedMath keeps the first error of a formula of several operations.
type checkedMath struct{ err error }

func (r *checkedMath) do(op func(a, b number) (number, error), a, b number) (result number) {
	if r.err == nil {
		result, r.err = op(a, b)
	}
	return result
}
