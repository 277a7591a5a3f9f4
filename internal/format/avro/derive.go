package avro

import (
	"encoding/json"

	"aurora-sql/internal/format/datum"
	"aurora-sql/internal/value/types"
)

// definition is a type or a field, as a schema spells it.
type definition struct {
	Name        string          `json:"name,omitempty"`
	Type        any             `json:"type"`
	LogicalType string          `json:"logicalType,omitempty"`
	Precision   int             `json:"precision,omitempty"`
	Scale       *int            `json:"scale,omitempty"`
	Items       any             `json:"items,omitempty"`
	Fields      []definition    `json:"fields,omitzero"`
	Default     json.RawMessage `json:"default,omitempty"`
}

// Derive gives the schema for records of a shape, whose names are identifiers.
func Derive(shape *datum.Shape) string {
	text, _ := json.Marshal(deriveRecord(shape, map[*datum.Shape]bool{})) // a definition always has a text
	return string(text)
}

func deriveRecord(shape *datum.Shape, defined map[*datum.Shape]bool) any {
	if defined[shape] {
		return shape.Name
	}
	defined[shape] = true
	record := definition{Name: shape.Name, Type: "record", Fields: []definition{}}
	for _, f := range shape.Fields {
		field := definition{Name: f.Name, Type: deriveType(f.Type)}
		if f.Record != nil {
			field.Type = deriveRecord(f.Record, defined)
		}
		if !f.NotNull { // the default also lets a later version add or drop the field
			field.Type, field.Default = []any{"null", field.Type}, json.RawMessage("null")
		}
		record.Fields = append(record.Fields, field)
	}
	return record
}

var derivedTypes = map[types.Kind]any{
	types.Bool: "boolean", types.Int2: "int", types.Int4: "int", types.Int8: "long", types.Float4: "float", types.Float8: "double",
	types.Bytea:       "bytes",
	types.UUID:        definition{Type: "string", LogicalType: "uuid"},
	types.Date:        definition{Type: "int", LogicalType: "date"},
	types.Time:        definition{Type: "long", LogicalType: "time-micros"},
	types.Timestamp:   definition{Type: "long", LogicalType: "local-timestamp-micros"},
	types.Timestamptz: definition{Type: "long", LogicalType: "timestamp-micros"},
}

func deriveType(t types.Type) any {
	if t.IsArray() {
		return definition{Type: "array", Items: []any{"null", deriveType(t.Element())}}
	}
	if precision, scale, declared := t.Digits(); declared {
		// Avro allows no scale below 0 or above the precision.
		precision, scale = max(precision-min(scale, 0), scale), max(scale, 0)
		return definition{Type: "bytes", LogicalType: "decimal", Precision: precision, Scale: &scale}
	}
	if derived, found := derivedTypes[t.Kind]; found {
		return derived
	}
	return "string"
}
