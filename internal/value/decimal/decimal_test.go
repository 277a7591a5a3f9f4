package decimal

import (
	"encoding/hex"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/internal/base/sqlerr"
)

func unary(f func(Decimal) (Decimal, error)) func(a, b Decimal) (Decimal, error) {
	return func(a, _ Decimal) (Decimal, error) { return f(a) }
}

func through(toFloat func(Decimal) (float64, error), bitSize int) func(a, b Decimal) (Decimal, error) {
	return func(a, _ Decimal) (Decimal, error) {
		f, err := toFloat(a)
		return FromFloat(f, bitSize), err
	}
}

var operations = map[string]func(a, b Decimal) (Decimal, error){
	"+": Decimal.Add, "-": Decimal.Sub, "*": Decimal.Mul, "/": Decimal.Div, "%": Decimal.Mod, "^": Decimal.Pow,
	"div": Decimal.DivTrunc, "log": Decimal.Log,
	"sqrt": unary(Decimal.Sqrt), "ln": unary(Decimal.Ln), "exp": unary(Decimal.Exp),
	"ceil": unary(Decimal.Ceil), "floor": unary(Decimal.Floor),
	"float8": through(Decimal.Float64, 64), "float4": through(Decimal.Float32, 32),
	"round": func(a, b Decimal) (Decimal, error) { return a.Round(int(b.coefficient)) },
	"trunc": func(a, b Decimal) (Decimal, error) { return a.Trunc(int(b.coefficient)) },
	"fit5":  func(a, b Decimal) (Decimal, error) { return a.Fit(5, int(b.coefficient)) },
	"parse": func(a, _ Decimal) (Decimal, error) { return a, nil },
}

// evaluate works out "a operation" or "a operation b".
func evaluate(expression string) (string, error) {
	words := append(strings.Fields(expression), "0")
	a, err := Parse([]byte(words[0]))
	if err != nil {
		return "", err
	}
	if words[1] == "wire" {
		return hex.EncodeToString(a.AppendWire(nil)), nil
	}
	b, err := Parse([]byte(words[2]))
	if err != nil {
		return "", err
	}
	result, err := operations[words[1]](a, b)
	return result.String(), err
}

func TestAnswersRecordedFromPostgreSQL(t *testing.T) {
	for _, c := range []struct{ expression, want string }{
		{"1.10 + 2.205", "3.305"},
		{"9223372036854775807 + 1", "9223372036854775808"},
		{"inf + -inf", "NaN"},
		{"1 - -9223372036854775808", "9223372036854775809"},
		{"1e20 - 0.01", "99999999999999999999.99"},
		{"1.50 * -2.0", "-3.000"},
		{"4294967296 * 4294967296", "18446744073709551616"},
		{"inf * 0", "NaN"},
		{"1e131071 * 10", "22003: value overflows numeric format"},
		{"1 / 3", "0.33333333333333333333"},
		{"10 / 4", "2.5000000000000000"},
		{"-2 / 3.000", "-0.66666666666666666667"},
		{"1e30 / 7", "142857142857142857142857142857"},
		{"0.00001 / 12345678", "0.00000000000081000006642000544644"},
		{"0 / 5", "0.00000000000000000000"},
		{"1 / 0", "22012: division by zero"},
		{"nan / 0", "NaN"},
		{"5 / inf", "0"},
		{"-7.5 % 2", "-1.5"},
		{"1e25 % 7", "3"},
		{"3 % -inf", "3"},
		{"3 % 0", "22012: division by zero"},
		{"-7.9 div 2", "-3"},
		{"2 ^ 10", "1024.0000000000000000"},
		{"-2 ^ -3", "-0.1250000000000000"},
		{"0.5 ^ 17", "0.0000076293945313"},
		{"100 ^ 0.5", "10.000000000000000"},
		{"10000 ^ 0.25", "10.0000000000000000"},
		{"2 ^ 0.5", "1.4142135623730950"},
		{"1.0001 ^ 100000", "22015.4560485521986457"},
		{"0 ^ 0", "1.0000000000000000"},
		{"0 ^ -1", "2201F: zero raised to a negative power is undefined"},
		{"-8 ^ 0.5", "2201F: a negative number raised to a non-integer power yields a complex result"},
		{"10 ^ 200000", "22003: value overflows numeric format"},
		{"-inf ^ 3", "-Infinity"},
		{"0.5 ^ inf", "0"},
		{"nan ^ 0", "1"},
		{"1000 log 10", "3.0000000000000000"},
		{"7 log 1", "22012: division by zero"},
		{"1.0001 log 2.5", "0.00010913021037414773"},
		{"2 sqrt", "1.414213562373095"},
		{"1e30 sqrt", "1000000000000000.0"},
		{"0.0004 sqrt", "0.02000000000000000"},
		{"-1 sqrt", "2201F: cannot take square root of a negative number"},
		{"2 ln", "0.6931471805599453"},
		{"1.000001 ln", "0.0000009999995000003333"},
		{"1e100 ln", "230.25850929940457"},
		{"0 ln", "2201E: cannot take logarithm of zero"},
		{"1 exp", "2.7182818284590452"},
		{"-20.5 exp", "0.000000001250152866386743"},
		{"100 exp", "26881171418161354484126255515800135873611119"},
		{"6000 exp", "22003: value overflows numeric format"},
		{"2.5 round 0", "3"},
		{"-2.45 round 1", "-2.5"},
		{"1250 round -2", "1300"},
		{"1 round 21", "1.000000000000000000000"},
		{"-2.49 trunc 1", "-2.4"},
		{"-0.5 ceil", "0"},
		{"-0.5 floor", "-1"},
		{"123456789012345678901.1 ceil", "123456789012345678902"},
		{"999.994 fit5 2", "999.99"},
		{"999.995 fit5 2", "22003: numeric field overflow"},
		{"inf fit5 2", "22003: numeric field overflow"},
		{"1234567 fit5 -2", "1234600"},
		{"0.1234567890123456789 float8", "0.123456789012346"},
		{"1234567 float4", "1234570"},
		{"1e400 float8", `22003: "10000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000" is out of range for type double precision`},
		{"0.00 wire", "0000000000000002"},
		{"-12345.678 wire", "0003000140000003000109291a7c"},
		{"1e8 wire", "00010002000000000001"},
		{"0.00001 wire", "0001fffe0000000503e8"},
		{"nan wire", "00000000c0000000"},
		{"-inf wire", "00000000f0000020"},
		{"+.50 parse", "0.50"},
		{"5. parse", "5"},
		{"1.5E+3 parse", "1500"},
		{"-0.0 parse", "0.0"},
		{"1e1000000000 parse", "22003: value overflows numeric format"},
		{"1e-16384 parse", "22003: value overflows numeric format"},
		{"1.2.3 parse", `22P02: invalid input syntax for type numeric: "1.2.3"`},
		{"1e parse", `22P02: invalid input syntax for type numeric: "1e"`},
	} {
		got, err := evaluate(c.expression)
		if err != nil {
			got = string(sqlerr.From(err).Code) + ": " + err.Error()
		}
		if got != c.want {
			t.Errorf("%s = %s, want %s", c.expression, got, c.want)
		}
	}
}

