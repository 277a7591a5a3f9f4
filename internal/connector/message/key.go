package message

import (
	"context"
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/raw"
)

// keyDecoder reads the key of a message as the primary key of a source's table.
type keyDecoder struct {
	decoder format.Decoder
	columns []int        // of the table
	names   []string     // of those
	row     *format.Rows // the last key
}

var errNoKey = sqlerr.New(sqlerr.NullValueNotAllowed, "message has neither a value nor a key")

// newKeyDecoder takes the part for the value.
func newKeyDecoder(f *messageFormat, p part) (*keyDecoder, error) {
	if len(p.spec.Key) == 0 {
		return nil, driver.InvalidOption("envelope", "needs a table with a primary key")
	}
	p = p.key()
	decoder, err := f.decoder(p)
	k := &keyDecoder{decoder: decoder, columns: p.spec.Key, row: format.NewRows(format.Types(p.columns))}
	for _, column := range p.columns {
		k.names = append(k.names, column.Name)
	}
	return k, err
}

// decode makes a key the one row of k.row.
func (k *keyDecoder) decode(ctx context.Context, key []byte) error {
	k.row.Reset()
	err := k.decoder.Decode(ctx, key, k.row)
	switch {
	case format.IsUnavailable(err):
		return err
	case err != nil:
		inKey := *sqlerr.From(err).WithoutPosition()
		inKey.Message = "key of the message: " + inKey.Message
		return &inKey
	case k.row.Len != 1:
		return sqlerr.New(sqlerr.CardinalityViolation, "key of the message has %d rows in place of one", k.row.Len)
	}
	return nil
}

// appendDelete appends the change for a tombstone. With AS SELECT there is no keyDecoder, and the row is just NULL.
func (k *keyDecoder) appendDelete(ctx context.Context, key []byte, into *format.Rows) error {
	var columns []int
	if k != nil {
		if err := k.decodeComplete(ctx, key); err != nil {
			return err
		}
		columns = k.columns
	}
	for column, v := range into.Columns {
		if i := slices.Index(columns, column); i >= 0 {
			v.AppendRow(k.row.Columns[i], 0)
		} else {
			v.AppendNull()
		}
	}
	into.SetOp(into.Len, format.Delete)
	into.Len++
	return nil
}

// decodeComplete is decode for a key that has to identify a row by itself.
func (k *keyDecoder) decodeComplete(ctx context.Context, key []byte) error {
	if key == nil {
		return errNoKey
	}
	if err := k.decode(ctx, key); err != nil {
		return err
	}
	for i, v := range k.row.Columns {
		if v.IsNull(0) {
			return sqlerr.New(sqlerr.NotNullViolation, `key of the message has no value for column "%s"`, k.names[i])
		}
	}
	return nil
}

// orBare lets a key of one column be just the text of its value, as many producers write it, unless isFormatted is true of it.
func orBare(p part, formatted format.Decoder, isFormatted func(key []byte) bool) format.Decoder {
	if !p.isKey || len(p.columns) != 1 {
		return formatted
	}
	bare := raw.NewTextDecoder(p.columns[0], p.spec.Zone)
	return decoderFunc(func(ctx context.Context, key []byte, into *format.Rows) error {
		if isFormatted(key) {
			return formatted.Decode(ctx, key, into)
		}
		return bare.Decode(ctx, key, into)
	})
}

type decoderFunc func(ctx context.Context, message []byte, into *format.Rows) error

func (f decoderFunc) Decode(ctx context.Context, message []byte, into *format.Rows) error {
	return f(ctx, message, into)
}
