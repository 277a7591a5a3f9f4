package avro

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/hamba/avro/v2"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/datum"
)

// writer has the scratch memory for writing.
type writer struct {
	places   []datum.Value // of the records that are being written
	expanded datum.Tree
	// retries counts the branches of unions that have been tried in vain, which nesting could multiply without end.
	retries int
}

const maxRetries = 1 << 16

// Append appends the binary encoding of a value.
func (s *Schema) Append(dst []byte, v datum.Value) ([]byte, error) {
	s.places, s.retries = s.places[:0], 0
	return s.value(dst, s.root, v)
}

func (w *writer) value(dst []byte, n *node, v datum.Value) (_ []byte, err error) {
	if v.Kind() == datum.JSON && !n.takesText() {
		if v, err = v.Expand(&w.expanded); err != nil {
			return dst, err
		}
	}
	switch kind := v.Kind(); {
	case n.physical == avro.Union:
		return w.union(dst, n, v)
	case kind == datum.Null && n.physical == avro.Null:
		return dst, nil
	case kind == datum.Null:
		return dst, datum.ErrNull
	case kind == datum.Record && n.physical == avro.Record:
		return w.record(dst, n, v)
	case kind == datum.Record && n.physical == avro.Map, kind == datum.Array && n.physical == avro.Array:
		return w.block(dst, n, v)
	}
	return appendScalar(dst, n, v)
}

// takesText reports whether the type has a place for JSON as text, and none for its structure.
func (n *node) takesText() bool {
	if n.physical == avro.Union {
		return !slices.ContainsFunc(n.branches, func(b *node) bool { return b.physical != avro.Null && !b.takesText() })
	}
	return n.physical == avro.String || n.natural() == datum.Bytes
}

var naturalKinds = map[avro.Type]datum.Kind{
	avro.Boolean: datum.Bool, avro.Int: datum.Int, avro.Long: datum.Int, avro.Float: datum.Float32, avro.Double: datum.Float64,
	avro.String: datum.String, avro.Enum: datum.String, avro.Bytes: datum.Bytes, avro.Fixed: datum.Bytes,
	avro.Array: datum.Array, avro.Map: datum.Record, avro.Record: datum.Record,
}

// natural is the kind of the values that are read from the type.
func (n *node) natural() datum.Kind {
	switch n.special {
	case bigDecimal:
		return datum.Number
	case uuid, duration:
		return datum.String
	}
	return cmp.Or(n.meaning.Kind, naturalKinds[n.physical])
}

// union takes the first branch of the value's own kind that can hold it, or else the first of any kind.
func (w *writer) union(dst []byte, n *node, v datum.Value) (_ []byte, err error) {
	isNull, isOptional := v.Kind() == datum.Null, len(n.branches) == 2 && n.branches[0].physical == avro.Null
	if isOptional && !isNull {
		return w.value(binary.AppendVarint(dst, 1), n.branches[1], v)
	}
	for _, wantsOwnKind := range [...]bool{true, false} {
		for i, branch := range n.branches {
			if isNull != (branch.physical == avro.Null) || wantsOwnKind != (branch.natural() == v.Kind()) || err != nil && w.retries > maxRetries {
				continue
			}
			written, failure := w.value(binary.AppendVarint(dst, int64(i)), branch, v)
			if failure == nil {
				return written, nil
			}
			if w.retries++; err == nil || datum.IsMisfit(err) {
				err = failure
			}
		}
	}
	if err == nil && !isNull {
		err = datum.Mismatch(v.Kind(), "null")
	}
	return dst, cmp.Or(err, error(datum.ErrNull))
}

func (w *writer) record(dst []byte, n *node, v datum.Value) (_ []byte, first error) {
	if n.names == nil {
		n.names = datum.NewNames(lists.Map(n.fields, func(f *field) string { return string(f.name) }))
	}
	start := len(w.places)
	w.places = lists.Extend(w.places, start+len(n.fields))
	defer func() { w.places = w.places[:start] }()
	if stray := n.names.Pick(v, w.places[start:]); stray != nil {
		return dst, datum.Stray(stray)
	}
	for i, f := range n.fields {
		var err error
		if member := w.places[start+i]; member == nil {
			dst, err = f.appendDefault(dst, 0)
		} else if dst, err = w.value(dst, f.node, member); err != nil {
			err = format.InField(err, string(f.name))
		}
		if datum.IsMisfit(err) { // it says more than a bad value in an earlier field
			return dst, err
		}
		first = cmp.Or(first, err)
	}
	return dst, first
}

func (w *writer) block(dst []byte, n *node, v datum.Value) (_ []byte, err error) {
	if count := v.Len(); count > 0 {
		dst = binary.AppendVarint(dst, int64(count))
	}
	for member := range v.Members() {
		if n.physical == avro.Map {
			dst = appendBytes(dst, member[0].Name)
		}
		if dst, err = w.value(dst, n.item, member); err != nil {
			return dst, err
		}
	}
	return append(dst, 0), nil
}

// IsScalar reports whether the schema has no place for a record.
func (s *Schema) IsScalar() bool {
	isRecord := func(n *node) bool { return n.natural() == datum.Record }
	return !isRecord(s.root) && !slices.ContainsFunc(s.root.branches, isRecord)
}