// finite numbers lie on both sides of the edge of an int64.
var finite = rapid.Custom(func(t *rapid.T) Decimal {
	coefficient := big.NewInt(rapid.Int64().Draw(t, "coefficient"))
	factor := rapid.SampledFrom([]int64{1, -1, 3, 1e4, 1e18}).Draw(t, "factor")
	return wrap(coefficient.Mul(coefficient, big.NewInt(factor)), rapid.IntRange(0, 24).Draw(t, "scale"))
})

func rational(d Decimal) *big.Rat { return new(big.Rat).SetFrac(d.big(), bigPower(d.Scale())) }

func TestArithmeticAgreesWithRationals(t *testing.T) {
	exact := map[string]func(z, x, y *big.Rat) *big.Rat{
		"+": (*big.Rat).Add, "-": (*big.Rat).Sub, "*": (*big.Rat).Mul, "/": (*big.Rat).Quo,
	}
	rapid.Check(t, func(t *rapid.T) {
		a, b := finite.Draw(t, "a"), finite.Filter(func(d Decimal) bool { return d.Sign() != 0 }).Draw(t, "b")
		if got, want := a.Compare(b), rational(a).Cmp(rational(b)); got != want {
			t.Fatalf("%s compares to %s as %d, want %d", a, b, got, want)
		}
		for name, operation := range exact {
			got, err := operations[name](a, b)
			want, _ := Parse([]byte(operation(new(big.Rat), rational(a), rational(b)).FloatString(got.Scale())))
			if err != nil || !got.Identical(want) {
				t.Fatalf("%s %s %s = %s, %v; want %s", a, name, b, got, err, want)
			}
		}
	})
}

func TestEveryFormRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := rapid.OneOf(finite, rapid.SampledFrom([]Decimal{NaN(), Inf(1), Inf(-1)})).Draw(t, "d")
		if got, err := Parse(d.AppendText(nil)); err != nil || !got.Identical(d) {
			t.Fatalf("text of %s gave %s, %v", d, got, err)
		}
		if got, err := ParseWire(d.AppendWire(nil)); err != nil || !got.Identical(d) {
			t.Fatalf("wire form of %s gave %s, %v", d, got, err)
		}
		stored := d.AppendBinary(nil)
		if got, rest, err := Decode(append(stored, '!')); err != nil || !got.Identical(d) || string(rest) != "!" {
			t.Fatalf("stored form of %s gave %s, %q, %v", d, got, rest, err)
		}
		if _, _, err := Decode(stored[:len(stored)-1]); !sqlerr.Is(err, sqlerr.DataCorrupted) {
			t.Fatalf("truncated stored form of %s gave %v", d, err)
		}
	})
}

func TestEqualNumbersShareANormalFormAndAHash(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := finite.Draw(t, "d")
		padded, err := d.Round(d.Scale() + rapid.IntRange(1, 40).Draw(t, "zeros"))
		if err != nil || !padded.Normalize().Identical(d.Normalize()) || padded.Hash() != d.Hash() {
			t.Fatalf("%s and %s differ: %v", d, padded, err)
		}
	})
}

func TestSmallNumbersDoNotAllocate(t *testing.T) {
	text, buffer := []byte("-1234.5678"), make([]byte, 0, 64)
	for _, name := range []string{"+", "-", "*", "/", "%", "ceil", "float8"} {
		allocations := testing.AllocsPerRun(10, func() {
			a, _ := Parse(text)
			result, _ := operations[name](a, New(9080, 1))
			result.AppendText(result.AppendWire(buffer))
		})
		if allocations > 0 {
			t.Errorf("%s allocates %v times", name, allocations)
		}
	}
}

func BenchmarkArithmetic(b *testing.B) {
	for _, name := range []string{"+", "*", "/", "ln"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			operation := operations[name]
			for b.Loop() {
				if _, err := operation(New(908, 3), FromInt(1227745)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
