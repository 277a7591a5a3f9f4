package message

import (
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/sr/srfake"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/datum/datumtest"
	"aurora-sql/internal/format/formattest"
	"aurora-sql/internal/format/registry"
	"aurora-sql/internal/value/types"
)

// keyedSpec describes a connector whose key is its first column. The options are names and values in turn.
func keyedSpec(columns string, options ...string) *driver.Spec {
	spec := &driver.Spec{Name: "c", Columns: formattest.Columns(columns), Key: []int{0}, Options: driver.Options{Declared: SourceOptions, Given: map[string]string{}}}
	for i := 0; i < len(options); i += 2 {
		spec.Options.Given[options[i]] = options[i+1]
	}
	return spec
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fakeRegistry(t testing.TB) *srfake.Registry {
	fake := srfake.New()
	t.Cleanup(fake.Close)
	return fake
}

type record struct{ key, value []byte }

func encodeChunk(t testing.TB, spec *driver.Spec, chunk *driver.Chunk) (records []record) {
	t.Helper()
	err := must(NewEncoder(spec, "topic")).Encode(t.Context(), chunk, func(key, value []byte, _ int) error {
		records = append(records, record{slices.Clone(key), slices.Clone(value)})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return records
}

// decodeRecords shows the changes of each record, or its error.
func decodeRecords(t testing.TB, spec *driver.Spec, records ...record) (outcomes []string) {
	t.Helper()
	decoder := must(NewDecoder(spec))
	for _, r := range records {
		var notes string
		outcome := formattest.Outcome(t, spec.Columns, func(into *format.Rows) error {
			err := decoder.Decode(t.Context(), r.key, r.value, into)
			if format.IsUnavailable(err) {
				notes = " (unavailable)"
			}
			for i, unchanged := range into.Unchanged {
				if unchanged.Has(into.Len - 1) {
					notes += " keeps " + spec.Columns[i].Name
				}
			}
			if into.Op(into.Len-1) == format.Truncate {
				notes = " truncates"
			}
			return err
		})
		outcomes = append(outcomes, outcome+notes)
	}
	return outcomes
}

func expectEach(t testing.TB, got []string, want ...string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	for i := range got {
		datumtest.Expect(t, got[i], want[i])
	}
}

func framed(id int, payload string) record {
	return record{value: append(registry.AppendHeader(nil, id), payload...)}
}

const (
	everyType = "id int4, 2nd-name text, small int2, big int8, yes bool, f4 float4, f8 float8, free numeric, price numeric, day date, clock time, " +
		"local timestamp, instant timestamptz, span interval, doc jsonb, code uuid, blob bytea, tags text[], blobs bytea[], times timestamptz[], docs jsonb[]"
	everyValue = `1|žluť "q"|-3|9007199254740993|t|NaN|-1e+300|NaN|-1234.50|0044-03-15 BC|24:00:00|infinity|1969-12-31 23:59:59.999999+00|` +
		`1 year -2 days +03:04:05.678901|"1"|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|\x00ff|{a,"b c"}|{"\\x01","\\x02"}|{"2024-02-29 13:14:15+00"}|{"{\"a\": 1}"}; ` +
		`2||0|0|f|0|0|1234|0.00|infinity|00:00:00|1970-01-01 00:00:00|1970-01-01 00:00:00+00|00:00:00|null|null|\x|{}|{}|{}|{}; ` +
		`3|null|null|null|null|null|null|null|null|null|null|null|null|null|null|null|null|{}|{}|{}|{}`
)

func TestASourceReadsWhatASinkRegistersAndWrites(t *testing.T) {
	for _, name := range []string{"avro", "protobuf", "json"} {
		for _, envelope := range []string{driver.Upsert, driver.Debezium} {
			t.Run(name+" "+envelope, func(t *testing.T) {
				fake := fakeRegistry(t)
				spec := keyedSpec(everyType, "format", name, "envelope", envelope, "registry", fake.URL())
				spec.Columns[8].Type = types.NumericOf(12, 2)
				rows := formattest.Rows(t, spec.Columns, everyValue+"; "+strings.Split(everyValue, "; ")[0])
				rows.SetOp(3, format.Delete)
				records := encodeChunk(t, spec, &driver.Chunk{Rows: rows})
				expectEach(t, decodeRecords(t, spec, records...), append(strings.Split(everyValue, "; "), "- 1"+strings.Repeat("|null", 20))...)
				if !fake.SubjectExists("topic-key") || !fake.SubjectExists("topic-value") {
					t.Error("a subject is missing")
				}
			})
		}
	}
}

func TestRowsCostNoAllocation(t *testing.T) {
	for _, name := range []string{"avro", "protobuf", "json"} {
		spec := keyedSpec("id int8, name text, at timestamptz, price numeric, tags text[], code uuid", "format", name, "envelope", "debezium", "registry", fakeRegistry(t).URL())
		spec.Columns[3].Type = types.NumericOf(12, 2)
		chunk := &driver.Chunk{Rows: formattest.Rows(t, spec.Columns, "1|a|2024-01-01 00:00:00.5|1.50|{a,b}|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")}
		encoder, decoder, into := must(NewEncoder(spec, "t")), must(NewDecoder(spec)), format.NewRows(format.Types(spec.Columns))
		send := func(key, value []byte, _ int) error { return decoder.Decode(t.Context(), key, value, into) }
		allocations := testing.AllocsPerRun(100, func() {
			if into.Reset(); encoder.Encode(t.Context(), chunk, send) != nil || into.Len != 1 {
				t.Fatal("the row did not come back")
			}
		})
		if allocations > 0 {
			t.Errorf("%s allocates %v times for a row", name, allocations)
		}
	}
}

func TestOptionsOfSchemasAreChecked(t *testing.T) {
	const url, proto = "http://127.0.0.1:1", `syntax = "proto3"; message M { int32 id = 1; }`
	for want, options := range map[string][]string{
		`"format" cannot be avro without the option schema or registry`: {"format", "avro"},
		`"schema" cannot be used: invalid Avro schema`:                  {"format", "avro", "schema", "order.avsc"},
		`"schema" does not apply to a source with a registry`:           {"format", "protobuf", "schema", proto, "registry", url},
		`"schema" does not apply to the format json`:                    {"schema", proto},
		`"message" cannot be used: the Protobuf schema has no message`:  {"format", "protobuf", "schema", proto, "message", "N"},
		`"message" does not apply without`:                              {"format", "protobuf", "registry", url, "message", "M"},
		`"key_schema" applies only`:                                     {"format", "protobuf", "schema", proto, "key_schema", proto},
		`"registry" must be a URL`:                                      {"registry", "registry:8081"},
		`"registry" must be one URL`:                                    {"registry", "http://me:1/sesame@127.0.0.1"},
		`"registry" does not apply to the format csv`:                   {"format", "csv", "registry", url},
		`"registry_password" does not apply without`:                    {"registry_password", "x"},
		`"registry_tls_ca" does not apply to a connection without TLS`:  {"registry", url, "registry_tls_ca", "x"},
		`"decimal_encoding" applies only`:                               {"decimal_encoding", "base64"},
		`"envelope" cannot be debezium with the format csv`:             {"format", "csv", "envelope", "debezium"},
	} {
		if _, err := NewDecoder(keyedSpec("id int4", options...)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for columns, want := range map[string]string{"id bool": "42804 ...a boolean", "id int4, n int4": `42703 ...no field for "n"`, "a-b int4, a_b int4": "42701 ...both become"} {
		_, err := NewEncoder(keyedSpec(columns, "format", "protobuf", "schema", proto), "t")
		datumtest.Expect(t, formattest.ShowError(err), want)
	}
}

func BenchmarkSchemas(b *testing.B) {
	for _, name := range []string{"avro", "protobuf"} {
		spec := keyedSpec("auction int8, bidder int8, price int8, channel text, url text, at timestamptz", "format", name, "registry", fakeRegistry(b).URL())
		rows := formattest.Rows(b, spec.Columns, "1000|2000|73134520|Apple|https://example.com/a/item.htm?query=1|2024-01-01 00:00:00.5")
		value, decoder := encodeChunk(b, spec, &driver.Chunk{Rows: rows})[0].value, must(NewDecoder(spec))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if rows.Reset(); decoder.Decode(b.Context(), nil, value, rows) != nil {
					b.Fatal("the row did not come back")
				}
			}
		})
	}
}
