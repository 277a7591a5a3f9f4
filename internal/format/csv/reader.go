package csv

import (
	"context"
	"io"

	"aurora-sql/internal/format"
)

// NewReader reads the records of a stream, of up to limit bytes each, with a decoder that is then its own. It takes in the
// header, if the dialect has one, and its Next fails if that is at fault.
func NewReader(source io.Reader, limit int, decoder *Decoder) *format.Reader {
	r := &recordReader{Decoder: decoder, wantsHeader: decoder.dialect.hasHeader}
	return &format.Reader{Splitter: format.NewSplitter(source, limit, r.cut), Decoder: r}
}

type recordReader struct {
	*Decoder
	wantsHeader bool
}

func (r *recordReader) cut(data []byte, atEOF bool) (message []byte, used int, err error) {
	record, rest := r.dialect.cut(data)
	used = len(data) - len(rest)
	switch {
	case used == 0, len(rest) == 0 && !atEOF: // even a line ending may be only half there
		return nil, 0, nil
	case r.wantsHeader && len(record) > 0:
		if err := r.readHeader(record); err != nil {
			return nil, 0, err
		}
		r.wantsHeader = false
		return nil, used, nil
	case r.wantsHeader || r.isBlank(record):
		return nil, used, nil
	}
	return record, used, nil
}

func (r *recordReader) Decode(_ context.Context, record []byte, into *format.Rows) error {
	r.allowance = format.AllowanceFor(record)
	err := r.appendRow(record, into)
	if err != nil {
		into.Truncate(into.Len)
	}
	return err
}
