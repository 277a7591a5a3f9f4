package protobuf

import (
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"aurora-sql/internal/format/datum"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/jsontext"
)

// builtInFiles declares types that schemas import without a reference, because Confluent's registry has them built in.
var builtInFiles = map[string]string{
	"google/type/date.proto":      googleType + "message Date { int32 year = 1; int32 month = 2; int32 day = 3; }",
	"google/type/timeofday.proto": googleType + "message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4; }",
	"google/type/decimal.proto":   googleType + "message Decimal { string value = 1; }",
	"google/type/latlng.proto":    googleType + "message LatLng { double latitude = 1; double longitude = 2; }",
	"google/type/money.proto":     googleType + "message Money { string currency_code = 1; int64 units = 2; int32 nanos = 3; }",
	"confluent/type/decimal.proto": `syntax = "proto3"; package confluent.type;
		message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }`,
	"confluent/meta.proto": `syntax = "proto3"; package confluent; import "google/protobuf/descriptor.proto";
		message Meta { string doc = 1; map<string, string> params = 2; repeated string tags = 3; }
		extend google.protobuf.FileOptions { Meta file_meta = 1088; }
		extend google.protobuf.MessageOptions { Meta message_meta = 1088; }
		extend google.protobuf.FieldOptions { Meta field_meta = 1088; }
		extend google.protobuf.EnumOptions { Meta enum_meta = 1088; }
		extend google.protobuf.EnumValueOptions { Meta enum_value_meta = 1088; }`,
}

const googleType = `syntax = "proto3"; package google.type; `

// role says what a type of message stands for.
type role uint8

const (
	plain    role = iota // a record
	mapEntry             // a field of a record
	wrapper              // the value of its one field
	anyValue             // a JSON value
	timestamp
	duration
	date
	timeOfDay
	decimal
)

// roles goes by file, which a schema cannot replace, so that each type is known to have the usual fields.
var roles = map[string]role{
	"google/protobuf/wrappers.proto": wrapper, "google/protobuf/struct.proto": wrapper, "google/type/decimal.proto": wrapper,
	"google/protobuf/timestamp.proto": timestamp, "google/protobuf/duration.proto": duration,
	"google/type/date.proto": date, "google/type/timeofday.proto": timeOfDay, "confluent/type/decimal.proto": decimal,
}

func roleOf(d protoreflect.MessageDescriptor) role {
	r := roles[d.ParentFile().Path()]
	switch {
	case d.IsMapEntry():
		return mapEntry
	case r == wrapper && d.Name() == "Value":
		return anyValue
	}
	return r
}

// The indexes of the fields of google.protobuf.Value.
const (
	nullValue = iota
	numberValue
	stringValue
	boolValue
	structValue
	listValue
)

func (r *reader) anyValue(m *Message, base int) {
	switch t, set := r.tree, int(r.chains[base+len(m.fields)].first)-1; {
	case set <= nullValue:
		t.Add(datum.Node{})
	case set == stringValue: // a jsonb column would parse a plain string
		text := r.occurrences[r.chains[base+set].last].bytes
		t.Add(datum.Node{Kind: datum.JSON, Bytes: t.Keep(jsontext.AppendQuoted(t.Spare(), text))})
	default:
		r.field(m.fields[set], r.chains[base+set])
	}
}

// collapse replaces a record with the one value that it stands for.
func (r role) collapse(t *datum.Tree, record datum.Value) {
	fields := record[1:]
	var n datum.Node
	isValid := true
	within := func(i int, low, high int64) int64 {
		isValid = isValid && low <= fields[i].Int && fields[i].Int <= high
		return fields[i].Int
	}
	switch r {
	case timestamp:
		n = datum.Node{Kind: datum.Timestamptz, Int: within(0, -1<<60, 1<<60), Nanos: int32(within(1, 0, 1e9-1))}
	case duration:
		n = datum.Node{Kind: datum.Duration, Int: within(0, -1<<60, 1<<60), Nanos: int32(within(1, 1-1e9, 1e9-1))}
	case timeOfDay:
		n = datum.Node{Kind: datum.Time, Int: within(0, 0, 24)*3600 + within(1, 0, 59)*60 + within(2, 0, 60), Nanos: int32(within(3, 0, 1e9-1))}
	case decimal:
		n = t.Decimal(fields[0].Bytes, fields[2].Int)
	case date:
		day, err := datetime.MakeDate(within(0, 0, 9999), within(1, 0, 12), within(2, 0, 31))
		if err != nil { // a date may leave parts out, as a birthday does
			return
		}
		n = datum.FromStored(datum.Date, day)
	}
	if t.Set(record, n); !isValid {
		t.Fail(malformed("%s is out of range", n.Kind))
	}
}

// append is the inverse of collapse.
func (r role) append(dst []byte, v datum.Value) ([]byte, error) {
	switch r {
	case timestamp:
		seconds, nanos, err := v.Split(datum.Timestamptz)
		return appendVarints(dst, 1, seconds, nanos), err
	case duration:
		seconds, nanos, err := v.Split(datum.Duration)
		if seconds < 0 && nanos > 0 {
			seconds, nanos = seconds+1, nanos-1e9
		}
		return appendVarints(dst, 1, seconds, nanos), err
	case timeOfDay:
		seconds, nanos, err := v.Split(datum.Time)
		return appendVarints(dst, 1, seconds/3600, seconds/60%60, seconds%60, nanos), err
	case date:
		seconds, _, err := v.Split(datum.Date)
		year, month, day := time.Unix(seconds, 0).UTC().Date()
		if err == nil && (year < 1 || year > 9999) {
			err = datum.Unfit("google.type.Date has only the years 1 to 9999")
		}
		return appendVarints(dst, 1, int64(year), int64(month), int64(day)), err
	}
	d, err := v.Decimal()
	if err != nil {
		return dst, err
	}
	dst = protowire.AppendTag(dst, 1, protowire.BytesType)
	unscaled, err := datum.AppendUnscaled(dst, d, 0, d.Scale())
	return appendVarints(prefixLength(unscaled, len(dst)), 3, int64(d.Scale())), err
}

// appendVarints appends fields with consecutive numbers.
func appendVarints(dst []byte, first protowire.Number, values ...int64) []byte {
	for i, value := range values {
		if value != 0 {
			dst = protowire.AppendVarint(protowire.AppendTag(dst, first+protowire.Number(i), protowire.VarintType), uint64(value))
		}
	}
	return dst
}
