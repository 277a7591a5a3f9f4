package protobuf

import (
	"bytes"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"

	"aurora-sql/internal/format/datum"
	"aurora-sql/internal/format/datum/datumtest"
	"aurora-sql/internal/format/formattest"
)

const proto3 = `syntax = "proto3"; package p;
	import "google/protobuf/timestamp.proto"; import "google/protobuf/duration.proto"; import "google/protobuf/wrappers.proto";
	import "google/protobuf/struct.proto"; import "google/type/date.proto"; import "google/type/timeofday.proto";
	import "confluent/type/decimal.proto"; import "confluent/meta.proto";
	enum Suit { CLUBS = 0; HEARTS = 1; }`

func mustParse(t testing.TB, text string) *Message {
	t.Helper()
	schema, err := Parse(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	message, err := schema.Message("")
	if err != nil {
		t.Fatal(err)
	}
	return message
}

// marshal has Google's library write a message that is given in the text format.
func marshal(t testing.TB, m *Message, text string) []byte {
	t.Helper()
	message := dynamicpb.NewMessage(m.descriptor)
	if err := prototext.Unmarshal([]byte(text), message); err != nil {
		t.Fatal(err)
	}
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestEveryTypeIsReadAndWrittenAsTheLibraryDoes(t *testing.T) {
	for _, c := range []struct{ proto, text, column, value string }{
		{"int32", "v: -1", "int4", "-1"},
		{"int32", "", "int4", "0"},
		{"string", "", "text", ""},
		{"Suit", "", "text", "CLUBS"},
		{"optional int32", "", "int4", "null"},
		{"optional int32", "v: 0", "int4", "0"},
		{"int64", "v: -9223372036854775808", "int8", "-9223372036854775808"},
		{"uint32", "v: 4294967295", "int8", "4294967295"},
		{"uint64", "v: 18446744073709551615", "numeric", "18446744073709551615"},
		{"sint32", "v: -2147483648", "int4", "-2147483648"},
		{"sint64", "v: -5", "int8", "-5"},
		{"fixed32", "v: 4294967295", "int8", "4294967295"},
		{"fixed64", "v: 18446744073709551615", "numeric", "18446744073709551615"},
		{"sfixed32", "v: -3", "int2", "-3"},
		{"sfixed64", "v: -3", "int8", "-3"},
		{"float", "v: 1.1", "float4", "1.1"},
		{"double", "v: -0.0", "float8", "-0"},
		{"double", "v: inf", "float8", "Infinity"},
		{"bool", "v: true", "bool", "t"},
		{"string", `v: "žluť"`, "text", "žluť"},
		{"string", `v: "1.50"`, "numeric", "1.50"},
		{"bytes", `v: "\0"`, "bytea", `\x00`},
		{"Suit", "v: HEARTS", "text", "HEARTS"},
		{"Suit", "v: HEARTS", "int4", "1"},
		{"Suit", "v: 7", "int4", "7"},
		{"repeated sint32", "v: [0, -1]", "int4[]", "{0,-1}"},
		{"repeated double", "v: [0.5]", "float8[]", "{0.5}"},
		{"repeated string", `v: ["", "b"]`, "text[]", `{"",b}`},
		{"repeated int32", "", "int4[]", "{}"},
		{"map<string, int64>", `v {key: "a" value: 0}`, "jsonb", `{"a": 0}`},
		{"map<sint32, Suit>", `v {key: -1 value: HEARTS}`, "jsonb", `{"-1": "HEARTS"}`},
		{"map<bool, M>", `v {key: true value {}}`, "jsonb", `{"true": {"v": {}}}`},
		{"M", "v {v {}}", "jsonb", `{"v": {"v": null}}`},
		{"repeated M", "v {} v {v {}}", "jsonb", `[{"v": []}, {"v": [{"v": []}]}]`},
		{"google.protobuf.Timestamp", "v {seconds: -1 nanos: 500000000}", "timestamptz", "1969-12-31 23:59:59.5+00"},
		{"google.protobuf.Timestamp", "v {}", "timestamp", "1970-01-01 00:00:00"},
		{"google.protobuf.Timestamp", "", "timestamptz", "null"},
		{"google.protobuf.Duration", "v {seconds: -3661 nanos: -500000000}", "interval", "-01:01:01.5"},
		{"google.protobuf.Int64Value", "v {}", "int8", "0"},
		{"google.protobuf.StringValue", `v {value: "a"}`, "text", "a"},
		{"google.protobuf.Value", `v {string_value: "1"}`, "jsonb", `"1"`},
		{"google.protobuf.Struct", `v {fields {key: "a" value {list_value {values {null_value: NULL_VALUE} values {number_value: 0} values {bool_value: true}}}}}`,
			"jsonb", `{"a": [null, 0, true]}`},
		{"google.type.Date", "v {year: 2024 month: 2 day: 29}", "date", "2024-02-29"},
		{"google.type.TimeOfDay", "v {hours: 13 seconds: 5 nanos: 1000}", "time", "13:00:05.000001"},
		{"confluent.type.Decimal", `v {value: "\xfe\x1d\xc6" scale: 2}`, "numeric", "-1234.50"},
	} {
		t.Run(c.proto, func(t *testing.T) {
			m := mustParse(t, proto3+"message M { "+c.proto+` v = 1 [(confluent.field_meta) = {params: [{key: "k", value: "v"}]}]; }`)
			data := marshal(t, m, c.text)
			datumtest.Expect(t, datumtest.Decode(t, m, "v "+c.column, data), c.value)
			if written, err := datumtest.Encode(t, m, "v "+c.column, c.value); err != nil || !bytes.Equal(written, data) {
				t.Errorf("%s is written as %x, %v; want %x", c.value, written, err, data)
			}
		})
	}
}

const rich = proto3 + `message M {
	int32 n = 1; repeated int32 list = 2; M inner = 3; oneof choice { string a = 4; M b = 5; } map<string, int32> counts = 6;
	google.protobuf.Timestamp at = 7; google.protobuf.Duration long = 8; google.protobuf.Value any = 9;
}`

func TestMessagesThatAreJoinedAreMerged(t *testing.T) {
	m := mustParse(t, rich)
	parts := []string{`n: 1 list: 1 inner {n: 5 list: 7} b {n: 1} counts {key: "k" value: 1} at {seconds: 1 nanos: 1}`, `a: "x" long {nanos: -1}`,
		`n: 2 list: 2 inner {list: 8} b {list: 9} counts {key: "k" value: 2} any {string_value: "s"}`}
	var joined []byte
	for _, part := range parts {
		joined = append(joined, marshal(t, m, part)...)
	}
	joined = append(joined, "\x10\x03\xa0\x06\x01"...) // an element that is not packed, and an unknown field
	merged := dynamicpb.NewMessage(m.descriptor)
	if err := proto.Unmarshal(joined, merged); err != nil {
		t.Fatal(err)
	}
	datumtest.Expect(t, datumtest.Decode(t, m, "", joined), datumtest.Decode(t, m, "", marshal(t, m, prototext.MarshalOptions{}.Format(withoutUnknown(merged)))))
	datumtest.Expect(t, datumtest.Decode(t, m, "n int4, list int4[], a text, at text, long text, more int4", joined),
		"2|{1,2,3}|null|1970-01-01T00:00:01.000000001Z|PT-0.000000001S|absent")
	datumtest.Damage(t, m, joined)
}

func withoutUnknown(m *dynamicpb.Message) proto.Message {
	m.SetUnknown(nil)
	return m
}

func TestProto2(t *testing.T) {
	m := mustParse(t, `syntax = "proto2"; message M {
		required int32 id = 1; optional string s = 2 [default = "none"]; optional int32 n = 3; optional group G = 4 { repeated int32 x = 1; } }`)
	const columns = "id int4, s text, n int4, g jsonb"
	datumtest.Expect(t, datumtest.Decode(t, m, columns, marshal(t, m, "id: 0 G {x: 1 x: 2}")), `0|none|null|{"x": [1, 2]}`)
	datumtest.Expect(t, datumtest.Decode(t, m, columns, nil), `22P03 ...required field "id"`)
	if written, err := datumtest.Encode(t, m, columns, `0|null|null|{"x": [1, 2]}`); err != nil || !bytes.Equal(written, marshal(t, m, "id: 0 G {x: 1 x: 2}")) {
		t.Errorf("the row is written as %x, %v", written, err)
	}
}

func TestBadMessages(t *testing.T) {
	m := mustParse(t, rich)
	var deep []byte
	for range datum.MaxDepth {
		deep = protowire.AppendBytes([]byte{0x1a}, deep)
	}
	for message, want := range map[string]string{
		"\x0a\x01x":                        `22P03 ...field "n" is not of the schema's type`,
		"\x22\xff\xff\xff\xff\xff\x7f":     "22P03 ...cut short",
		"\x12\x01\x80":                     "22P03 ...cut short",
		"\x00\x00\x00\x00\x01\x00":         "22P03 ...tag is not valid",
		"\x3a\x06\x10\xff\xff\xff\xff\x07": "22P03 ...a timestamp is out of range",
		"\x08\x80\x80\x80\x80\x20":         "22003 ...8589934592 is out of range",
		strings.Repeat("\x7b", 1<<20):      "22P03 ...cut short",
		string(deep):                       "54001 ...nested",
	} {
		datumtest.Expect(t, datumtest.Decode(t, m, "n int4", []byte(message)), want)
	}
}

func TestRowsThatCannotBeWritten(t *testing.T) {
	m := mustParse(t, rich)
	for _, c := range []struct{ columns, row, want string }{
		{"n int8", "2147483648", "22003 ...32 bits"},
		{"n bool", "t", "42804 ...a boolean cannot be converted"},
		{"list int4[]", "{1,NULL}", "22004 ...NULL"},
		{"a text, b jsonb", "x|{}", "22000 ...oneof"},
		{"at timestamptz", "infinity", "22008 ...out of range"},
		{"long interval", "1 month", "22003 ...a duration"},
		{"other int4", "1", `42703 ...no field for "other"`},
	} {
		_, err := datumtest.Encode(t, m, c.columns, c.row)
		if err == nil {
			t.Fatalf("%s was written", c.row)
		}
		datumtest.Expect(t, formattest.ShowError(err), c.want)
	}
}

func TestIndexesNameAMessage(t *testing.T) {
	schema, err := Parse("\ufeff"+`syntax = "proto3"; package p; message A { int32 a = 1; } message B { message C { int32 c = 1; } message D { int32 d = 1; } }`, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ name, indexes, want string }{{"", "\x00", `{"a": 5}`}, {"p.B.D", "\x04\x02\x02", `{"d": 5}`}, {"B.C", "\x04\x02\x00", `{"c": 5}`}} {
		m, err := schema.Message(c.name)
		if err != nil || string(m.AppendIndexes(nil)) != c.indexes {
			t.Fatalf("message %s: %v", c.name, err)
		}
		datumtest.Expect(t, datumtest.Decode(t, schema, "", []byte(c.indexes+"\x08\x05")), c.want)
	}
	for _, indexes := range []string{"", "\x01", "\x02", "\x02\x04", "\x02\x01", "\xfe\xff\xff\xff\x7f\x00"} {
		datumtest.Expect(t, datumtest.Decode(t, schema, "", []byte(indexes)), "22P03 ...indexes")
	}
}

func TestInvalidSchemas(t *testing.T) {
	for text, want := range map[string]string{
		"message M { int32 }":                        "22023 ...schema:1:19: syntax error",
		`import "protobuf_test.go";`:                 "22023 ...file does not exist",
		strings.Repeat("message M { /* } */", 50000): "22023 ...nested too deeply",
	} {
		_, err := Parse(text, nil)
		datumtest.Expect(t, formattest.ShowError(err), want)
	}
}
