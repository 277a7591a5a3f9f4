package protobuf

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"aurora-sql/internal/format/datum"
)

// appendScalar appends a value without a tag.
func appendScalar(dst []byte, f *field, v datum.Value) ([]byte, error) {
	kind := v.Kind()
	switch {
	case kind == datum.Null:
		return dst, datum.ErrNull
	case f.kind == protoreflect.StringKind && kind != datum.Bytes,
		f.kind == protoreflect.BytesKind && (kind == datum.Bytes || kind == datum.String || kind == datum.JSON):
		text, err := v.AppendText(dst)
		return prefixLength(text, len(dst)), err
	}
	bits, err := bitsOf(f, v)
	switch f.wire {
	case protowire.Fixed32Type:
		return protowire.AppendFixed32(dst, uint32(bits)), err
	case protowire.Fixed64Type:
		return protowire.AppendFixed64(dst, bits), err
	}
	return protowire.AppendVarint(dst, bits), err
}

func bitsOf(f *field, v datum.Value) (uint64, error) {
	size := 64
	switch f.kind {
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind, protoreflect.Uint32Kind, protoreflect.Fixed32Kind, protoreflect.EnumKind:
		size = 32
	}
	switch f.kind {
	case protoreflect.FloatKind:
		x, err := v.Float(32)
		return uint64(math.Float32bits(float32(x))), err
	case protoreflect.DoubleKind:
		x, err := v.Float(64)
		return math.Float64bits(x), err
	case protoreflect.Uint32Kind, protoreflect.Uint64Kind, protoreflect.Fixed32Kind, protoreflect.Fixed64Kind:
		return v.Unsigned(size)
	case protoreflect.Sint32Kind, protoreflect.Sint64Kind:
		n, err := v.Integer(size)
		return protowire.EncodeZigZag(n), err
	case protoreflect.BoolKind, protoreflect.StringKind, protoreflect.BytesKind:
		if f.kind != protoreflect.BoolKind || v.Kind() != datum.Bool {
			return 0, datum.Mismatch(v.Kind(), "Protobuf's "+f.kind.String())
		}
		return uint64(v[0].Int), nil
	case protoreflect.EnumKind:
		if v.Kind() == datum.String {
			return numberOf(f, v[0].Bytes)
		}
	}
	n, err := v.Integer(size)
	return uint64(n), err
}

func numberOf(f *field, symbol []byte) (uint64, error) {
	value := f.Enum().Values().ByName(protoreflect.Name(symbol))
	if value == nil {
		return 0, datum.Unfit(`the enum has no symbol "%.100s"`, symbol)
	}
	return uint64(value.Number()), nil
}
