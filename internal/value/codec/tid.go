package codec

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strconv"

	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// A tid is one number of 48 bits. Its formats split that into PostgreSQL's block, of 32 bits, and offset.
const (
	tidSize       = 6
	tidOffsetBits = 16
)

func parseTID(dst *train.Vector, text []byte) error {
	inside, opens := bytes.CutPrefix(bytes.TrimSpace(text), []byte("("))
	inside, closes := bytes.CutSuffix(inside, []byte(")"))
	first, second, _ := bytes.Cut(inside, []byte(","))
	block, blockErr := ParseOID(types.OID, first)
	offset, offsetErr := strconv.ParseUint(string(bytes.TrimSpace(second)), 10, tidOffsetBits)
	if !opens || !closes || blockErr != nil || offsetErr != nil {
		return syntaxError(types.TID, text)
	}
	return store(&dst.Ints, block<<tidOffsetBits|int64(offset), nil)
}

func appendTID(dst []byte, v *train.Vector, row int) []byte {
	return fmt.Appendf(dst, "(%d,%d)", v.Ints[row]>>tidOffsetBits, uint16(v.Ints[row]))
}

func parseBinaryTID(dst *train.Vector, data []byte) error {
	if err := checkSize(data, tidSize); err != nil {
		return err
	}
	return store(&dst.Ints, int64(binary.BigEndian.Uint32(data))<<tidOffsetBits|int64(binary.BigEndian.Uint16(data[4:])), nil)
}

func appendBinaryTID(dst []byte, v *train.Vector, row int) []byte {
	return binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint32(dst, uint32(v.Ints[row]>>tidOffsetBits)), uint16(v.Ints[row]))
}
