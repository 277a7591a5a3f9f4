package avro

import (
	"strconv"

	"github.com/hamba/avro/v2"

	"aurora-sql/internal/format/datum"
)

// compiler has the nodes of the types that it has seen, which named ones may refer to.
type compiler map[avro.Schema]*node

func (c compiler) compile(schema avro.Schema) *node {
	if ref, ok := schema.(*avro.RefSchema); ok {
		schema = ref.Schema()
	}
	if n := c[schema]; n != nil {
		return n
	}
	n := &node{physical: schema.Type()}
	c[schema] = n
	switch s := schema.(type) {
	case *avro.RecordSchema:
		for _, f := range s.Fields() {
			n.fields = append(n.fields, &field{name: []byte(f.Name()), node: c.compile(f.Type()), defaultJSON: property(f, defaultProperty)})
		}
	case *avro.ArraySchema:
		n.item = c.compile(s.Items())
	case *avro.MapSchema:
		n.item = c.compile(s.Values())
	case *avro.UnionSchema:
		for _, branch := range s.Types() {
			n.branches = append(n.branches, c.compile(branch))
		}
	case *avro.EnumSchema:
		for _, symbol := range s.Symbols() {
			n.symbols = append(n.symbols, []byte(symbol))
		}
	case *avro.FixedSchema:
		n.size = s.Size()
	}
	if s, ok := schema.(avro.PropertySchema); ok {
		n.annotate(s)
	}
	return n
}

func property(of avro.PropertySchema, name string) string {
	text, _ := of.Prop(name).(string)
	return text
}

var logicalTimes = map[string]datum.Meaning{
	"date":                   {Kind: datum.Date},
	"time-millis":            {Kind: datum.Time, Scale: datum.Millis},
	"time-micros":            {Kind: datum.Time, Scale: datum.Micros},
	"timestamp-millis":       {Kind: datum.Timestamptz, Scale: datum.Millis},
	"timestamp-micros":       {Kind: datum.Timestamptz, Scale: datum.Micros},
	"timestamp-nanos":        {Kind: datum.Timestamptz, Scale: datum.Nanos},
	"local-timestamp-millis": {Kind: datum.Timestamp, Scale: datum.Millis},
	"local-timestamp-micros": {Kind: datum.Timestamp, Scale: datum.Micros},
	"local-timestamp-nanos":  {Kind: datum.Timestamp, Scale: datum.Nanos},
}

// annotate takes a type's meaning from its logical type, or else from the name that Kafka Connect has given it.
func (n *node) annotate(schema avro.PropertySchema) {
	logical := property(schema, "logicalType") // the library leaves here those that it does not know
	if s, ok := schema.(avro.LogicalTypeSchema); ok && s.Logical() != nil {
		if decimal, ok := s.Logical().(*avro.DecimalLogicalSchema); ok {
			n.meaning, n.precision = datum.Meaning{Kind: datum.Number, Scale: int64(decimal.Scale())}, decimal.Precision()
			return
		}
		logical = string(s.Logical().Type())
	}
	switch meaning, isTime := logicalTimes[logical]; {
	case isTime:
		n.meaning = meaning
	case logical == "uuid" && n.size == 16:
		n.special = uuid
	case logical == "duration" && n.size == 12:
		n.special = duration
	case logical == "big-decimal" && n.physical == avro.Bytes:
		n.special = bigDecimal
	default:
		n.meaning = datum.ConnectMeanings[property(schema, "connect.name")]
		if parameters, ok := schema.Prop("connect.parameters").(map[string]any); ok && n.meaning.Kind == datum.Number {
			scale, _ := parameters["scale"].(string)
			n.meaning.Scale, _ = strconv.ParseInt(scale, 10, 32)
		}
	}
}
