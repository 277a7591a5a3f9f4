package formattest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"aurora-sql/internal/format"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Pick chooses one of some things.
func Pick[T any](rng *rand.Rand, things ...T) T { return things[rng.IntN(len(things))] }

// CreateTypes has PostgreSQL make the users' types among EveryType.
const CreateTypes = "CREATE TYPE mood AS ENUM ('sad', 'so so'); CREATE TYPE pair AS (n int, m mood)"

// EveryType has a column of each type that a table is likely to have, and one of its arrays.
func EveryType() (columns []format.Column) {
	list := []types.Type{types.NumericOf(12, 2), types.VarcharOf(5), types.Bpchar.WithLength(3), types.Timestamptz.WithMod(2)}
	mood := types.Enum.Define(types.Definition{OID: 20000, Schema: "public", Name: "mood", Labels: types.NewLabels([]string{"sad", "so so"})})
	pair := types.Record.Define(types.Definition{OID: 20001, Schema: "public", Name: "pair", Fields: []types.Field{{Name: "n", Type: types.Int4.Type()}, {Name: "m", Type: mood}}})
	list = append(list, types.Inet.Type(), mood, pair)
	for kind := types.Bool; kind <= types.JSONB; kind++ {
		list = append(list, kind.Type())
	}
	for i, t := range list {
		columns = append(columns, format.Column{Name: fmt.Sprint("c", i), Type: t}, format.Column{Name: fmt.Sprint("a", i), Type: t.Array()})
	}
	return columns
}

// Text gives a short text that is likely to be mistaken for something else, or to need quoting.
func Text(rng *rand.Rand) (text string) {
	for range Pick(rng, 0, 1, 1, 1, 2, 3, 6) {
		text += Pick(rng, "a", "42", "1e3", `"x"`, `"`, `\`, `\.`, ",", ";", " ", "\n", "\r", "\t", "\x01", "é", "😀", "null", "NULL", "{", "}",
			`{"k":1}`, "[1]", format.ByteOrderMark, strings.Repeat("long", 33))
	}
	return text
}

// Number gives a number in JSON's syntax.
func Number(rng *rand.Rand) string {
	digits := func() string { return fmt.Sprintf("%020d", rng.Uint64())[20-Pick(rng, 1, 1, 2, 1+rng.IntN(20)):] }
	whole := strings.TrimLeft(digits(), "0")
	if whole == "" || rng.IntN(8) == 0 {
		whole = Pick(rng, "0", "1", "32767", "32768", "2147483647", "2147483648", "9223372036854775807", "9223372036854775808", "16777217")
	}
	return Pick(rng, "", "", "-") + whole + Pick(rng, "", "", "."+digits()) + Pick(rng, "", "", "", "", "", "e2", "E-3", "e+40")
}

// Timestamp gives a timestamp, not always valid, from so few seconds that neighbours often share one.
func Timestamp(rng *rand.Rand) string {
	return Pick(rng, "2026-03-01T10:00:00", "2026-03-01T10:00:00", "2026-03-01T10:00:00", "2026-03-01 10:00:01", "1999-12-31 24:00:00",
		"1999-12-31T23:59:60", "0001-01-01 00:00:00", "2026-02-30 10:00:00") +
		Pick(rng, "", ".0", ".5", ".123", ".999999", ".1234567") + Pick(rng, "", "", "", "Z", "Z", "+01", "-05:30", "+05:30:15", " BC")
}

// Spelling gives text that is often, but not always, a value of a type that is not an array.
func Spelling(rng *rand.Rand, t types.Type) string {
	switch t.Kind {
	case types.Bool:
		return Pick(rng, "true", "f", " yes")
	case types.Int2, types.Int4, types.Int8, types.Numeric:
		return Pick(rng, Number(rng), Number(rng), Number(rng), "NaN")
	case types.Float4, types.Float8:
		return Pick(rng, Number(rng), fmt.Sprint(math.Float64frombits(rng.Uint64())), "NaN", "-Infinity", "-0")
	case types.Date, types.Timestamp, types.Timestamptz:
		return Pick(rng, Timestamp(rng), Timestamp(rng), Timestamp(rng), "infinity", "20260-03-01")
	case types.Time:
		return Pick(rng, "10:00", "24:00:00", "01:02:03.456789")
	case types.Interval:
		return Pick(rng, "1 day", "-1 year +2 days -03:04:05.6", "P1Y2M", "0")
	case types.Bytea:
		return Pick(rng, `\x00ff`, `\x`, "abc", `\x5c78`)
	case types.UUID:
		return fmt.Sprintf("%016x%016x", rng.Uint64(), rng.Uint64())
	case types.Inet:
		return Pick(rng, "192.0.2.1", "10.1.2.3/8", "2001:db8::1/64", "1.2.3")
	case types.Enum:
		return Pick(rng, "sad", "so so", "glad")
	case types.Record:
		return Pick(rng, "(1,sad)", `(,"so so")`, "(,)", "(1)")
	case types.JSON, types.JSONB:
		return Pick(rng, `{"b": 1,  "a": [null, 1.50]}`, `"x"`, "[[1],[2]]", "{}", "true", Number(rng))
	}
	return Text(rng)
}

// RandomRows gives rows in which about one value in eight is NULL.
func RandomRows(rng *rand.Rand, columns []format.Column, count int) *format.Rows {
	rows := format.NewRows(format.Types(columns))
	for ; rows.Len < count; rows.Len++ {
		for _, v := range rows.Columns {
			appendRandom(rng, v)
		}
	}
	return rows
}

func appendRandom(rng *rand.Rand, v *train.Vector) {
	switch {
	case rng.IntN(8) == 0:
		v.AppendNull()
	case v.Type.IsArray():
		elements := train.NewVector(v.Type.Element())
		for range rng.IntN(4) {
			appendRandom(rng, elements)
		}
		v.AppendText(array.Pack(nil, elements))
	default:
		for parse, before := codec.TextParser(v.Type, nil), v.Len(); v.Len() == before; {
			_ = parse(v, []byte(Spelling(rng, v.Type))) // if it fails, another is tried
		}
	}
}
