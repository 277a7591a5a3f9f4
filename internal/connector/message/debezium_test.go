package message

import (
	"encoding/base64"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/sr"

	"aurora-sql/catalog"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/formattest"
	"aurora-sql/internal/value/types"
)

func sampleLines(name string) []string {
	return strings.Split(strings.TrimSuffix(string(must(os.ReadFile("testdata/debezium/"+name))), "\n"), "\n")
}

// samples gives the events of a table as one of Debezium's converters wrote them, and a source for them.
func samples(t *testing.T, table, converter, columns string) (spec *driver.Spec, records []record) {
	spec = keyedSpec(columns, "envelope", "debezium")
	decode := func(field string) []byte {
		switch {
		case field == "":
			return nil
		case converter == "avro":
			return must(base64.StdEncoding.DecodeString(field))
		}
		return []byte(field)
	}
	for _, line := range sampleLines(table + "." + converter + ".tsv") {
		key, value, _ := strings.Cut(line, "\t")
		records = append(records, record{decode(key), decode(value)})
	}
	if converter == "avro" {
		fake := fakeRegistry(t)
		for i, text := range sampleLines("schemas.jsonl") {
			fake.SeedSchema(strconv.Itoa(i), 1, i+1, sr.Schema{Schema: text})
		}
		spec.Options.Given["format"], spec.Options.Given["registry"] = "avro", fake.URL()
	}
	return spec, records
}

var converters = []string{"json", "wrapped", "avro"}

func TestDebeziumsOperations(t *testing.T) {
	for _, converter := range converters {
		spec, records := samples(t, "things", converter, "id int4, name text, small int2, level int4")
		want := []string{`1|žluť "q"|-3|1`, "2|nulls|null|null", "3|odd|null|7", "2|renamed|null|null",
			"- 2|null|null|null", "", "4|renamed|null|null", // a changed key
			"- 3|null|null|null", "",
			"- 4|null|null|null; 4|renamed|5|null", "- 4|null|null|null", "", // with REPLICA IDENTITY FULL
			"null|null|null|null truncates"}
		if converter == "avro" { // this converter puts a column's default in place of NULL
			for _, i := range []int{1, 3, 6, 9} {
				want[i] = strings.TrimSuffix(want[i], "null") + "7"
			}
		}
		expectEach(t, decodeRecords(t, spec, records...), want...)
	}
}

func TestDebeziumsValues(t *testing.T) {
	const columns = "id int4, big int8, yes bool, single float4, double float8, price numeric, wide numeric, free numeric, day date, clock time, local timestamp, " +
		"instant timestamptz, span interval, doc jsonb, code uuid, blob bytea, feeling text, counts int4[], days date[], prices numeric[], tags text[]"
	for _, converter := range converters {
		spec, records := samples(t, "things", converter, columns)
		if converter == "json" {
			spec.Options.Given["timestamp_unit"], spec.Options.Given["decimal_encoding"] = "microseconds", "base64"
			spec.Columns[5].Type, spec.Columns[6].Type, spec.Columns[19].Type = types.NumericOf(12, 2), types.NumericOf(40, 10), types.NumericOf(6, 2).Array()
		}
		expectEach(t, decodeRecords(t, spec, records[0], records[2]),
			`1|9007199254740993|t|1.1|0.1|-1234.50|123456789012345678901234567890.0123456789|3.14159|2024-02-29|13:14:15.123456|2024-02-29 13:14:15.123456|`+
				`2024-02-29 11:14:15.123456+00|51:04:05.678901|{"a": [1, null]}|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|\x00ff10|glad|{1,NULL,3}|{2024-01-01}|{1.50,-0.01}|{a,"b c"}`,
			"3|null|null|NaN|-Infinity|null|null|null|0044-03-15 BC|null|infinity|-infinity"+strings.Repeat("|null", 9))
	}
	for _, converter := range converters[1:] {
		spec, records := samples(t, "things", converter, "id int4, clock3 time, local3 timestamp")
		expectEach(t, decodeRecords(t, spec, records[0]), "1|01:02:03.456|1969-12-31 23:59:59.999")
	}
}

func TestValuesWithoutASchemaAreNotGuessed(t *testing.T) {
	for _, c := range []struct{ column, value, encoding, want string }{
		{"timestamp", "1709212455123", "", "22007 ...unit is not known"},
		{"time", "3723456", "", "22007 ...unit is not known"},
		{"numeric", `"/h3G"`, "", "22P02 ...may be a decimal in base64"},
		{"numeric", `"1234"`, "", "22P02 ...may be a decimal in base64"},
		{"numeric", `"1234"`, "string", "1|1234"},
		{"numeric", `"1234"`, "base64", "22P02 ...needs a column with a scale"},
		{"int8", `"1234"`, "base64", "1|-2658824"},
		{"numeric", `"12.50"`, "", "1|12.50"},
		{"numeric", "12.50", "", "1|12.50"},
		{"float8", `"Infinity"`, "", "1|Infinity"},
		{"numeric[]", "[" + strings.Repeat("1e100000,", 100000) + "1]", "", "54000 ...too large"},
		{"bytea", `"no!"`, "", "22P02 ...not in base64"},
	} {
		spec := keyedSpec("id int4, v "+c.column, "envelope", "debezium")
		if c.encoding != "" {
			spec.Options.Given["decimal_encoding"] = c.encoding
		}
		expectEach(t, decodeRecords(t, spec, record{value: []byte(`{"op": "c", "after": {"id": 1, "v": ` + c.value + `}}`)}), c.want)
	}
}

