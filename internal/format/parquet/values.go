package parquet

import (
	"encoding/binary"
	"errors"

	library "github.com/parquet-go/parquet-go"
	meta "github.com/parquet-go/parquet-go/format"

	"aurora-sql/internal/base/sqlerr"
)

// values holds those of a page or a dictionary, each as the plain encoding has it, but for the length of a byte array.
type values struct {
	physical meta.Type
	width    int      // of each value, or 0 for byte arrays
	data     []byte   // all of them
	offsets  []uint32 // of the byte arrays, and of their end
	count    int
	memory   reservation
}

func (v *values) at(i int) []byte {
	if v.width == 0 {
		return v.data[v.offsets[i]:v.offsets[i+1]]
	}
	return v.data[i*v.width : (i+1)*v.width]
}

// decode replaces the values with those of a page, which has no more than a number of them.
func (v *values) decode(encoding meta.Encoding, src []byte, most int) (err error) {
	v.data, v.offsets, v.count = v.data[:0], v.offsets[:0], 0
	if len(src) == 0 {
		return nil
	}
	size, err := v.decodedSize(encoding, src, most)
	if err != nil {
		return err
	}
	if err := v.memory.reserve(size); err != nil {
		return err
	}
	if err := v.expand(encoding, src); err != nil {
		return damaged("a page cannot be decoded: %v", err)
	}
	if v.count = len(v.offsets) - 1; v.width > 0 {
		v.count = len(v.data) / v.width
	}
	return nil
}

// decodedSize bounds the memory that a page's values need.
func (v *values) decodedSize(encoding meta.Encoding, src []byte, most int) (int, error) {
	switch encoding {
	case meta.Plain, meta.ByteStreamSplit:
		if v.physical == meta.Boolean {
			return 8 * len(src), nil
		}
		return len(src), nil
	case meta.DeltaBinaryPacked, meta.DeltaLengthByteArray:
		count, _, err := measureDeltas(src, most)
		return len(src) + 16*count, err
	case meta.DeltaByteArray:
		// It has the lengths of the prefixes that values share, and then those of the suffixes.
		count, suffixes, err := measureDeltas(src, most)
		if err == nil {
			_, _, err = measureDeltas(suffixes, count)
		}
		if err == nil {
			err = v.memory.reserve(16 * count)
		}
		if err != nil {
			return 0, err
		}
		return 16*count + library.DeltaByteArray.EstimateDecodeByteArraySize(src), nil
	}
	return 0, sqlerr.Unsupported("Parquet's encoding %s", encoding)
}

func (v *values) expand(encoding meta.Encoding, src []byte) (err error) {
	switch decoder := library.LookupEncoding(encoding); {
	case v.physical == meta.ByteArray:
		v.data, v.offsets, err = decoder.DecodeByteArray(v.data, src, v.offsets)
	case encoding == meta.Plain && v.physical == meta.Boolean:
		for i := range 8 * len(src) {
			v.data = append(v.data, src[i/8]>>(i%8)&1)
		}
	case encoding == meta.Plain:
		v.data = append(v.data, src...)
	case v.physical == meta.Boolean:
		err = errors.New("its encoding is not one for booleans")
	case encoding == meta.DeltaBinaryPacked && (v.physical == meta.Int32 || v.physical == meta.Int64):
		// DuckDB takes the deltas of 32-bit numbers in 64 bits. The low bits of their sums are the same either way.
		var numbers []int64
		numbers, err = decoder.DecodeInt64(nil, src)
		for _, n := range numbers {
			v.data = binary.LittleEndian.AppendUint64(v.data, uint64(n))[:len(v.data)+v.width]
		}
	default:
		v.data, err = decoder.DecodeFixedLenByteArray(v.data, src, v.width)
	}
	return err
}

// measureDeltas counts the numbers in the encoding DELTA_BINARY_PACKED, and finds their end, without expanding them.
func measureDeltas(src []byte, most int) (count int, rest []byte, err error) {
	ok := true
	take := func(n uint64) (taken []byte) {
		if ok = ok && n <= uint64(len(src)); ok {
			taken, src = src[:n], src[n:]
		}
		return taken
	}
	varint := func() uint64 {
		n, length := binary.Uvarint(src)
		ok = ok && length > 0
		take(uint64(length))
		return n
	}
	blockSize, miniblocks, total, _ := varint(), varint(), varint(), varint()
	ok = ok && total <= uint64(most) && 0 < miniblocks && miniblocks <= blockSize && blockSize <= 1<<20
	for done := uint64(1); ok && done < total; {
		varint() // the block's least delta
		for _, width := range take(miniblocks) {
			if done < total {
				take(blockSize / miniblocks * uint64(width) / 8)
				done += blockSize / miniblocks
			}
		}
	}
	if !ok {
		return 0, nil, damaged("a page's deltas do not fit it")
	}
	return int(total), src, nil
}
