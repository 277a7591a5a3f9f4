package codec

import (
	"bytes"

	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
)

// timestampFormatter keeps the text of the last whole second, which the next row of a stream is likely to share.
func timestampFormatter(format func(dst []byte, timestamp int64) []byte) Formatter {
	var (
		second     int64
		head, tail []byte // what comes before and after the fraction
	)
	return func(dst []byte, v *train.Vector, row int) []byte {
		timestamp := v.Ints[row]
		if !datetime.IsFinite(timestamp) {
			return format(dst, timestamp)
		}
		if uint64(timestamp-second) >= uint64(datetime.Second) || head == nil {
			second = timestamp - datetime.TimeOfDay(timestamp)%datetime.Second
			text := format(head[:0], second)
			point := bytes.IndexByte(text, ':') + len(":00:00")
			head, tail = text[:point], text[point:]
		}
		dst = decimal.AppendFraction(append(dst, head...), uint64(timestamp-second))
		if len(tail) == 0 {
			return dst
		}
		return append(dst, tail...)
	}
}
