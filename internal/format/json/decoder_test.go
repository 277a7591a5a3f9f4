package json_test

import (
	"fmt"
	"strings"
	"testing"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/formattest"
	"aurora-sql/internal/format/json"
	"aurora-sql/internal/value/jsontext"
	"aurora-sql/internal/value/types"
)

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestMessages(t *testing.T) {
	columns := formattest.Columns("a int4, b text")
	decoder := json.NewDecoder(columns, format.Settings{})
	for _, c := range [][2]string{
		{`{"a":1,"b":"x"}`, "1|x"},
		{`{"a": 1, "b": "x"}`, "1|x"},
		{"\xef\xbb\xbf {\r\n\t\"b\" : \"x\" ,\r\n" + strings.Repeat(" ", 200) + "\"a\" : -1\r\n}\r\n", "-1|x"},
		{`{"a":null}`, "null|absent"},
		{`{"x":{"a":[1,{"b":"}"}]},"b":"\u00e4\ud83d\ude00\n\/é"}`, "absent|ä😀\n/é"},
		{`{"\u0061":1}`, "1|absent"},
		{`{"a":1,"b":"x","a":2,"b":null}`, "2|null"},
		{`{"a":"x","b":null,"a":2,"b":"y"}`, "2|y"},
		{`{"A":1,"B":"x"}`, "1|x"},
		{`{"a":1,"A":2,"B":"x","b":"y"}`, "1|y"},
		{`[{"a":1},{"b":"x"} ]`, "1|absent; absent|x"},
		{` [ ] `, ""},
		{`{"a":1,"x":` + nested(jsontext.MaxDepth-1) + `}`, "1|absent"},
		{`{"a":1,"x":` + nested(jsontext.MaxDepth) + `}`, `54001 field "x": JSON value is nested too deeply`},
		{nested(1 << 20), "54001 JSON value is nested too deeply"},
		{`{}`, "42703 no field matches a column"},
		{`{"x":1}`, "42703 no field matches a column"},
		{`[{"a":1},{"a":"x"}]`, `22P02 field "a": invalid input syntax for type integer: "x"`},
		{`{"a":2,"a":"x"}`, `22P02 field "a": invalid input syntax for type integer: "x"`},
		{`{"b":"\u0000"}`, `22P05 field "b": unsupported Unicode escape sequence`},
		{`{"b":"\ud83d"}`, `22P02 field "b": invalid input syntax for type json`},
		{`{"b":"\ude00\ud83d"}`, `22P02 field "b": invalid input syntax for type json`},
		{"{\"a\":1,\"x\":\"\xff\"}", `22021 field "x": invalid byte sequence for encoding "UTF8": 0xff`},
		{"{\"a\":1}\x00", `22021 invalid byte sequence for encoding "UTF8": 0x00`},
		{`{"a":1} x`, "22P02 invalid input syntax for type json"},
		{`{"a":1}{"a":1}`, "22P02 invalid input syntax for type json"},
		{`{"a":1,}`, "22P02 invalid input syntax for type json"},
		{`{"a":01}`, "22P02 invalid input syntax for type json"},
		{`{"a":1`, "22P02 invalid input syntax for type json"},
		{``, "22P02 invalid input syntax for type json"},
		{`null`, "22023 expected a JSON object, but found a value of type null"},
		{`[[{"a":1}]]`, "22023 expected a JSON object, but found a value of type array"},
	} {
		for range 2 { // the second time, the decoder expects what it gets
			if got := formattest.Decode(t, decoder, columns, c[0]); got != c[1] {
				t.Errorf("%.80q gave %q, want %q", c[0], got, c[1])
			}
		}
	}
}

