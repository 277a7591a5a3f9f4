package message

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/sr"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format/datum/datumtest"
	"aurora-sql/internal/format/formattest"
)

func avroRecord(fields string) sr.Schema {
	return sr.Schema{Schema: `{"type": "record", "name": "R", "fields": [` + fields + `]}`}
}

func TestEachMessageIsReadWithItsOwnSchema(t *testing.T) {
	fake := fakeRegistry(t)
	fake.SeedSchema("a", 1, 1, avroRecord(`{"name": "id", "type": "int"}, {"name": "gone", "type": "string"}`))
	fake.SeedSchema("b", 1, 2, avroRecord(`{"name": "note", "type": "string"}, {"name": "id", "type": "long"}`))
	fake.SeedSchema("suit/s", 1, 3, sr.Schema{Schema: `{"type": "enum", "name": "cards.Suit", "symbols": ["CLUBS"]}`})
	suit := sr.SchemaReference{Name: "cards.Suit", Subject: "suit/s", Version: 1}
	fake.SeedSchema("card", 1, 4, sr.Schema{Schema: `{"type": "record", "name": "Card", "fields": [{"name": "suit", "type": "cards.Suit"}]}`, References: []sr.SchemaReference{suit}})
	hand := avroRecord(`{"name": "note", "type": "Card"}, {"name": "trumps", "type": "cards.Suit"}`)
	hand.References = []sr.SchemaReference{{Name: "Card", Subject: "card", Version: 1}, suit}
	fake.SeedSchema("hand", 1, 5, hand)
	fake.SeedSchema("note", 1, 6, sr.Schema{Type: sr.TypeProtobuf, Schema: `syntax = "proto3"; message Note { string text = 1; }`})
	fake.SeedSchema("p", 1, 7, sr.Schema{Type: sr.TypeProtobuf, References: []sr.SchemaReference{{Name: "x/note.proto", Subject: "note", Version: 1}},
		Schema: `syntax = "proto3"; import "x/note.proto"; message A { int32 id = 1; } message B { Note note = 1; }`})

	const columns = "id int8, note text"
	expectEach(t, decodeRecords(t, keyedSpec(columns, "format", "avro", "registry", fake.URL()),
		framed(1, "\x02\x02x"), framed(2, "\x02n\x80\x80\x80\x80\x20"), framed(1, "\x04\x00"), framed(5, "\x00\x00"),
		framed(99, ""), framed(1<<32-1, ""), framed(7, ""), framed(4, "\x00"), record{value: []byte(`{"id": 1}`)}),
		"1|absent", "4294967296|n", "2|absent", `absent|{"suit":"CLUBS"}`,
		"42704 cannot use schema 99: the registry does not have it", "42704 ...does not have it", "42804 ...of type PROTOBUF", "42703 ...no field matches",
		"22P03 ...does not begin with the id")
	expectEach(t, decodeRecords(t, keyedSpec(columns, "format", "protobuf", "registry", fake.URL()), framed(7, "\x00"), framed(7, "\x02\x02\x0a\x03\x0a\x01n")),
		"0|absent", `absent|{"text":"n"}`)
}

func TestKeysMayBeScalarsOrDoWithoutTheRegistry(t *testing.T) {
	fake := fakeRegistry(t)
	fake.SeedSchema("k", 1, 1, sr.Schema{Schema: `"long"`})
	spec := keyedSpec("id int8, n int4", "format", "avro", "envelope", "upsert", "registry", fake.URL())
	expectEach(t, decodeRecords(t, spec, record{key: framed(1, "\x0a").value}, record{key: []byte("6")}, record{key: []byte(`{"id": 7}`)}),
		"- 5|null", "- 6|null", "- 7|null")

	values := avroRecord(`{"name": "id", "type": "long"}, {"name": "n", "type": "int"}`).Schema
	for key, options := range map[string][]string{`{"id":5}`: nil, "\x0a": {"key_schema", `"long"`}} {
		spec := keyedSpec("id int8, n int4", append(options, "format", "avro", "envelope", "upsert", "schema", values)...)
		records := encodeChunk(t, spec, &driver.Chunk{Rows: formattest.Rows(t, spec.Columns, "5|1")})
		expectEach(t, []string{string(records[0].key), string(records[0].value)}, key, "\x0a\x02")
		expectEach(t, decodeRecords(t, spec, records[0], record{key: records[0].key}), "5|1", "- 5|null")
	}
}

func TestNoMessageIsBlamedForItsRegistry(t *testing.T) {
	fake := fakeRegistry(t)
	fake.SeedSchema("a", 1, 1, avroRecord(`{"name": "id", "type": "int"}`))
	var failure atomic.Pointer[http.HandlerFunc]
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != "open/sesame" {
			http.Error(w, "not with "+password, http.StatusUnauthorized)
		} else if fail := failure.Load(); fail != nil {
			(*fail)(w, r)
		} else {
			fake.Handler().ServeHTTP(w, r)
		}
	}))
	defer server.Close()
	ca := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	specFor := func(login string) *driver.Spec {
		return keyedSpec("id int4", "format", "avro", "registry", strings.Replace(server.URL, "//", "//"+login+"@", 1), "registry_tls_ca", ca)
	}
	check := func(spec *driver.Spec, want string) {
		t.Helper()
		got := decodeRecords(t, spec, framed(1, "\x02"))[0]
		datumtest.Expect(t, got, want)
		err := Probe(t.Context(), spec)
		if (err != nil) != (want != "1") || (err != nil) != strings.HasSuffix(got, "(unavailable)") || strings.Contains(fmt.Sprint(got, err), "sesame") {
			t.Errorf("decoding gives %s, and the probe %v", got, err)
		}
	}
	spec := specFor("me:open%2Fsesame")
	check(spec, "1")
	check(specFor("me:close-sesame"), "28000 ...refuses access: 401")
	for want, handler := range map[string]http.HandlerFunc{
		"08006 ...answers 503":          func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"08006 ...answers 404":          http.NotFound,
		"08006 ...answers 302":          func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/login", http.StatusFound) },
		"08P01 ...as a schema registry": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
	} {
		failure.Store(&handler)
		check(spec, want)
	}
	server.Close()
	check(spec, "08001 ...could not connect")
}
