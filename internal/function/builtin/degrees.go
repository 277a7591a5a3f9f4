package builtin

import (
	"math"

	"aurora-sql/internal/function/builtin/libm"
	"aurora-sql/internal/value/types"
)

// Trigonometry in degrees is scaled by its own results at 30, 45 and 60, so that those come out exact.

var (
	sin, cos, asin = libm.Functions["sin"], libm.Functions["cos"], libm.Functions["asin"]
	acos, atan     = libm.Functions["acos"], libm.Functions["atan"]

	sin30, versine60            = sin(inRadians(30)), 1 - cos(inRadians(60))
	asinHalf, acosHalf, atanOne = asin(0.5), acos(0.5), atan(1)
)

func degreeFunctions() []function {
	const double = types.Float8
	tan45 := sine(45) / cosine(45)
	list := []function{
		def("atan2d", double, binary(func(y, x float64) (float64, error) { return libm.Atan2(y, x) / atanOne * 45, nil }), double, double),
	}
	for name, f := range map[string]func(float64) float64{
		"sind": func(x float64) float64 { a, sign, _ := firstQuadrant(x); return sign * sine(a) },
		"cosd": func(x float64) float64 { a, _, sign := firstQuadrant(x); return sign * cosine(a) },
		"tand": func(x float64) float64 {
			a, s, c := firstQuadrant(x)
			return plainZero(s * c * (sine(a) / cosine(a) / tan45))
		},
		"cotd": func(x float64) float64 {
			a, s, c := firstQuadrant(x)
			return plainZero(s * c * (cosine(a) / sine(a) * tan45))
		},
		"asind": func(x float64) float64 { return math.Copysign(arcsine(math.Abs(x)), x) },
		"acosd": arccosine,
		"atand": func(x float64) float64 { return atan(x) / atanOne * 45 },
	} {
		list = append(list, def(name, double, partial(f), double))
	}
	return list
}

func inRadians(degrees float64) float64 { return degrees * radiansPerDegree }

func plainZero(x float64) float64 {
	if x == 0 {
		return 0
	}
	return x
}

// firstQuadrant gives an angle up to 90 with the same sine and cosine, but for their signs.
func firstQuadrant(x float64) (angle, sineSign, cosineSign float64) {
	angle, sineSign, cosineSign = math.Mod(x, 360), 1, 1
	if angle < 0 {
		angle, sineSign = -angle, -1
	}
	if angle > 180 {
		angle, sineSign = 360-angle, -sineSign
	}
	if angle > 90 {
		angle, cosineSign = 180-angle, -1
	}
	return angle, sineSign, cosineSign
}

func sine(angle float64) float64 {
	if angle > 30 {
		return cosine(90 - angle)
	}
	return sin(inRadians(angle)) / sin30 / 2
}

func cosine(angle float64) float64 {
	if angle > 60 {
		return sine(90 - angle)
	}
	return 1 - (1-cos(inRadians(angle)))/versine60/2
}

// arcsine takes no negative number. The conversions keep products from being fused with sums.
func arcsine(x float64) float64 {
	if x <= 0.5 {
		return asin(x) / asinHalf * 30
	}
	return 90 - float64(acos(x)/acosHalf*60)
}

func arccosine(x float64) float64 {
	switch {
	case x < 0:
		return 90 + float64(arcsine(-x))
	case x <= 0.5:
		return 90 - float64(arcsine(x))
	}
	return acos(x) / acosHalf * 60
}
