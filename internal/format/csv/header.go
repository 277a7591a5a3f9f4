package csv

import (
	"bytes"
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/codec"
)

// readHeader sends the fields of the records that follow to the columns that a header, which is not empty, names.
func (d *Decoder) readHeader(header []byte) error {
	if d.isWhole || bytes.Equal(header, d.header) {
		return nil
	}
	d.header, d.targets, d.absent = d.header[:0], d.targets[:0], d.absent[:0]
	if err := codec.CheckEncoding(header); err != nil {
		return err
	}
	isNamed := make([]bool, len(d.columns))
	for d.record.Reset(&d.dialect.options, header); d.record.HasMore(); {
		name, _, err := d.record.Next()
		if err != nil {
			return err
		}
		column := d.columnOf(name)
		switch {
		case column == format.NoColumn && d.refusesUnknown:
			return format.UnknownField(string(name))
		case column == format.NoColumn:
		case isNamed[column]:
			return sqlerr.New(sqlerr.DuplicateColumn, `the header names column "%s" more than once`, d.columns[column].Name)
		default:
			isNamed[column] = true
		}
		d.targets = append(d.targets, column)
	}
	if !slices.Contains(isNamed, true) {
		return format.ErrNoMatch.WithHint("The first line must be a header with the names of columns. Check the delimiter too.")
	}
	for column := range d.columns {
		if !isNamed[column] {
			d.absent = append(d.absent, column)
		}
	}
	d.header = append(d.header, header...)
	return nil
}

// columnOf allows for spaces after the delimiters of a header.
func (d *Decoder) columnOf(name []byte) int {
	column, _ := d.names.Find(name)
	if column == format.NoColumn {
		column, _ = d.names.Find(bytes.TrimSpace(name))
	}
	return column
}