func TestUnchangedValuesAreKeptAndNeverStored(t *testing.T) {
	for _, converter := range converters {
		spec, records := samples(t, "toast", converter, "id int4, n int4, essay text, blob bytea, doc jsonb, tags text[], counts int4[], bigs int8[], codes uuid[]")
		expectEach(t, decodeRecords(t, spec, records[1], records[4]),
			"1|2"+strings.Repeat("|null", 7)+" keeps essay keeps blob keeps doc keeps tags keeps counts keeps bigs keeps codes",
			`22000 ...field "essay": Debezium has left out`)
		spec.Columns, spec.Whole = formattest.Columns("value jsonb"), true
		expectEach(t, decodeRecords(t, spec, records[1]), "22000 ...Debezium has left out")
	}
}

func TestAsSelectIsGivenTheRow(t *testing.T) {
	for _, converter := range converters[1:] {
		spec, records := samples(t, "things", converter, "value jsonb")
		spec.Whole = true
		got := decodeRecords(t, spec, records[0], records[4])
		for _, field := range []string{`"price": -1234.50`, `"day": "2024-02-29"`, `"doc": {"a": [1, null]}`, `"blob": "\\x00ff10"`, `"span": "PT51H4M5.678901S"`} {
			if !strings.Contains(got[0], field) {
				t.Errorf("%s lacks %s", got[0], field)
			}
		}
		expectEach(t, got[1:], `- {"id": 2, ...`)
	}
}

func TestOddEvents(t *testing.T) {
	spec := keyedSpec("id int4, v text", "envelope", "debezium")
	for _, c := range []struct{ key, value, want string }{
		{`{"id": 1}`, `{"op": "d", "before": null}`, "- 1|null"},
		{`{"schema": {"type": "struct"}, "payload": {"id": 1}}`, `{"op": "d", "before": {"id": null}}`, "- 1|null"},
		{`{"other": 1, "v": 2}`, `{"op": "d"}`, "23502 ...which row to delete"},
		{"", `{"op": "u", "before": {"id": 1}, "after": {"id": 2, "v": "b"}}`, "- 1|null; 2|b"},
		{"", `{"op": "u", "before": {"id": 1}, "after": {"id": "x"}}`, `22P02 ...field "id"`},
		{"", `{"op": "c", "after": {"id": 1, "v": "payload"}}`, "1|payload"},
		{"", `{"payload": {"op": "r", "after": {"ID": 1}}, "schema": null}`, "1|absent"},
		{"", `{"schema": null, "payload": null}`, ""},
		{"", `{"op": "m"}`, ""},
		{"", `{"op": "c"}`, "22000 ...no row"},
		{"", `{"op": "x"}`, `22000 ...its op is "x"`},
		{"", `{"id": 1}`, "22000 ...no field op"},
		{"", `{"schema": {"fields": [null]}, "payload": {}}`, "22000 ...not one of Kafka Connect"},
		{"", `{"payload": `, "22P02 ...json"},
		{"", strings.Repeat("[", 900) + strings.Repeat("]", 900), "54001 ...nested"},
	} {
		expectEach(t, decodeRecords(t, spec, record{[]byte(c.key), []byte(c.value)}), c.want)
	}
}

func TestEventsOfASink(t *testing.T) {
	spec := keyedSpec("id int4, b bytea", "envelope", "debezium")
	spec.Relation = &catalog.Relation{Name: "t"}
	rows := formattest.Rows(t, spec.Columns, `1|\x00; 2|null; 2|\xff; 3|null`)
	rows.Ops = []format.Op{format.Insert, format.UpdateBefore, format.UpdateAfter, format.Delete}
	var got []string
	for _, r := range encodeChunk(t, spec, &driver.Chunk{Rows: rows, Position: 9, Time: 1000}) {
		got = append(got, string(r.key)+" "+string(r.value))
	}
	const source = `"source":{"connector":"aurora-sql","name":"c","ts_ms":946684800001,"snapshot":"false","table":"t","position":9}`
	expectEach(t, got,
		`{"id":1} {"before":null,"after":{"id":1,"b":"AA=="},`+source+`,"op":"c","ts_ms":946684800001}`,
		`{"id":2} {"before":{"id":2,"b":null},"after":{"id":2,"b":"/w=="},`+source+`,"op":"u","ts_ms":946684800001}`,
		`{"id":3} {"before":{"id":3,"b":null},"after":null,`+source+`,"op":"d","ts_ms":946684800001}`)

	rows.Truncate(1)
	if first := encodeChunk(t, spec, &driver.Chunk{Rows: rows, Initial: true})[0].value; !strings.Contains(string(first), `"op":"r"`) {
		t.Errorf("a row of the snapshot is %s", first)
	}
}
