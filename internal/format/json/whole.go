package json

import (
	"context"

	"aurora-sql/internal/format"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/types"
)

// NewWholeDecoder makes a decoder that gives each message, whatever JSON it is, as one row with one column of type jsonb.
func NewWholeDecoder() format.Decoder { return wholeDecoder{codec.TextParser(types.JSONB.Type(), nil)} }

type wholeDecoder struct{ parse codec.Parser }

func (d wholeDecoder) Decode(_ context.Context, message []byte, into *format.Rows) error {
	if err := d.parse(into.Columns[0], format.WithoutByteOrderMark(message)); err != nil {
		return format.Abridged(err)
	}
	into.Len++
	return nil
}
