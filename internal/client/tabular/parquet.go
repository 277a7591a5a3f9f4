package tabular

import (
	"errors"
	"io"
	"reflect"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/json"
	"aurora-sql/internal/format/parquet"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/types"
)

// IsParquet reports whether the first bytes of an input are those of a Parquet file, and not of a name like its magic.
func IsParquet(start []byte) bool { return hasMagic(start, 0, parquet.Magic) }

// OpenParquet is Detect for a Parquet file, which says itself how it is written. Its layout's Read needs no text.
func OpenParquet(data *io.SectionReader, encoding Encoding, options Options) (*Layout, error) {
	if options.Format == "parquet" {
		options.Format = ""
	}
	if options.ContinueOnError = false; encoding.name != "" || !reflect.ValueOf(options).IsZero() {
		return nil, Faultf("the input is a Parquet file, so the flags that say how text is written do not apply")
	}
	file, err := parquet.Open(data, data.Size())
	if err != nil {
		return nil, asFault(err)
	}
	columns := file.Columns()
	return &Layout{parquet: file, Types: format.Types(columns), names: lists.Map(columns, func(c format.Column) string { return c.Name })}, nil
}

func asFault(err error) error {
	if errors.Is(err, io.EOF) || format.IsUnavailable(err) {
		return err
	}
	return Fault{err}
}

// parquetReader gives each value in the text format of its type.
type parquetReader struct {
	*Layout
	in      *parquet.Reader
	err     error // of opening it
	formats []codec.Formatter
	objects *json.Encoder

	rows  *format.Rows
	next  int // of those rows
	count int
	bad   *parquet.BadRow // if that is what came last
	cells []Cell
	text  []byte
}

func newParquetReader(l *Layout) *parquetReader {
	columns := l.parquet.Columns()
	p := &parquetReader{Layout: l, objects: json.NewEncoder(columns, nil), rows: format.NewRows(nil)}
	p.formats = lists.Map(l.Types, func(t types.Type) codec.Formatter { return codec.TextFormatter(t, nil) })
	p.in, p.err = l.parquet.Read(parquet.Options{MaxValue: maxRecord}, 0)
	return p
}

func (p *parquetReader) Names() []string { return p.names }

// Raw gives a line of JSON, since a row of Parquet has no bytes of its own.
func (p *parquetReader) Raw() []byte {
	if p.bad != nil {
		return p.bad.JSON
	}
	return p.objects.AppendObject(nil, p.rows, p.next-1)
}

func (p *parquetReader) Next() (Record, error) {
	if p.err != nil {
		return Record{}, asFault(p.err)
	}
	p.count++
	place := Place{Number: p.count}
	if p.next == p.rows.Len {
		rows, err := p.in.Next()
		if p.bad, _ = errors.AsType[*parquet.BadRow](err); err != nil {
			if p.rows, p.next = format.NewRows(nil), 0; p.bad != nil {
				return Record{}, badRecordf("%s: %w", place, err)
			}
			return Record{}, asFault(err)
		}
		p.rows, p.next = rows, 0
	}
	p.cells = p.cells[:0]
	for i, column := range p.rows.Columns {
		var cell Cell
		if !column.IsNull(p.next) {
			p.text = p.formats[i](p.text[:0], column, p.next)
			cell = Cell{kindOf(column.Type), string(p.text)}
		}
		p.cells = append(p.cells, cell)
	}
	p.next++
	return Record{place, p.cells}, nil
}

func kindOf(t types.Type) Kind {
	switch {
	case t.IsInteger(), t.Layout() == types.Floats, t.Layout() == types.Decimals:
		return Number
	case t.IsJSON(), t.IsArray():
		return Nested
	case t.Kind == types.Bool:
		return Boolean
	}
	return String
}
