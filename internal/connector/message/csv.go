package message

import (
	"io"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/csv"
)

var csvFormat = &messageFormat{
	name: "csv", contentType: "text/csv",
	options: []driver.Option{
		{Name: "header", Type: driver.Boolean, Default: "false", Doc: "Whether CSV begins with a line that names its fields."},
		{Name: "delimiter", Type: driver.Text, Default: ",", Doc: "The character between the fields of CSV."},
		{Name: "quote", Type: driver.Text, Default: `"`, Doc: "The character that quotes a field of CSV."},
		{Name: "escape", Type: driver.Text, Doc: "The character that comes before a quote within quotes. By default it is the quote itself."},
		{Name: "null", Type: driver.Text, Doc: "How CSV spells NULL. By default it is an empty field with no quotes."},
	},
	sourceOptions: []driver.Option{timestampUnitOption},
	decoder: func(p part) (format.Decoder, error) {
		decoder, dialect, err := newCSVDecoder(p)
		return orBare(p, decoder, dialect.IsQuoted), err
	},
	encoder: func(p part) (format.Encoder, error) {
		dialect, err := p.dialect()
		return csv.NewEncoder(p.columns, dialect, p.spec.Zone), err
	},
	reader: func(p part, source io.Reader, limit int) (*format.Reader, error) {
		decoder, _, err := newCSVDecoder(p)
		if err != nil {
			return nil, err
		}
		return csv.NewReader(source, limit, decoder), nil
	},
}

// dialect gives that of the options, but a key never has a header.
func (p part) dialect() (csv.Dialect, error) {
	return csv.NewDialect(p.spec.Options.Given, p.spec.Options.Bool("header") && !p.isKey)
}

func newCSVDecoder(p part) (*csv.Decoder, csv.Dialect, error) {
	dialect, err := p.dialect()
	if err != nil {
		return nil, dialect, err
	}
	settings, err := p.settings()
	if p.isWhole {
		return csv.NewWholeDecoder(dialect), dialect, err
	}
	return csv.NewDecoder(p.columns, dialect, settings), dialect, err
}
