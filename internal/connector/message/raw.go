package message

import (
	"io"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/raw"
	"aurora-sql/internal/value/types"
)

var textFormat = &messageFormat{
	name: "text", contentType: "text/plain; charset=utf-8", isOneColumn: true,
	decoder: newTextDecoder,
	encoder: func(p part) (format.Encoder, error) {
		column, err := p.onlyColumn("text")
		return raw.NewTextEncoder(column, p.spec.Zone), err
	},
	reader: func(p part, source io.Reader, limit int) (*format.Reader, error) {
		decoder, err := newTextDecoder(p)
		return &format.Reader{Splitter: raw.NewSplitter(source, limit), Decoder: decoder}, err
	},
}

var bytesFormat = &messageFormat{
	name: "bytes", contentType: "application/octet-stream", isOneColumn: true,
	decoder: func(p part) (format.Decoder, error) {
		column, err := p.byteaColumn()
		return raw.NewBytesDecoder(column, p.spec.Zone), err
	},
	encoder: func(p part) (format.Encoder, error) {
		column, err := p.byteaColumn()
		return raw.NewBytesEncoder(column, p.spec.Zone), err
	},
}

func newTextDecoder(p part) (format.Decoder, error) {
	column, err := p.onlyColumn("text")
	return raw.NewTextDecoder(column, p.spec.Zone), err
}

func (p part) onlyColumn(name string) (format.Column, error) {
	switch {
	case len(p.columns) == 1:
		return p.columns[0], nil
	case p.isKey:
		return format.Column{}, driver.InvalidOption("format", "cannot be %s with a key of %d columns", name, len(p.columns)).
			WithHint("Use the format json or csv.")
	}
	return format.Column{}, driver.InvalidOption("format", "cannot be %s for %d columns", name, len(p.columns)).
		WithDetail("In that format a message is the value of one column.").
		WithHint("A source can make its rows with AS SELECT, and a sink can read a query that has one column.")
}

// byteaColumn is the one column of the format bytes. That of a key may have any type, and is then text.
func (p part) byteaColumn() (format.Column, error) {
	column, err := p.onlyColumn("bytes")
	if err == nil && !p.isKey && column.Type.Kind != types.Bytea {
		err = driver.InvalidOption("format", `cannot be bytes for column "%s", whose type is %s`, column.Name, column.Type).
			WithHint("Use the format text, or a column of type bytea.")
	}
	return column, err
}
