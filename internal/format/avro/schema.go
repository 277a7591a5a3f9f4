// Package avro reads and writes Apache Avro: single values in its binary encoding, and object container files.
//
// The library hamba/avro parses schemas. Values are read here, since it would allocate for each of them.
package avro

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/hamba/avro/v2"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format/datum"
)

// MaxSchemaSize bounds the text of a schema.
const MaxSchemaSize = 1 << 20

// Schema is a datum.Codec.
type Schema struct {
	root *node
	writer
}

// node is one type within a schema.
type node struct {
	physical avro.Type
	special  special
	meaning  datum.Meaning

	precision int     // of a decimal
	size      int     // of a fixed
	item      *node   // of an array or a map
	branches  []*node // of a union
	symbols   [][]byte
	fields    []*field
	names     *datum.Names // of the fields or the symbols, once one has been written
}

// special marks the logical types that a datum.Meaning cannot express.
type special uint8

const (
	uuid special = iota + 1
	duration
	bigDecimal
)

type field struct {
	name []byte
	*node
	defaultJSON string // empty for none
	encoded     []byte // the default, once it has been needed
}

// Parse reads a schema. The references define the named types that it uses, each after those that it needs itself.
func Parse(text string, references ...string) (*Schema, error) {
	var (
		named  avro.SchemaCache
		parsed avro.Schema
	)
	for _, part := range append(references[:len(references):len(references)], text) {
		prepared, err := prepare(part)
		if err == nil {
			parsed, err = avro.ParseBytesWithCache(prepared, "", &named)
		}
		if err != nil {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "invalid Avro schema: %.300s", strings.TrimPrefix(err.Error(), "avro: "))
		}
	}
	return &Schema{root: compiler{}.compile(parsed)}, nil
}

// defaultProperty takes the place of a field's default, whose text it holds. The library would round a long, refuse any but
// a union's first branch, and allocate whatever size a fixed claims.
const defaultProperty = "aurora.default"

func prepare(text string) ([]byte, error) {
	if len(text) > MaxSchemaSize {
		return nil, errors.New("it is larger than 1 MB")
	}
	source := []byte(strings.TrimPrefix(text, "\ufeff"))
	if err := json.Unmarshal(source, new(json.RawMessage)); err != nil {
		return nil, err
	}
	var schema any
	decoder := json.NewDecoder(bytes.NewReader(source))
	decoder.UseNumber()
	if err := decoder.Decode(&schema); err != nil {
		return nil, err
	}
	if err := hideDefaults(schema, 0); err != nil {
		return nil, err
	}
	return json.Marshal(schema)
}

func hideDefaults(schema any, depth int) error {
	var inner []any
	switch s := schema.(type) {
	case []any:
		inner = s
	case map[string]any:
		delete(s, defaultProperty)
		if value, has := s["default"]; has {
			text, _ := json.Marshal(value) // it has just been parsed
			s[defaultProperty] = string(text)
			delete(s, "default")
		}
		inner = []any{s["type"], s["fields"], s["items"], s["values"]}
	}
	if depth > 4*datum.MaxDepth {
		return datum.ErrTooDeep
	}
	for _, part := range inner {
		if err := hideDefaults(part, depth+1); err != nil {
			return err
		}
	}
	return nil
}
