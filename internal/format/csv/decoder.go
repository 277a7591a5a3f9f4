package csv

import (
	"bytes"
	"context"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/jsontext"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Decoder reads messages of one record or more, after a header if the dialect has one. It is a format.Decoder.
type Decoder struct {
	dialect        Dialect
	columns        []format.Column
	parsers        []codec.Parser
	names          *format.Names
	refusesUnknown bool
	isWhole        bool

	header  []byte // the last one, which the next message is likely to repeat
	targets []int  // the column of each field, or format.NoColumn
	absent  []int  // the columns that no field has

	record    rowformat.Record
	allowance format.Allowance
	list      []byte
}

var errNoRecord = sqlerr.New(sqlerr.BadCopyFileFormat, "message is empty")

// NewDecoder makes a decoder for rows of some columns. Without a header, a record has a field for each, in order.
func NewDecoder(columns []format.Column, dialect Dialect, settings format.Settings) *Decoder {
	d := &Decoder{dialect: dialect, columns: columns, names: format.NewNames(columns), refusesUnknown: settings.RefusesUnknown}
	for i, column := range columns {
		d.parsers, d.targets = append(d.parsers, settings.Parser(column.Type)), append(d.targets, i)
	}
	return d
}

// NewWholeDecoder makes a decoder for rows with one column of type jsonb: an array of the record's fields, as strings or
// null. It passes over a header.
func NewWholeDecoder(dialect Dialect) *Decoder {
	d := NewDecoder([]format.Column{{Type: types.JSONB.Type()}}, dialect, format.Settings{})
	d.isWhole = true
	return d
}

// Decode appends a row for each record of a message.
func (d *Decoder) Decode(_ context.Context, message []byte, into *format.Rows) (err error) {
	var record []byte
	before, rest := into.Len, format.WithoutByteOrderMark(message)
	if d.dialect.hasHeader {
		if record, rest = d.dialect.cut(bytes.TrimLeft(rest, "\r\n")); len(record) == 0 {
			return errNoRecord
		}
		if err := d.readHeader(record); err != nil || len(rest) == 0 {
			return err
		}
	}
	d.allowance = format.AllowanceFor(message)
	for isFirst := true; err == nil && (isFirst || len(rest) > 0); isFirst = false {
		if record, rest = d.dialect.cut(rest); !d.isBlank(record) {
			err = d.appendRow(record, into)
		}
	}
	if err != nil {
		into.Truncate(before)
	} else if into.Len == before && !d.dialect.hasHeader {
		return errNoRecord
	}
	return err
}

// isBlank is true of a line that is no row. Where there is one column, an empty line is how NULL is written.
func (d *Decoder) isBlank(record []byte) bool {
	return len(record) == 0 && (len(d.columns) > 1 || len(d.targets) > 1 || d.isWhole)
}

// appendRow may leave part of a row behind if it fails.
func (d *Decoder) appendRow(record []byte, into *format.Rows) (err error) {
	if !d.allowance.SpendRow(len(d.columns)) {
		return format.ErrExpands
	}
	if d.record.Reset(&d.dialect.options, record); d.isWhole {
		err = d.appendList(record, into.Columns[0])
	} else {
		err = d.appendFields(codec.CheckEncoding(record) == nil, into)
	}
	if err == nil {
		into.Len++
	}
	return err
}

func (d *Decoder) appendFields(isValid bool, into *format.Rows) error {
	for i, column := range d.targets {
		if !d.record.HasMore() {
			return d.tooFewFields(i)
		}
		value, isNull, err := d.record.Next()
		if err == nil && !isValid {
			err = codec.CheckEncoding(value)
		}
		switch {
		case column == format.NoColumn && err != nil:
			return err
		case column == format.NoColumn:
		case isNull:
			into.Columns[column].AppendNull()
		case err == nil:
			err = d.appendValue(column, value, into.Columns[column])
		}
		if err != nil {
			return format.InField(err, d.columns[column].Name)
		}
	}
	if d.record.HasMore() {
		return sqlerr.New(sqlerr.BadCopyFileFormat, "extra data after last expected column")
	}
	for _, column := range d.absent {
		into.Columns[column].AppendNull()
		into.Absent[column].Add(into.Len)
	}
	return nil
}

func (d *Decoder) appendValue(column int, value []byte, v *train.Vector) error {
	err := d.parsers[column](v, value)
	if err == nil && !d.allowance.SpendLast(v) {
		return format.ErrExpands
	}
	return err
}

func (d *Decoder) tooFewFields(count int) error {
	if d.targets[count] == format.NoColumn {
		return sqlerr.New(sqlerr.BadCopyFileFormat, "row has %d fields, but the header has %d", count, len(d.targets))
	}
	err := sqlerr.New(sqlerr.BadCopyFileFormat, `missing data for column "%s"`, d.columns[d.targets[count]].Name)
	err.Column = d.columns[d.targets[count]].Name
	return err
}

func (d *Decoder) appendList(record []byte, v *train.Vector) error {
	if err := codec.CheckEncoding(record); err != nil {
		return err
	}
	d.list = d.list[:0]
	for punctuation := byte('['); d.record.HasMore(); punctuation = ',' {
		switch value, isNull, err := d.record.Next(); {
		case err != nil:
			return err
		case isNull:
			d.list = append(append(d.list, punctuation), "null"...)
		default:
			d.list = jsontext.AppendQuoted(append(d.list, punctuation), value)
		}
	}
	d.list = append(d.list, ']')
	return d.parsers[0](v, d.list)
}
