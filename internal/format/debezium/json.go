// Package debezium knows how Debezium and Kafka Connect spell values: with a schema in each JSON message, or with none.
package debezium

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strconv"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/datum"
	"aurora-sql/internal/value/jsontext"
)

const maxSchemaSize = 1 << 20

// JSONReader reads what Kafka Connect's JSON converter writes. The zero value is ready.
type JSONReader struct {
	parser jsontext.Parser
	// Each message repeats its schema, which is compiled only when it changes.
	text   []byte
	schema *schema
}

// schema is a type, as the converter describes it.
type schema struct {
	Type       string    `json:"type"`
	Name       string    `json:"name"`
	Field      string    `json:"field"`
	Fields     []*schema `json:"fields"`
	Items      *schema   `json:"items"`
	Values     *schema   `json:"values"`
	Parameters struct {
		Scale json.Number `json:"scale"`
	} `json:"parameters"`

	meaning datum.Meaning
	byName  map[string]*schema
}

// Read adds a message to a tree. If the message is a schema and a payload, it adds the payload with the schema's meanings.
func (r *JSONReader) Read(message []byte, into *datum.Tree) (hasSchema bool, err error) {
	message = bytes.TrimPrefix(message, []byte(format.ByteOrderMark))
	text, payload, err := r.unwrap(message)
	if err != nil {
		return false, format.Abridged(err)
	}
	if into.AddJSON(payload); into.Err() != nil || text == nil {
		return false, into.Err()
	}
	if !bytes.Equal(text, r.text) {
		compiled := &schema{}
		if len(text) > maxSchemaSize || json.Unmarshal(text, compiled) != nil || !compiled.compile() {
			return false, sqlerr.New(sqlerr.DataException, "the message's schema is not one of Kafka Connect, or is larger than 1 MB")
		}
		r.text, r.schema = append(r.text[:0], text...), compiled
	}
	r.schema.apply(into, into.Value())
	return true, into.Err()
}

// unwrap gives no schema for a message that has none.
func (r *JSONReader) unwrap(message []byte) (schema, payload jsontext.Value, err error) {
	if !bytes.Contains(message, []byte(`"payload"`)) {
		return nil, message, nil
	}
	if err := r.parser.Check(message); err != nil || jsontext.Trim(message).Type() != jsontext.Object {
		return nil, message, err
	}
	for key, value := range jsontext.Trim(message).Members() {
		switch string(key) {
		case `"schema"`:
			schema = value
		case `"payload"`:
			payload = value
		default:
			return nil, message, nil
		}
	}
	switch {
	case payload == nil:
		return nil, message, nil
	case schema == nil || schema.Type() == jsontext.Null || string(schema) == "{}":
		return nil, payload, nil
	}
	return schema, payload, nil
}

func (s *schema) compile() (ok bool) {
	if s == nil {
		return true
	}
	s.meaning, s.byName = datum.ConnectMeanings[s.Name], map[string]*schema{}
	if s.meaning.Kind == datum.Number && s.Type == "bytes" {
		var err error
		if s.meaning.Scale, err = strconv.ParseInt(s.Parameters.Scale.String(), 10, 32); err != nil {
			return false
		}
	}
	for _, field := range s.Fields {
		if field == nil || !field.compile() {
			return false
		}
		s.byName[field.Field] = field
	}
	return s.Items.compile() && s.Values.compile()
}

func (s *schema) apply(t *datum.Tree, v datum.Value) {
	if s == nil {
		return
	}
	for member := range v.Members() {
		switch {
		case s.Type == "struct":
			s.byName[string(member[0].Name)].apply(t, member)
		case s.Type == "array":
			s.Items.apply(t, member)
		case v.Kind() == datum.Record: // a map whose keys are not strings is a list of pairs, and stays as it is
			s.Values.apply(t, member)
		}
	}
	if s.Type == "bytes" && v.Kind() == datum.String && !decodeBase64(t, v) {
		t.Fail(format.InField(errBase64, s.Field))
	}
	t.Interpret(v, s.meaning)
}

var errBase64 = sqlerr.New(sqlerr.InvalidTextRepresentation, "value is not in base64")

// decodeBase64 makes bytes of a string, if it can.
func decodeBase64(t *datum.Tree, v datum.Value) bool {
	decoded, err := base64.StdEncoding.AppendDecode(t.Spare(), v[0].Bytes)
	if err == nil {
		t.Set(v, datum.Node{Kind: datum.Bytes, Bytes: t.Keep(decoded)})
	}
	return err == nil
}
