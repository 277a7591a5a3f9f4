package avro

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/hamba/avro/v2"
	"pgregory.net/rapid"

	"aurora-sql/internal/format/datum/datumtest"
	"aurora-sql/internal/format/formattest"
)

func mustParse(t testing.TB, text string) *Schema {
	t.Helper()
	schema, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

// recordOf is the schema of a record whose one field is v.
func recordOf(fieldType string) string {
	return `{"type": "record", "name": "R", "fields": [{"name": "v", "type": ` + fieldType + `}]}`
}

func logical(physical, name string) string {
	return fmt.Sprintf(`{"type": %q, "logicalType": %q}`, physical, name)
}

func long(values ...int64) (data string) {
	for _, n := range values {
		data += string(binary.AppendVarint(nil, n))
	}
	return data
}

func str(text string) string { return long(int64(len(text))) + text }

func double(f float64) string {
	return string(binary.LittleEndian.AppendUint64(nil, math.Float64bits(f)))
}

const (
	price    = `{"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": 2}`
	list     = `{"type": "record", "name": "L", "fields": [{"name": "n", "type": "int"}, {"name": "next", "type": ["null", "L"]}]}`
	suit     = `{"type": "enum", "name": "Suit", "symbols": ["CLUBS", "HEARTS"]}`
	span     = `{"type": "fixed", "name": "D", "size": 12, "logicalType": "duration"}`
	someUUID = "30313233-3435-3637-3839-616263646566"
)

// Each of these values is also written back as it came.
var twoWay = []struct{ avro, data, column, value string }{
	{`"boolean"`, "\x01", "bool", "t"},
	{`"int"`, long(-7), "int2", "-7"},
	{`"long"`, long(math.MinInt64), "int8", "-9223372036854775808"},
	{`"long"`, long(1<<53 + 1), "numeric", "9007199254740993"},
	{`"float"`, "\xcd\xcc\x8c\x3f", "float4", "1.1"},
	{`"float"`, "\xcd\xcc\x8c\x3f", "float8", "1.100000023841858"},
	{`"double"`, double(math.Inf(-1)), "float8", "-Infinity"},
	{`"double"`, double(1 << 62), "int8", "4611686018427387904"},
	{`"string"`, str("žluť"), "text", "žluť"},
	{`"string"`, str(`{"a": 1}`), "jsonb", `{"a": 1}`},
	{`"bytes"`, str("\x00\xff"), "bytea", `\x00ff`},
	{`"bytes"`, str("text"), "text", "text"},
	{suit, long(1), "text", "HEARTS"},
	{`{"type": "fixed", "name": "F", "size": 2}`, "ab", "bytea", `\x6162`},
	{`["null", "long"]`, long(0), "int8", "null"},
	{`["long", "null"]`, long(0, 5), "int8", "5"},
	{`["null", "string", "int", "long"]`, long(3, 1<<40), "int8", "1099511627776"},
	{`{"type": "array", "items": ["null", "int"]}`, long(2, 1, 4, 0, 0), "int4[]", "{4,NULL}"},
	{`{"type": "map", "values": "long"}`, long(1) + str("a") + long(2, 0), "jsonb", `{"a": 2}`},
	{list, long(1, 1, 2, 0), "jsonb", `{"n": 1, "next": {"n": 2, "next": null}}`},
	{price, str("\xfe\x1d\xc6"), "numeric", "-1234.50"},
	{price, str("\x00\x80\x00\x00\x00\x00\x00\x00\x00"), "numeric", "92233720368547758.08"},
	{`{"type": "fixed", "name": "F", "size": 16, "logicalType": "decimal", "precision": 38, "scale": 1}`, strings.Repeat("\xff", 16), "numeric", "-0.1"},
	{logical("bytes", "big-decimal"), str(str("\x7b") + long(2)), "numeric", "1.23"},
	{logical("string", "uuid"), str(someUUID), "uuid", someUUID},
	{`{"type": "fixed", "name": "U", "size": 16, "logicalType": "uuid"}`, "0123456789abcdef", "uuid", someUUID},
	{span, "\x0e\x00\x00\x00\x02\x00\x00\x00\xdc\x05\x00\x00", "interval", "1 year 2 mons 2 days 00:00:01.5"},
	{logical("int", "date"), long(-1), "date", "1969-12-31"},
	{logical("int", "date"), long(math.MaxInt32), "date", "infinity"},
	{logical("int", "time-millis"), long(3723456), "time", "01:02:03.456"},
	{logical("long", "time-micros"), long(86400e6), "time", "24:00:00"},
	{logical("long", "timestamp-millis"), long(-1), "timestamptz", "1969-12-31 23:59:59.999+00"},
	{logical("long", "timestamp-millis"), long(1500), "timestamp", "1970-01-01 00:00:01.5"},
	{logical("long", "timestamp-millis"), long(1500), "int8", "1500"},
	{logical("long", "timestamp-micros"), long(math.MinInt64), "timestamptz", "-infinity"},
	{logical("long", "timestamp-nanos"), long(1000), "timestamptz", "1970-01-01 00:00:00.000001+00"},
	{logical("long", "local-timestamp-millis"), long(-1e14), "timestamp", "1200-02-15 14:13:20 BC"},
	{logical("long", "local-timestamp-micros"), long(1), "timestamptz", "1970-01-01 00:00:00.000001+00"},
	{logical("long", "local-timestamp-nanos"), long(2000), "text", "1970-01-01T00:00:00.000002"},
	{logical("long", "of-the-future"), long(3), "int4", "3"},
}

func TestEveryTypeIsReadAndWritten(t *testing.T) {
	for _, c := range twoWay {
		t.Run(c.column, func(t *testing.T) {
			schema := mustParse(t, recordOf(c.avro))
			datumtest.Expect(t, datumtest.Decode(t, schema, "v "+c.column, []byte(c.data)), c.value)
			if written, err := datumtest.Encode(t, schema, "v "+c.column, c.value); err != nil || string(written) != c.data {
				t.Errorf("%s as %s is %x, %v; want %x", c.value, c.avro, written, err, c.data)
			}
		})
	}
}

func TestReading(t *testing.T) {
	for _, c := range []struct{ avro, data, column, want string }{
		{`{"type": "array", "items": "int"}`, long(-1, 1, 7, 1, 8, 0), "int8[]", "{7,8}"},
		{logical("long", "timestamp-nanos"), long(1500), "timestamptz", "1970-01-01 00:00:00.000002+00"},
		{logical("long", "timestamp-nanos"), long(-1), "jsonb", `"1969-12-31T23:59:59.999999999Z"`},
		{`"double"`, double(math.NaN()), "jsonb", `"NaN"`},
		{price, str("\x64"), "int4", "1"},
		{price, str("\x65"), "int4", "22P02 ...1.01"},
		{`"long"`, long(1 << 31), "int4", `22003 ...field "v": value 2147483648 is out of range`},
		{`"long"`, long(20240101), "date", "42804 ...an integer cannot be converted to date"},
		{`"long"`, long(1), "timestamptz", "42804 ...cannot be converted"},
		{logical("long", "timestamp-millis"), long(1 << 62), "timestamptz", "22008 ...out of range"},
		{`"string"`, str("\xff"), "text", "22021 ...invalid byte sequence"},
		{`"string"`, long(1 << 60), "text", "22P03 ...ends too soon"},
		{`"string"`, long(-1), "text", "22P03 ...ends too soon"},
		{`"int"`, long(1 << 40), "int8", "22P03 ...32 bits"},
		{`"int"`, long(1, 2), "int8", "22P03 ...1 bytes follow"},
		{`["null", "int"]`, long(2), "int8", "22P03 ...no member 2"},
		{`{"type": "array", "items": "null"}`, long(1<<60, 0), "jsonb", "54000 ...too many values"},
		{`{"type": "array", "items": "null"}`, long(math.MinInt64, 0, 0), "jsonb", "54000 ...too many values"},
		{list, strings.Repeat(long(1, 1), 100000), "jsonb", "54001 ...nested"},
		{`"R"`, "", "jsonb", "54001 ...nested"},
		{`{"type": "fixed", "name": "F", "size": 1000000000000}, "default": ""`, "", "bytea", "22P03 ...ends too soon"},
	} {
		datumtest.Expect(t, datumtest.Decode(t, mustParse(t, recordOf(c.avro)), "v "+c.column, []byte(c.data)), c.want)
	}
}

func TestWritingLosesNothingInSilence(t *testing.T) {
	for _, c := range []struct{ avro, column, value, want string }{
		{`"int"`, "int8", "2147483648", "22003 ...32 bits"},
		{`"long"`, "numeric", "1.5", "22003 ...exactly"},
		{`"float"`, "float8", "1e100", "22003 ...a float"},
		{`"long"`, "int8", "null", "22004 ...does not allow NULL"},
		{`"long"`, "text", "1", "42804 ...a string cannot be converted"},
		{price, "numeric", "1.234", "22003 ...decimal"},
		{price, "numeric", "NaN", "22003 ...decimal"},
		{price, "numeric", "1e28", "22003 ...decimal"},
		{suit, "text", "STARS", `22000 ...no symbol "STARS"`},
		{span, "interval", "-1 day", "22000 ...cannot hold"},
		{logical("long", "timestamp-millis"), "timestamptz", "2024-01-01 00:00:00.0001", "22003 ...unit of time"},
		{list, "jsonb", `{"n": 1, "other": 2}`, `42703 ...no field for "other"`},
	} {
		_, err := datumtest.Encode(t, mustParse(t, recordOf(c.avro)), "v "+c.column, c.value)
		if err == nil {
			t.Fatalf("%s was written as %s", c.value, c.avro)
		}
		datumtest.Expect(t, formattest.ShowError(err), c.want)
	}
}

func TestFieldsWithoutColumnsTakeTheirDefaults(t *testing.T) {
	const fields = `{"type": "record", "name": "R", "fields": [{"name": "ID", "type": "int"}, {"name": "maybe", "type": ["string", "null"]},
		{"name": "big", "type": ["null", "long"], "default": 9007199254740993}, {"name": "b", "type": "bytes", "default": "\u00ff"},
		{"name": "l", "type": ` + list + `, "default": {"n": 3}}, {"name": "a", "type": {"type": "array", "items": "double"}, "default": [1, 2.5]}`
	schema := mustParse(t, "\ufeff"+fields+"]}\r\n")
	message, err := datumtest.Encode(t, schema, "id int4", "1")
	if err != nil {
		t.Fatal(err)
	}
	datumtest.Expect(t, datumtest.Decode(t, schema, "", message),
		`{"a": [1, 2.5], "b": "\\xff", "l": {"n": 3, "next": null}, "ID": 1, "big": 9007199254740993, "maybe": null}`)
	datumtest.Damage(t, schema, message)

	_, err = datumtest.Encode(t, mustParse(t, fields+`, {"name": "must", "type": "int"}]}`), "id int4", "1")
	datumtest.Expect(t, formattest.ShowError(err), `42703 ...no column for the schema's field "must"`)
}

func TestInvalidSchemas(t *testing.T) {
	for _, text := range []string{"", "events.avsc", recordOf(`"Unknown"`), strings.Repeat("[", 1<<19), `"` + strings.Repeat("x", MaxSchemaSize) + `"`} {
		if _, err := Parse(text); err == nil || !strings.HasPrefix(err.Error(), "invalid Avro schema") {
			t.Errorf("%.20s gives %v", text, err)
		}
	}
}

func TestAgreesWithTheLibrary(t *testing.T) {
	const text = `{"type": "record", "name": "R", "fields": [{"name": "n", "type": "long"}, {"name": "d", "type": ` + price + `},
		{"name": "at", "type": {"type": "long", "logicalType": "timestamp-micros"}}]}`
	const columns = "n int8, d numeric, at timestamptz"
	ours, theirs := mustParse(t, text), avro.MustParse(text)
	rapid.Check(t, func(r *rapid.T) {
		n, at := rapid.Int64().Draw(r, "n"), time.UnixMicro(rapid.Int64Range(-5e16, 2e17).Draw(r, "at")).UTC()
		unscaled := new(big.Int).Lsh(big.NewInt(rapid.Int64().Draw(r, "unscaled")), rapid.UintRange(0, 30).Draw(r, "shift"))
		d := new(big.Rat).SetFrac(unscaled, big.NewInt(100))
		row := fmt.Sprintf("%d|%s|%s+00", n, d.FloatString(2), at.Format("2006-01-02 15:04:05.999999"))
		message, err := datumtest.Encode(t, ours, columns, row)
		var read struct {
			N  int64     `avro:"n"`
			D  *big.Rat  `avro:"d"`
			At time.Time `avro:"at"`
		}
		if err == nil {
			err = avro.Unmarshal(theirs, message, &read)
		}
		if err != nil || read.N != n || read.D.Cmp(d) != 0 || !read.At.Equal(at) {
			r.Fatalf("%s is read as %v, %v", row, read, err)
		}
		if got := datumtest.Decode(t, ours, columns, message); got != row {
			r.Fatalf("%s comes back as %s", row, got)
		}
	})
}
