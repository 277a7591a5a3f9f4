package aggregate

import (
	"bytes"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/jsonb"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// JSONRowsName is json_agg for an argument that is the JSON of a row or of an array. PostgreSQL gives
// each of those a line.
const JSONRowsName = "JSON_AGG_ROWS"

func (r registry) addJSON() {
	add := func(name string, result types.Kind, args ...types.Kind) {
		start := func(a arguments) accumulator { return newJSONAgg(a, result) }
		r[name] = []overload{{args, result, start, func(a arguments) callState { return newTreeList(a, start) }, seesNulls | growsWithRows}}
	}
	add(JSONRowsName, types.JSON, types.JSON)
	for _, kind := range []types.Kind{types.JSON, types.JSONB} {
		add(kind.ShortName()+"_agg", kind, builtin.AnyKind)
		add(kind.ShortName()+"_object_agg", kind, builtin.AnyKind, builtin.AnyKind)
	}
}

// jsonAgg joins the members of an array or an object as text, and packs that if jsonb is wanted.
// It knows no time zone, so the planner gives it a timestamptz as JSON.
type jsonAgg struct {
	stringAgg
	kind            types.Kind
	key             int // a column, if isObject
	isObject        bool
	byLine          bool
	format, keyText codec.Formatter

	scratch []byte
	builder jsonb.Builder
}

// These stand in the text for a key that was wrong. No JSON has such bytes.
const (
	nullKey = iota
	compoundKey
)

var memberSeparator = []byte(", \n ") // of which the first two bytes stay on the line

func newJSONAgg(a arguments, kind types.Kind) *jsonAgg {
	last := len(a.Args) - 1
	return &jsonAgg{
		stringAgg: stringAgg{value: a.Args[last]}, kind: kind, key: a.Args[0], isObject: last > 0,
		byLine: last == 0 && (a.Name == JSONRowsName || a.typeOf(0).HasMembers()),
		format: codec.Style{}.JSONFormatter(a.typeOf(last), nil), keyText: codec.Style{}.JSONKeyFormatter(a.typeOf(0), nil),
	}
}

func (j *jsonAgg) add(b *batch) {
	names, values := b.columns[j.key], b.columns[j.value]
	for i, row := range b.rows {
		member, separator := j.scratch[:0], memberSeparator[:2]
		switch {
		case j.byLine && !values.IsNull(int(row)):
			separator = memberSeparator
		case !j.isObject:
		case names.IsNull(int(row)):
			member = append(member, nullKey)
		case j.keyText == nil:
			member = append(member, compoundKey)
		default:
			member = append(j.keyText(member, names, int(row)), " : "...)
		}
		j.scratch = j.format(member, values, int(row))
		j.extend(b.slots[i], separator, j.scratch)
	}
}

func (j *jsonAgg) result(slot int32, out *train.Vector) error {
	s := j.of[slot]
	if s.tooLong || !s.seen {
		return j.stringAgg.result(slot, out)
	}
	members, opening, closing := j.joined.of[slot][s.skip:], "[", "]"
	if j.isObject {
		if err := j.checkKeys(members); err != nil {
			return err
		}
		opening, closing = "{ ", " }"
	}
	j.scratch = append(append(append(j.scratch[:0], opening...), members...), closing...)
	if j.kind == types.JSON {
		return appendText(out, j.scratch)
	}
	packed, err := j.builder.Parse(j.scratch[len(j.scratch):], j.scratch)
	if err != nil {
		return err
	}
	return appendText(out, packed)
}

func (j *jsonAgg) checkKeys(members []byte) error {
	switch {
	case bytes.IndexByte(members, compoundKey) >= 0:
		return codec.ErrJSONKey
	case bytes.IndexByte(members, nullKey) >= 0:
		return sqlerr.New(sqlerr.InvalidParameterValue, "field name must not be null")
	}
	return nil
}

func (j *jsonAgg) bytes() int { return j.stringAgg.bytes() + cap(j.scratch) }
