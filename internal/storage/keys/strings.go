package keys

import (
	"bytes"
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/jsonb"
	"aurora-sql/internal/value/types"
)

// The functions here take the kinds that are laid out as strings.

// IsBytewise reports whether values of a kind compare as their bytes do.
func IsBytewise(kind types.Kind) bool {
	return kind != types.JSONB && kind != types.Bpchar && !kind.HasMembers()
}

// Unpadded is a character(n) without the spaces at its end, which do not count.
func Unpadded(text []byte) []byte { return bytes.TrimRight(text, " ") }

// CompareStrings orders two values, ascending.
func CompareStrings(t types.Type, a, b []byte) int {
	switch kind := t.Kind; {
	case IsBytewise(kind):
		return bytes.Compare(a, b)
	case kind == types.JSONB:
		return jsonb.Compare(a, b)
	case kind == types.Bpchar:
		return bytes.Compare(Unpadded(a), Unpadded(b))
	}
	return compareMembers(t, a, b)
}

func stringWord(t types.Type, value []byte) uint64 {
	switch kind := t.Kind; {
	case IsBytewise(kind):
		return xxh3.Hash(value)
	case kind == types.JSONB:
		return jsonb.Value(value).Hash()
	case kind == types.Bpchar:
		return xxh3.Hash(Unpadded(value))
	}
	return membersWord(t, value)
}

// AppendIdentity appends a canonical form, which is the same for two values if and only if they are equal.
func AppendIdentity(dst []byte, t types.Type, value []byte) []byte {
	switch kind := t.Kind; {
	case IsBytewise(kind):
		return append(dst, value...)
	case kind == types.JSONB:
		return jsonb.Value(value).AppendIdentity(dst)
	case kind == types.Bpchar:
		return append(dst, Unpadded(value)...)
	}
	for place := 0; len(value) > 0; place++ {
		var element array.Element
		element, value = array.Next(value)
		start := len(dst)
		if element != nil {
			dst = append(appendElementIdentity(dst, t.Member(place), element), 0)
		}
		dst = binary.BigEndian.AppendUint32(dst, uint32(len(dst)-start))
	}
	return dst
}

func appendElementIdentity(dst []byte, t types.Type, e array.Element) []byte {
	switch t.Layout() {
	case types.Floats:
		return binary.BigEndian.AppendUint64(dst, floatRank(e.Float()))
	case types.Decimals:
		return e.Decimal().Normalize().AppendBinary(dst)
	case types.Intervals:
		days, micros := e.Interval().Normal()
		return binary.AppendVarint(binary.AppendVarint(dst, days), micros)
	}
	return AppendIdentity(dst, t, e)
}
