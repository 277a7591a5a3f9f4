package codec

import (
	"encoding/hex"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func describe(err error) string { return string(sqlerr.From(err).Code) + ": " + err.Error() }

func TestAnswersRecordedFromPostgreSQL(t *testing.T) {
	for _, c := range []struct {
		typ                 types.Type
		input, text, binary string
	}{
		{types.Bool.Type(), " TR ", "t", "01"},
		{types.Bool.Type(), "of", "f", "00"},
		{types.Bool.Type(), "o", `22P02: invalid input syntax for type boolean: "o"`, ""},
		{types.Bool.Type(), "1", "t", "01"},
		{types.Bool.Type(), "yess", `22P02: invalid input syntax for type boolean: "yess"`, ""},
		{types.Int2.Type(), "-32768", "-32768", "8000"},
		{types.Int2.Type(), "32768", `22003: value "32768" is out of range for type smallint`, ""},
		{types.Int2.Type(), " +7 ", "7", "0007"},
		{types.Int4.Type(), "2147483647", "2147483647", "7fffffff"},
		{types.Int4.Type(), "-2147483649", `22003: value "-2147483649" is out of range for type integer`, ""},
		{types.Int4.Type(), "1.0", `22P02: invalid input syntax for type integer: "1.0"`, ""},
		{types.Int4.Type(), "", `22P02: invalid input syntax for type integer: ""`, ""},
		{types.Int4.Type(), "-", `22P02: invalid input syntax for type integer: "-"`, ""},
		{types.Int8.Type(), "-9223372036854775808", "-9223372036854775808", "8000000000000000"},
		{types.Int8.Type(), "9223372036854775808", `22003: value "9223372036854775808" is out of range for type bigint`, ""},
		{types.Int8.Type(), "99999999999999999999", `22003: value "99999999999999999999" is out of range for type bigint`, ""},
		{types.Float4.Type(), "0.1", "0.1", "3dcccccd"},
		{types.Float4.Type(), "123456", "123456", "47f12000"},
		{types.Float4.Type(), "1234567", "1.234567e+06", "4996b438"},
		{types.Float4.Type(), "0.0001", "0.0001", "38d1b717"},
		{types.Float4.Type(), "1e39", `22003: "1e39" is out of range for type real`, ""},
		{types.Float4.Type(), "1e-46", `22003: "1e-46" is out of range for type real`, ""},
		{types.Float4.Type(), "9e9", "8.999999e+09", "50061c46"},
		{types.Float8.Type(), "1e15", "1e+15", "430c6bf526340000"},
		{types.Float8.Type(), "123456789012345", "123456789012345", "42dc12218377de40"},
		{types.Float8.Type(), "0.00001", "1e-05", "3ee4f8b588e368f1"},
		{types.Float8.Type(), "-0", "-0", "8000000000000000"},
		{types.Float8.Type(), "1e23", "9.999999999999999e+22", "44b52d02c7e14af6"},
		{types.Float8.Type(), "5e-324", "5e-324", "0000000000000001"},
		{types.Float8.Type(), "1e-400", `22003: "1e-400" is out of range for type double precision`, ""},
		{types.Float8.Type(), " -INF", "-Infinity", "fff0000000000000"},
		{types.Float8.Type(), "nan", "NaN", "7ff8000000000000"},
		{types.Float8.Type(), "0x1A", "26", "403a000000000000"},
		{types.Float8.Type(), "1_0", `22P02: invalid input syntax for type double precision: "1_0"`, ""},
		{types.Float8.Type(), ".", `22P02: invalid input syntax for type double precision: "."`, ""},
		{types.Numeric.Type(), "1.50", "1.50", "000200000000000200011388"},
		{types.Numeric.Type(), "abc", `22P02: invalid input syntax for type numeric: "abc"`, ""},
		{types.NumericOf(4, 1), "12.35", "12.4", "0002000000000001000c0fa0"},
		{types.NumericOf(4, 1), "999.95", "22003: numeric field overflow", ""},
		{types.Text.Type(), "né", "né", "6ec3a9"},
		{types.Text.Type(), "", "", ""},
		{types.VarcharOf(2), "éé  ", "éé", "c3a9c3a9"},
		{types.VarcharOf(2), "abc", "22001: value too long for type character varying(2)", ""},
		{types.Date.Type(), "2024-02-29", "2024-02-29", "00002279"},
		{types.Date.Type(), "-infinity", "-infinity", "80000000"},
		{types.Timestamp.Type(), "2026-03-01 10:00:00.250", "2026-03-01 10:00:00.25", "0002eef24d53b890"},
		{types.Timestamp.WithMod(1), "2026-03-01 10:00:00.25", "2026-03-01 10:00:00.3", "0002eef24d547be0"},
		{types.Timestamptz.Type(), "2026-03-01 10:00+02", "2026-03-01 08:00:00+00", "0002eef0a028a000"},
		{types.Interval.Type(), "1 mon -2 days 3 sec", "1 mon -2 days +00:00:03", "00000000002dc6c0fffffffe00000001"},
	} {
		v := train.NewVector(c.typ)
		if err := TextParser(c.typ, nil)(v, []byte(c.input)); err != nil {
			if describe(err) != c.text || v.Len() != 0 {
				t.Errorf("%s %q: %s and %d rows, want %s", c.typ, c.input, describe(err), v.Len(), c.text)
			}
			continue
		}
		text, data := Format(v.Value(0), nil), BinaryFormatter(c.typ)(nil, v, 0)
		if text != c.text || hex.EncodeToString(data) != c.binary {
			t.Errorf("%s %q: %s and %x, want %s and %s", c.typ, c.input, text, data, c.text, c.binary)
		}
		if back, err := ParseBinary(c.typ, data); err != nil || !back.Identical(v.Value(0)) {
			t.Errorf("%s %x: read back as %+v, %v", c.typ, data, back, err)
		}
	}
}

func TestBadBinaryValuesAreRefused(t *testing.T) {
	for _, c := range []struct {
		kind       types.Kind
		data, want string
	}{
		{types.Int4, "\x00\x01", "08P01: insufficient data left in message"},
		{types.Bool, "\x00\x01", "22P03: incorrect binary data format"},
		{types.Text, "a\x00", `22021: invalid byte sequence for encoding "UTF8": 0x00`},
		{types.Text, "é\xe2(", `22021: invalid byte sequence for encoding "UTF8": 0xe2 0x28`},
		{types.Date, "\x7f\xff\xff\xfe", "22008: date out of range"},
		{types.Timestamp, "\x7f\xff\xff\xff\xff\xff\xff\xfe", "22008: timestamp out of range"},
		{types.Numeric, "\x00\x01\x00\x00\x00\x00\x00\x00", "08P01: insufficient data left in message"},
		{types.Numeric, "\x00\x01\x00\x00\x00\x00\x00\x00\x27\x10", `22P03: invalid digit in external "numeric" value`},
	} {
		if _, err := ParseBinary(c.kind.Type(), []byte(c.data)); err == nil || describe(err) != c.want {
			t.Errorf("%s %q: %v, want %s", c.kind, c.data, err, c.want)
		}
	}
}

func TestFloatsRoundTripThroughText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, value := range []train.Value{
			{Type: types.Float8.Type(), Float: rapid.Float64().Draw(t, "double")},
			{Type: types.Float4.Type(), Float: float64(rapid.Float32().Draw(t, "real"))},
		} {
			text := Format(value, nil)
			if back, err := Parse(value.Type, text, nil); err != nil || !back.Identical(value) {
				t.Fatalf("%v became %s and then %v, %v", value.Float, text, back.Float, err)
			}
		}
	})
}

func BenchmarkTextRoundTrip(b *testing.B) {
	for kind, text := range map[types.Kind]string{
		types.Bool: "true", types.Int8: "1227745", types.Float8: "1234.5678", types.Numeric: "1234.5678",
		types.Timestamp: "2026-03-01 10:00:00.25",
	} {
		b.Run(kind.ShortName(), func(b *testing.B) {
			b.ReportAllocs()
			parse, format := ValidTextParser(kind.Type(), nil), TextFormatter(kind.Type(), nil)
			v, buffer := train.NewVector(kind.Type()), []byte(text)
			for b.Loop() {
				v.Reset()
				if err := parse(v, buffer); err != nil {
					b.Fatal(err)
				}
				buffer = format(buffer[:0], v, 0)
			}
		})
	}
}
