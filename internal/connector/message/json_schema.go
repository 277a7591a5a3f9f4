package message

import (
	"context"
	"encoding/json"

	"aurora-sql/internal/format"
	"aurora-sql/internal/format/datum"
	"aurora-sql/internal/format/registry"
	"aurora-sql/internal/value/types"
)

// With a registry, JSON comes after the id of a JSON Schema. It is read as any other JSON is, and not validated.

// newUnframer gives the function that takes the header off a message, or nil if there is no registry.
func newUnframer(p part) (func(context.Context, []byte) ([]byte, error), error) {
	client, err := newRegistry(p.spec.Options)
	if client == nil {
		return nil, err
	}
	schemas := registry.NewCache(client, registry.JSON, func(registry.Schema) (_ struct{}, _ error) { return })
	return func(ctx context.Context, message []byte) ([]byte, error) {
		_, payload, err := schemas.Open(ctx, message)
		return payload, err
	}, nil
}

func newFramedJSONDecoder(p part) (format.Decoder, error) {
	decoder, err := newJSONDecoder(p)
	if err != nil {
		return nil, err
	}
	unframe, err := newUnframer(p)
	if unframe == nil {
		return decoder, err
	}
	return orUnframed(p, func(ctx context.Context, message []byte, into *format.Rows) error {
		payload, err := unframe(ctx, message)
		if err != nil {
			return err
		}
		return decoder.Decode(ctx, payload, into)
	})
}

// newJSONFramer gives nil if there is no registry.
func newJSONFramer(p part, shape *datum.Shape) (*framer, error) {
	client, err := newRegistry(p.spec.Options)
	if client == nil {
		return nil, err
	}
	schema := describeShape(shape)
	schema.Dialect, schema.Title, schema.Type = "http://json-schema.org/draft-07/schema#", shape.Name, "object"
	text, err := json.Marshal(schema)
	return newFramer(client, p, registry.JSON, string(text)), err
}

func newFramedJSONEncoder(p part) (format.Encoder, error) {
	encoder := newJSONEncoder(p)
	framer, err := newJSONFramer(p, p.shape())
	if framer == nil {
		return encoder, err
	}
	return encoderFunc(func(ctx context.Context, dst []byte, rows *format.Rows, row int) ([]byte, error) {
		dst, err := framer.appendHeader(ctx, dst)
		if err != nil {
			return dst, err
		}
		return encoder.Append(ctx, dst, rows, row)
	}), nil
}

type jsonSchema struct {
	Dialect    string                 `json:"$schema,omitempty"`
	Title      string                 `json:"title,omitempty"`
	Type       any                    `json:"type,omitempty"`
	Items      *jsonSchema            `json:"items,omitempty"`
	Properties map[string]*jsonSchema `json:"properties,omitempty"`
	// Additional is false of an object, since a registry lets a later version add a property only then.
	Additional *bool `json:"additionalProperties,omitempty"`
}

func describeShape(shape *datum.Shape) *jsonSchema {
	object := &jsonSchema{Type: []string{"null", "object"}, Properties: map[string]*jsonSchema{}, Additional: new(false)}
	for _, field := range shape.Fields {
		if field.Record != nil {
			object.Properties[field.Name] = describeShape(field.Record)
		} else {
			object.Properties[field.Name] = describeType(field.Type)
		}
	}
	return object
}

func describeType(t types.Type) *jsonSchema {
	switch kind := datum.KindOf(t); {
	case kind == datum.JSON:
		return &jsonSchema{}
	case kind == datum.Array:
		return &jsonSchema{Type: []string{"null", "array"}, Items: describeType(t.Element())}
	case kind == datum.Bool:
		return &jsonSchema{Type: []string{"null", "boolean"}}
	case kind == datum.Int:
		return &jsonSchema{Type: []string{"null", "integer"}}
	case kind.IsNumeric(): // NaN and the infinities are strings
		return &jsonSchema{Type: []string{"null", "number", "string"}}
	}
	return &jsonSchema{Type: []string{"null", "string"}}
}
