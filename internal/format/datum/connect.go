package datum

// Meaning is what a plain value stands for, according to its schema.
type Meaning struct {
	Kind  Kind  // Null if the value stands for itself
	Scale int64 // of a count of time or of a Number
}

// ConnectMeanings has the types of Kafka Connect and of Debezium whose values do not speak for themselves, by name.
var ConnectMeanings = map[string]Meaning{
	"org.apache.kafka.connect.data.Date":      {Kind: Date},
	"org.apache.kafka.connect.data.Time":      {Time, Millis},
	"org.apache.kafka.connect.data.Timestamp": {Timestamptz, Millis},
	"org.apache.kafka.connect.data.Decimal":   {Kind: Number},
	"io.debezium.time.Date":                   {Kind: Date},
	"io.debezium.time.Time":                   {Time, Millis},
	"io.debezium.time.MicroTime":              {Time, Micros},
	"io.debezium.time.NanoTime":               {Time, Nanos},
	"io.debezium.time.Timestamp":              {Timestamp, Millis},
	"io.debezium.time.MicroTimestamp":         {Timestamp, Micros},
	"io.debezium.time.NanoTimestamp":          {Timestamp, Nanos},
	"io.debezium.time.MicroDuration":          {Duration, Micros},
	"io.debezium.time.NanoDuration":           {Duration, Nanos},
	"io.debezium.data.Json":                   {Kind: JSON},
	"io.debezium.data.VariableScaleDecimal":   {Kind: Number},
}

// Interpret gives a value its meaning. One that cannot have that meaning is left as it is.
func (t *Tree) Interpret(v Value, meaning Meaning) {
	switch n := &v[0]; {
	case meaning.Kind.IsTemporal() && n.Kind == Int:
		n.Kind, n.Scale = meaning.Kind, uint8(meaning.Scale)
	case meaning.Kind == JSON && n.Kind == String && t.parser.Check(n.Bytes) == nil:
		n.Kind = JSON
	case meaning.Kind == Number && n.Kind == Bytes:
		t.Set(v, t.Decimal(n.Bytes, meaning.Scale))
	case meaning.Kind == Number && v.Field("value").Kind() == Bytes && v.Field("scale").Kind() == Int:
		t.Set(v, t.Decimal(v.Field("value")[0].Bytes, v.Field("scale")[0].Int))
	}
}
