package avro

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"

	"github.com/hamba/avro/v2"

	"aurora-sql/internal/format/datum"
	"aurora-sql/internal/value/datetime"
)

// maxFixedSize bounds the padding of a decimal.
const maxFixedSize = 1 << 16

func appendBytes(dst, data []byte) []byte {
	return append(binary.AppendVarint(dst, int64(len(data))), data...)
}

// prefixLength makes a string or a bytes of all that has been appended from start on.
func prefixLength(dst []byte, start int) []byte {
	var prefix [binary.MaxVarintLen64]byte
	return slices.Insert(dst, start, binary.AppendVarint(prefix[:0], int64(len(dst)-start))...)
}

func appendScalar(dst []byte, n *node, v datum.Value) ([]byte, error) {
	switch kind := v.Kind(); n.physical {
	case avro.Int, avro.Long:
		return appendInteger(dst, n, v)
	case avro.Float:
		f, err := v.Float(32)
		return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(f))), err
	case avro.Double:
		f, err := v.Float(64)
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(f)), err
	case avro.Boolean:
		if kind == datum.Bool {
			return append(dst, byte(v[0].Int)), nil
		}
	case avro.String:
		if kind == datum.String {
			return appendBytes(dst, v[0].Bytes), nil
		} else if kind != datum.Bytes {
			text, err := v.AppendText(dst)
			return prefixLength(text, len(dst)), err
		}
	case avro.Enum:
		if kind == datum.String {
			return appendSymbol(dst, n, v[0].Bytes)
		}
	case avro.Bytes:
		data, err := appendBinary(dst, n, v)
		return prefixLength(data, len(dst)), err
	case avro.Fixed:
		return appendFixed(dst, n, v)
	}
	return dst, datum.Mismatch(v.Kind(), "Avro's "+n.physical)
}

func appendInteger(dst []byte, n *node, v datum.Value) (_ []byte, err error) {
	var i int64
	if n.meaning.Kind.IsTemporal() {
		i, err = v.Count(n.meaning.Kind, uint8(n.meaning.Scale))
	} else {
		i, err = v.Integer(64)
	}
	if err == nil && n.physical == avro.Int {
		i, err = datum.Value{{Kind: datum.Int, Int: i}}.Integer(32)
	}
	return binary.AppendVarint(dst, i), err
}

func appendSymbol(dst []byte, n *node, symbol []byte) ([]byte, error) {
	i := slices.IndexFunc(n.symbols, func(s []byte) bool { return bytes.Equal(s, symbol) })
	if i < 0 {
		return dst, datum.Unfit(`the enum has no symbol "%.100s"`, symbol)
	}
	return binary.AppendVarint(dst, int64(i)), nil
}

func appendFixed(dst []byte, n *node, v datum.Value) ([]byte, error) {
	start := len(dst)
	dst, err := appendBinary(dst, n, v)
	if err != nil {
		return dst, err
	}
	if size := len(dst) - start; n.meaning.Kind == datum.Number && size < n.size && n.size <= maxFixedSize {
		sign := byte(int8(dst[start]) >> 7)
		dst = append(dst, make([]byte, n.size-size)...)
		copy(dst[len(dst)-size:], dst[start:start+size])
		for i := range n.size - size {
			dst[start+i] = sign
		}
	}
	if len(dst)-start != n.size {
		err = datum.Unfit("%d bytes do not fit a fixed of %d", len(dst)-start, n.size)
	}
	return dst, err
}

// appendBinary appends the contents of a bytes or a fixed.
func appendBinary(dst []byte, n *node, v datum.Value) ([]byte, error) {
	switch kind := v.Kind(); {
	case n.meaning.Kind == datum.Number || n.special == bigDecimal:
		return appendDecimal(dst, n, v)
	case n.special == duration:
		return appendDuration(dst, v)
	case n.special == uuid && kind == datum.String:
		for group := range bytes.SplitSeq(v[0].Bytes, []byte("-")) {
			var err error
			if dst, err = hex.AppendDecode(dst, group); err != nil {
				return dst, datum.Unfit(`"%.100s" is not a UUID`, v[0].Bytes)
			}
		}
		return dst, nil
	case kind == datum.Bytes || kind == datum.String || kind == datum.JSON:
		return append(dst, v[0].Bytes...), nil
	}
	return dst, datum.Mismatch(v.Kind(), "Avro's "+n.physical)
}

func appendDecimal(dst []byte, n *node, v datum.Value) ([]byte, error) {
	d, err := v.Decimal()
	switch {
	case err != nil:
		return dst, err
	case n.special != bigDecimal:
		return datum.AppendUnscaled(dst, d, n.precision, int(n.meaning.Scale))
	}
	unscaled, err := datum.AppendUnscaled(dst, d, 0, d.Scale())
	return binary.AppendVarint(prefixLength(unscaled, len(dst)), int64(d.Scale())), err
}

func appendDuration(dst []byte, v datum.Value) ([]byte, error) {
	interval, err := v.Interval()
	millis := interval.Micros / datetime.Millisecond
	if err == nil && (min(interval.Months, interval.Days) < 0 || millis != int64(uint32(millis)) || interval.Micros%datetime.Millisecond != 0) {
		err = datum.Unfit("Avro's duration cannot hold the interval %s", interval)
	}
	for _, part := range [...]uint32{uint32(interval.Months), uint32(interval.Days), uint32(millis)} {
		dst = binary.LittleEndian.AppendUint32(dst, part)
	}
	return dst, err
}
