package message_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/message"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/formattest"
	"aurora-sql/internal/value/train"
)

// specOf takes options such as "format=csv envelope=upsert".
func specOf(declared []driver.Option, options, columns string, key ...int) *driver.Spec {
	spec := &driver.Spec{Options: driver.Options{Declared: declared, Given: map[string]string{}}, Columns: formattest.Columns(columns), Key: key}
	for option := range strings.FieldsSeq(options) {
		name, value, _ := strings.Cut(option, "=")
		spec.Options.Given[name] = value
	}
	spec.Whole = spec.Columns[0].Name == "value"
	return spec
}

const missing = "<nil>"

func orNil(text string) []byte {
	if text == missing {
		return nil
	}
	return append([]byte{}, text...)
}

func TestSources(t *testing.T) {
	const upsert, byInt, byText = "envelope=upsert", "id int4, v text", "id text, v text"
	for _, c := range []struct{ options, columns, key, value, want string }{
		{"", byInt, "1", `{"v":"a"}`, "absent|a"},
		{"", byInt, "1", missing, "22004 message has no value"},
		{upsert, byInt, "ignored", `{"id":1,"v":"a"}`, "1|a"},
		{upsert, byInt, "42", `[{"v":"a"},{"id":1}]`, "42|a; 1|absent"},
		{upsert, byInt, `"42"`, missing, "- 42|null"},
		{upsert, byInt, ` {"ID": 42}`, missing, "- 42|null"},
		{upsert, byInt, missing, `{"v":"a"}`, "absent|a"},
		{upsert, byInt, missing, missing, "22004 message has neither a value nor a key"},
		{upsert, byInt, "null", missing, `23502 key of the message has no value for column "id"`},
		{upsert, byInt, "abc", `{"v":"a"}`, `22P02 key of the message: field "id": invalid input syntax for type integer: "abc"`},
		{upsert, byText, "abc", `[{"v":"a"},{"id":"x"},{"v":"b"}]`, "abc|a; x|absent; abc|b"},
		{upsert, byText, `"a\"bc"`, missing, `- a"bc|null`},
		{upsert, byText, "1e3", missing, "- 1e3|null"},
		{upsert, byText, "{abc}", missing, "- {abc}|null"},
		{upsert, byText, "", missing, "- |null"},
		{upsert, byText, `{"other":1}`, missing, "42703 key of the message: no field matches a column"},
		{upsert, "id date, v text", "2026-03-01", missing, "- 2026-03-01|null"},
		{upsert, "value jsonb", "1", missing, "- null"},
		{upsert, "value jsonb", "1", `[1, {"b":1,"a":2}]`, `[1, {"a": 2, "b": 1}]`},
		{upsert + " format=csv header=true", byText, "a,b", "v\nx", "a,b|x"},
		{upsert + " format=csv", byText, `"a""b"`, missing, `- a"b|null`},
		{upsert + " format=text", byInt, "42", "", "42|"},
		{upsert + " format=bytes", "id text, v bytea", `"k"`, "\x00", `"k"|\x00`},
		{"format=text", "n float8", missing, "21.5\n", "21.5"},
		{"format=csv timestamp_unit=seconds", "at timestamp", missing, "60", "1970-01-01 00:01:00"},
	} {
		spec := specOf(message.SourceOptions, c.options, c.columns, 0)
		decoder, err := message.NewDecoder(spec)
		if err != nil {
			t.Fatal(err)
		}
		got := formattest.Outcome(t, spec.Columns, func(into *format.Rows) error { return decoder.Decode(t.Context(), orNil(c.key), orNil(c.value), into) })
		if got != c.want {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}

func TestOptionsThatCannotWorkAreRefused(t *testing.T) {
	source := func(options, columns string, key ...int) error {
		_, err := message.NewDecoder(specOf(message.SourceOptions, options, columns, key...))
		return err
	}
	sink := func(options, columns string, key ...int) error {
		_, err := message.NewEncoder(specOf(message.SinkOptions, options, columns, key...), "topic")
		return err
	}
	for want, err := range map[string]error{
		`option "delimiter" does not apply to the format json`:               source("delimiter=;", "a text"),
		`option "timestamp_unit" does not apply to the format text`:          source("format=text timestamp_unit=seconds", "a text"),
		`option "timestamp_unit" does not apply to a source with AS SELECT`:  source("timestamp_unit=seconds", "value jsonb"),
		`option "format" cannot be text for 2 columns`:                       source("format=text", "a text, b text"),
		`option "envelope" needs a table with a primary key`:                 source("envelope=upsert", "a text"),
		`option "envelope" cannot be upsert without the option key`:          sink("envelope=upsert", "a text"),
		`option "format" cannot be bytes for column "a", whose type is text`: sink("format=bytes", "a text"),
		`option "format" cannot be text with a key of 2 columns`:             sink("format=text", "a text, b text, c text", 0, 1),
		`CSV delimiter must be a single one-byte character`:                  sink("format=csv delimiter=ab", "a text"),
	} {
		if fmt.Sprint(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestADeleteIsATombstoneUnlessAColumnTellsOfIt(t *testing.T) {
	for columns, want := range map[string]string{
		"id int4":                             `{"id":null} true`,
		"id int4, _diff int4, _position int8": `{"id":null} false`,
	} {
		spec := specOf(message.SinkOptions, "", columns, 0)
		rows := format.NewRows(format.Types(spec.Columns))
		for _, v := range rows.Columns {
			v.AppendNull()
		}
		rows.Len, rows.Ops = 1, []format.Op{format.Delete}
		var got string
		encoder, err := message.NewEncoder(spec, "topic")
		if err == nil {
			err = encoder.Encode(t.Context(), &driver.Chunk{Rows: rows}, func(key, value []byte, _ int) error {
				got = fmt.Sprintf("%s %t", key, value == nil)
				return nil
			})
		}
		if got != want || err != nil {
			t.Errorf("%s gave %s, %v", columns, got, err)
		}
	}
}

// randomChanges gives insertions, updates and deletions. Only an inserted row has values beside its key, and none is NULL.
func randomChanges(rng *rand.Rand, spec *driver.Spec) *format.Rows {
	changes := format.NewRows(format.Types(spec.Columns))
	for changes.Len < 200 {
		row := formattest.RandomRows(rng, spec.Columns, 1)
		if slices.ContainsFunc(row.Columns, (*train.Vector).MayHaveNulls) {
			continue
		}
		op := formattest.Pick(rng, format.Insert, format.UpdateAfter, format.Delete)
		for i, v := range changes.Columns {
			if op == format.Delete && !slices.Contains(spec.Key, i) {
				v.AppendNull()
			} else {
				v.AppendRow(row.Columns[i], 0)
			}
		}
		changes.SetOp(changes.Len, op)
		changes.Len++
	}
	return changes
}

func TestASourceReadsWhatASinkHasWritten(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, options := range []string{"format=json", "format=csv", "format=csv header=true null=NULL", "format=text", "format=bytes"} {
		for _, key := range []string{"text", "int8", "bytea", "jsonb", "timestamptz", "text[]", "text, other text"} {
			keys := []int{1, 2}[:1+strings.Count(key, ",")]
			if len(keys) > 1 && (options == "format=text" || options == "format=bytes") {
				continue
			}
			sink := specOf(message.SinkOptions, options, "v bytea, k "+key, keys...)
			encoder, err := message.NewEncoder(sink, "topic")
			decoder, decoderErr := message.NewDecoder(specOf(message.SourceOptions, options+" envelope=upsert", "v bytea, k "+key, keys...))
			if err = errors.Join(err, decoderErr); err != nil {
				t.Fatal(err)
			}
			sent, received := randomChanges(rng, sink), format.NewRows(format.Types(sink.Columns))
			err = encoder.Encode(t.Context(), &driver.Chunk{Rows: sent}, func(key, value []byte, _ int) error {
				return decoder.Decode(t.Context(), key, value, received)
			})
			if err != nil || formattest.Exactly(received) != formattest.Exactly(sent) || formattest.Show(received, 0) != formattest.Show(sent, 0) {
				t.Errorf("%s with a key of %s came back changed: %v", options, key, err)
			}
		}
	}
}
