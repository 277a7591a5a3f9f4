package message

import (
	"context"
	"slices"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/train"
)

// upsertDecoder reads a value as a new row, and a tombstone as the deletion of its key.
type upsertDecoder struct {
	value format.Decoder
	key   *keyDecoder // nil with AS SELECT, which makes its own use of the key

	// A value that has room for one column is decoded apart, and then copied there.
	lone       *format.Rows
	loneColumn int
	tail       *train.Vector // scratch for filling in a key
}

func newUpsertDecoder(f *messageFormat, p part) (_ Decoder, err error) {
	d := &upsertDecoder{tail: &train.Vector{}}
	if !p.isWhole {
		if d.key, err = newKeyDecoder(f, p); err != nil {
			return nil, err
		}
		if columns := f.valueColumns(p.spec); len(columns) < len(p.columns) {
			p = p.only(columns)
			d.lone, d.loneColumn = format.NewRows(format.Types(p.columns)), columns[0]
		}
	}
	if d.value, err = f.decoder(p); err != nil {
		return nil, err
	}
	return d, nil
}

func newUpsertEncoder(f *messageFormat, p part) (Encoder, error) {
	if len(p.spec.Key) == 0 {
		return nil, driver.InvalidOption("envelope", "cannot be upsert without the option key")
	}
	return newRowEncoder(f, p)
}

// valueColumns lists the columns that the value of a message with a key has.
func (f *messageFormat) valueColumns(spec *driver.Spec) (columns []int) {
	for i := range spec.Columns {
		if !f.isOneColumn || len(spec.Key) == len(spec.Columns) || !slices.Contains(spec.Key, i) {
			columns = append(columns, i)
		}
	}
	return columns
}

func (d *upsertDecoder) Decode(ctx context.Context, key, value []byte, into *format.Rows) error {
	if value == nil {
		return d.key.appendDelete(ctx, key, into)
	}
	first := into.Len
	if err := d.decodeValue(ctx, value, into); err != nil {
		return err
	}
	if d.key == nil || key == nil || !d.lacksKey(into, first) {
		return nil
	}
	err := d.key.decode(ctx, key)
	if err == nil && (into.Len-first)*len(key) > int(format.AllowanceFor(value))+len(key) {
		err = format.ErrExpands
	}
	if err != nil {
		into.Truncate(first)
		return err
	}
	for i, column := range d.key.columns {
		if !d.key.row.Absent[i].Has(0) {
			d.fill(into, column, first, d.key.row.Columns[i])
		}
	}
	return nil
}

func (d *upsertDecoder) decodeValue(ctx context.Context, value []byte, into *format.Rows) error {
	if d.lone == nil {
		return d.value.Decode(ctx, value, into)
	}
	d.lone.Reset()
	if err := d.value.Decode(ctx, value, d.lone); err != nil {
		return err
	}
	for i, v := range into.Columns {
		if i == d.loneColumn {
			v.AppendRow(d.lone.Columns[0], 0)
		} else {
			v.AppendNull()
			into.Absent[i].Add(into.Len)
		}
	}
	into.Len++
	return nil
}

// lacksKey reports whether any of the rows from first on lacks a column of the key.
func (d *upsertDecoder) lacksKey(rows *format.Rows, first int) bool {
	for _, column := range d.key.columns {
		for row := first; row < rows.Len; row++ {
			if rows.Absent[column].Has(row) {
				return true
			}
		}
	}
	return false
}

// fill gives a value to the rows from first on that lack a column.
func (d *upsertDecoder) fill(rows *format.Rows, column, first int, value *train.Vector) {
	v, absent := rows.Columns[column], rows.Absent[column]
	d.tail.Type = v.Type
	d.tail.Reset()
	for row := first; row < rows.Len; row++ {
		d.tail.AppendRow(v, row)
	}
	v.Truncate(first)
	for row := first; row < rows.Len; row++ {
		if absent.Has(row) {
			absent.Remove(row)
			v.AppendRow(value, 0)
		} else {
			v.AppendRow(d.tail, row-first)
		}
	}
}
