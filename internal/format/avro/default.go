package avro

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/hamba/avro/v2"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/datum"
)

// maxDefaultSize bounds a default, which may be made of the defaults of other fields.
const maxDefaultSize = 64 << 10

var errDefault = sqlerr.New(sqlerr.DatatypeMismatch, "its default is not a value of its type")

// appendDefault writes a field that has no value: as its default, or else as null.
func (f *field) appendDefault(dst []byte, depth int) ([]byte, error) {
	if f.encoded == nil {
		var t datum.Tree
		t.ResetForRow()
		t.AddJSON([]byte(cmp.Or(f.defaultJSON, "null")))
		encoded, err := []byte{}, t.Err()
		if err == nil {
			encoded, err = appendLiteral(encoded, f.node, t.Value(), depth+1)
		}
		switch {
		case err != nil && f.defaultJSON == "":
			return dst, datum.Missing(string(f.name))
		case err != nil:
			return dst, format.InField(errDefault, string(f.name))
		}
		f.encoded = encoded
	}
	return append(dst, f.encoded...), nil
}

// appendLiteral writes a value as a default spells it: without its logical type, and with a character for each byte.
func appendLiteral(dst []byte, n *node, v datum.Value, depth int) (_ []byte, err error) {
	plain := &node{physical: n.physical, size: n.size, symbols: n.symbols}
	switch kind := v.Kind(); {
	case depth > datum.MaxDepth || len(dst) > maxDefaultSize:
		return dst, errDefault
	case n.physical == avro.Union:
		i := slices.IndexFunc(n.branches, func(branch *node) bool { return spells(v.Kind(), branch.physical) })
		if i < 0 {
			return dst, errDefault
		}
		return appendLiteral(binary.AppendVarint(dst, int64(i)), n.branches[i], v, depth+1)
	case !spells(kind, n.physical):
		return dst, errDefault
	case kind == datum.Null:
		return dst, nil
	case kind == datum.Array || kind == datum.Record:
		return appendLiteralMembers(dst, n, v, depth+1)
	case plain.natural() == datum.Bytes:
		v = datum.Value{{Kind: datum.Bytes, Bytes: lists.Map([]rune(string(v[0].Bytes)), func(r rune) byte { return byte(r) })}}
	}
	return appendScalar(dst, plain, v)
}

// spells reports whether a kind of JSON value can be the default of a type.
func spells(kind datum.Kind, physical avro.Type) bool {
	natural := naturalKinds[physical]
	return kind == natural || kind == datum.String && natural == datum.Bytes || kind.IsNumeric() && natural.IsNumeric() && natural != datum.Int
}

func appendLiteralMembers(dst []byte, n *node, v datum.Value, depth int) (_ []byte, err error) {
	if n.physical == avro.Record {
		for _, f := range n.fields {
			if member := v.Field(string(f.name)); member != nil {
				dst, err = appendLiteral(dst, f.node, member, depth)
			} else {
				dst, err = f.appendDefault(dst, depth)
			}
			if err != nil || len(dst) > maxDefaultSize {
				return dst, errDefault
			}
		}
		return dst, nil
	}
	for member := range v.Members() {
		if dst = binary.AppendVarint(dst, 1); n.physical == avro.Map {
			dst = appendBytes(dst, member[0].Name)
		}
		if dst, err = appendLiteral(dst, n.item, member, depth); err != nil {
			return dst, err
		}
	}
	return append(dst, 0), nil
}