func TestValuesThatPostgreSQLReadsOtherwise(t *testing.T) {
	for _, c := range []struct {
		column, unit, value, want string
	}{
		{"int4", "", "1.0", "1"},
		{"int4", "", "-12.50e1", "-125"},
		{"int2[]", "", "[1.00,null,2e2]", "{1,NULL,200}"},
		{"int4", "", "1.5", `22P02 field "v": invalid input syntax for type integer: "1.5"`},
		{"int2", "", "32768.0", `22003 field "v": value "32768" is out of range for type smallint`},
		{"float8", "", "-0", "-0"},
		{"json", "", `{"b":1,  "a":2}`, `{"b":1,  "a":2}`},
		{"timestamptz", "", "20240101", `22007 field "v": a number is given for a timestamp, but its unit is not known`},
		{"timestamp[]", "", "[1]", `22007 field "v": a number is given for a timestamp, but its unit is not known`},
		{"timestamptz", "seconds", "1700000000.25", "2023-11-14 22:13:20.25+00"},
		{"timestamptz", "seconds", "1.7e9", "2023-11-14 22:13:20+00"},
		{"timestamptz", "milliseconds", "1700000000123", "2023-11-14 22:13:20.123+00"},
		{"timestamptz", "milliseconds", `"1700000000123"`, "2023-11-14 22:13:20.123+00"},
		{"timestamptz", "milliseconds", `"2023-11-14"`, "2023-11-14 00:00:00+00"},
		{"timestamp", "microseconds", "-1", "1969-12-31 23:59:59.999999"},
		{"timestamp", "nanoseconds", "1700000000123456789", "2023-11-14 22:13:20.123457"},
		{"timestamp", "nanoseconds", "1999", "1970-01-01 00:00:00.000002"},
		{"timestamp", "seconds", "999999999999999", `22008 field "v": timestamp out of range: 999999999999999 seconds`},
		{"timestamp", "seconds", "-999999999999", `22008 field "v": timestamp out of range: -999999999999 seconds`},
	} {
		columns := formattest.Columns("v " + c.column)
		decoder := json.NewDecoder(columns, format.Settings{TimestampUnit: format.TimeUnit(c.unit)})
		if got := formattest.Decode(t, decoder, columns, `{"v":`+c.value+`}`); got != c.want {
			t.Errorf("%s as %s gave %q, want %q", c.value, c.column, got, c.want)
		}
	}
}

func TestUnknownFieldsCanBeRefused(t *testing.T) {
	columns := formattest.Columns("ab int4, aB int4")
	decoder := json.NewDecoder(columns, format.Settings{RefusesUnknown: true})
	for _, c := range [][2]string{{`{"aB":1}`, "absent|1"}, {`{"aB":1,"AB":2}`, `42703 field "AB" matches no column`}} {
		if got := formattest.Decode(t, decoder, columns, c[0]); got != c[1] {
			t.Errorf("%s gave %q, want %q", c[0], got, c[1])
		}
	}
}

func TestASmallMessageCannotTakeMuchMemory(t *testing.T) {
	var wide []format.Column
	for i := range 1000 {
		wide = append(wide, format.Column{Name: fmt.Sprint("v", i), Type: types.Int8.Type()})
	}
	many := func(object string, n int) string { return "[" + strings.Repeat(object+",", n) + object + "]" }
	for message, columns := range map[string][]format.Column{
		many(`{"v0":1}`, 100000):            wide,
		many(`{"v":"x"}`, 100):              {{Name: "v", Type: types.Bpchar.WithLength(1 << 20)}},
		`{"v":` + many(`"x"`, 100) + `}`:    {{Name: "v", Type: types.Bpchar.WithLength(1 << 20).Array()}},
		`{"v":` + many(`1e4000`, 3e4) + `}`: formattest.Columns("v numeric[]"),
	} {
		err := json.NewDecoder(columns, format.Settings{}).Decode(t.Context(), []byte(message), format.NewRows(format.Types(columns)))
		if !sqlerr.Is(err, sqlerr.ProgramLimitExceeded) {
			t.Errorf("%.30s gave %v", message, err)
		}
	}
}
