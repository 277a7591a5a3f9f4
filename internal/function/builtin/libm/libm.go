// Package libm calls the C library's transcendental functions, as PostgreSQL does. Go's own differ
// from them in the last digit: its Log10(1000), for one, is less than 3.
package libm

// #cgo LDFLAGS: -lm
// #include <math.h>
import "C"

// Functions has the functions of one argument, by their names in C.
var Functions = map[string]func(float64) float64{
	"acos":  func(x float64) float64 { return float64(C.acos(C.double(x))) },
	"acosh": func(x float64) float64 { return float64(C.acosh(C.double(x))) },
	"asin":  func(x float64) float64 { return float64(C.asin(C.double(x))) },
	"asinh": func(x float64) float64 { return float64(C.asinh(C.double(x))) },
	"atan":  func(x float64) float64 { return float64(C.atan(C.double(x))) },
	"atanh": func(x float64) float64 { return float64(C.atanh(C.double(x))) },
	"cbrt":  func(x float64) float64 { return float64(C.cbrt(C.double(x))) },
	"cos":   func(x float64) float64 { return float64(C.cos(C.double(x))) },
	"cosh":  func(x float64) float64 { return float64(C.cosh(C.double(x))) },
	"exp":   func(x float64) float64 { return float64(C.exp(C.double(x))) },
	"log":   func(x float64) float64 { return float64(C.log(C.double(x))) },
	"log10": func(x float64) float64 { return float64(C.log10(C.double(x))) },
	"sin":   func(x float64) float64 { return float64(C.sin(C.double(x))) },
	"sinh":  func(x float64) float64 { return float64(C.sinh(C.double(x))) },
	"tan":   func(x float64) float64 { return float64(C.tan(C.double(x))) },
	"tanh":  func(x float64) float64 { return float64(C.tanh(C.double(x))) },
}

// Pow is x to the power of y.
func Pow(x, y float64) float64 { return float64(C.pow(C.double(x), C.double(y))) }

// Atan2 is the angle of the point (x, y).
func Atan2(y, x float64) float64 { return float64(C.atan2(C.double(y), C.double(x))) }
