package builtin

import (
	"math"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin/libm"
	"aurora-sql/internal/value/types"
)

var (
	floatKinds = []types.Kind{types.Float4, types.Float8}

	errFloatOverflow  = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: overflow")
	errFloatUnderflow = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: underflow")
	errOutOfDomain    = sqlerr.New(sqlerr.NumericValueOutOfRange, "input is out of range")
	errNegativeRoot   = sqlerr.New(sqlerr.InvalidArgumentForPower, "cannot take square root of a negative number")
	errLogOfZero      = sqlerr.New(sqlerr.InvalidArgumentForLogarithm, "cannot take logarithm of zero")
	errLogOfNegative  = sqlerr.New(sqlerr.InvalidArgumentForLogarithm, "cannot take logarithm of a negative number")
	errZeroToNegative = sqlerr.New(sqlerr.InvalidArgumentForPower, "zero raised to a negative power is undefined")
	errComplexPower   = sqlerr.New(sqlerr.InvalidArgumentForPower, "a negative number raised to a non-integer power yields a complex result")
)

const radiansPerDegree = math.Pi / 180

func floatOperators() []function {
	var list []function
	for name, op := range map[string]func(a, b float64) (float64, error){
		"+": addFloats, "-": subtractFloats, "*": multiplyFloats, "/": divideFloats,
	} {
		list = append(list,
			def(name, types.Float4, binary(inSinglePrecision(op)), types.Float4, types.Float4),
			def(name, types.Float8, binary(op), types.Float4, types.Float8),
			def(name, types.Float8, binary(op), types.Float8, types.Float4),
			def(name, types.Float8, binary(op), types.Float8, types.Float8),
		)
	}
	for _, k := range floatKinds {
		list = append(list,
			def("+", k, total(identity[float64]), k),
			def("-", k, total(func(x float64) float64 { return -x }), k),
			def("@", k, total(math.Abs), k),
			def("abs", k, total(math.Abs), k),
		)
	}
	return list
}

func floatFunctions() []function {
	const double = types.Float8
	c := libm.Functions
	list := []function{
		def("pi", double, nullary(func(*Env) float64 { return math.Pi })),
		def("atan2", double, binary(func(y, x float64) (float64, error) { return libm.Atan2(y, x), nil }), double, double),
		def("^", double, binary(power), double, double),
		def("pow", double, binary(power), double, double),
		def("power", double, binary(power), double, double),
	}
	for name, k := range map[string]kernel{
		"ceil": total(math.Ceil), "ceiling": total(math.Ceil), "floor": total(math.Floor),
		"round": total(math.RoundToEven), "trunc": total(math.Trunc),
		"sign": total(func(x float64) float64 { return float64(truth(x > 0) - truth(x < 0)) }),

		"sqrt": unary(squareRoot), "|/": unary(squareRoot), "cbrt": total(c["cbrt"]), "||/": total(c["cbrt"]),
		"exp": exponential(c["exp"]),
		"ln":  logarithm(c["log"]), "log": logarithm(c["log10"]), "log10": logarithm(c["log10"]),

		"degrees": unary(func(x float64) (float64, error) { return divideFloats(x, radiansPerDegree) }),
		"radians": unary(func(x float64) (float64, error) { return multiplyFloats(x, radiansPerDegree) }),
		"sin":     partial(c["sin"]), "cos": partial(c["cos"]), "tan": partial(c["tan"]), "cot": partial(reciprocalOf(c["tan"])),
		"asin": partial(c["asin"]), "acos": partial(c["acos"]), "atan": total(c["atan"]),
		"sinh": total(c["sinh"]), "cosh": total(c["cosh"]), "tanh": total(c["tanh"]),
		"asinh": total(c["asinh"]), "acosh": partial(c["acosh"]), "atanh": partial(c["atanh"]),

		"celsius":    unary(func(f float64) (float64, error) { return checked((f-32)*5/9, isInf(f), true) }),
		"fahrenheit": unary(func(c float64) (float64, error) { return checked(c*9/5+32, isInf(c), true) }),
	} {
		list = append(list, def(name, double, k, double))
	}
	return list
}

func isInf(x float64) bool { return math.Abs(x) > math.MaxFloat64 }

// checked refuses a result that is infinite or zero only because the type cannot hold it.
func checked(result float64, mayBeInfinite, mayBeZero bool) (float64, error) {
	switch {
	case isInf(result) && !mayBeInfinite:
		return 0, errFloatOverflow
	case result == 0 && !mayBeZero:
		return 0, errFloatUnderflow
	}
	return result, nil
}

func addFloats(a, b float64) (float64, error)      { return checked(a+b, isInf(a) || isInf(b), true) }
func subtractFloats(a, b float64) (float64, error) { return checked(a-b, isInf(a) || isInf(b), true) }

func multiplyFloats(a, b float64) (float64, error) {
	return checked(a*b, isInf(a) || isInf(b), a == 0 || b == 0)
}

func divideFloats(a, b float64) (float64, error) {
	if b == 0 && !math.IsNaN(a) {
		return 0, errZeroDivisor
	}
	return checked(a/b, isInf(a), a == 0 || isInf(b))
}

func toReal(x float64) (float64, error) { return checked(float64(float32(x)), isInf(x), x == 0) }

// inSinglePrecision rounds twice, which for the four basic operations is the same as rounding once.
func inSinglePrecision(op func(a, b float64) (float64, error)) func(a, b float64) (float64, error) {
	return func(a, b float64) (float64, error) {
		result, err := op(a, b)
		if err != nil {
			return 0, err
		}
		return toReal(result)
	}
}

func squareRoot(x float64) (float64, error) {
	if x < 0 {
		return 0, errNegativeRoot
	}
	return math.Sqrt(x), nil
}

func power(base, exponent float64) (float64, error) {
	switch {
	case base == 0 && exponent < 0:
		return 0, errZeroToNegative
	case base < 0 && math.Floor(exponent) < exponent:
		return 0, errComplexPower
	}
	infinite := isInf(base) || isInf(exponent)
	return checked(libm.Pow(base, exponent), infinite, infinite || base == 0)
}

func exponential(exp func(float64) float64) kernel {
	return unary(func(x float64) (float64, error) { return checked(exp(x), isInf(x), isInf(x)) })
}

func logarithm(log func(float64) float64) kernel {
	return unary(func(x float64) (float64, error) {
		switch {
		case x == 0:
			return 0, errLogOfZero
		case x < 0:
			return 0, errLogOfNegative
		}
		return log(x), nil
	})
}

// partial lifts a function that gives NaN for numbers outside its domain.
func partial(f func(float64) float64) kernel {
	return unary(func(x float64) (float64, error) {
		y := f(x)
		if math.IsNaN(y) && !math.IsNaN(x) {
			return 0, errOutOfDomain
		}
		return y, nil
	})
}

func reciprocalOf(f func(float64) float64) func(float64) float64 {
	return func(x float64) float64 { return 1 / f(x) }
}
