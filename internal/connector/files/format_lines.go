package files

import (
	"context"
	"io"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/message"
	"aurora-sql/internal/format"
)

func lineFormat(name, extension string) *fileFormat {
	return &fileFormat{name: name, extension: extension, checkSource: checkMessageDecoder, read: readLines, newWriter: newLineWriter}
}

// decodeFunc appends the rows of a record.
type decodeFunc func(ctx context.Context, record []byte, into *format.Rows) error

func openLines(spec *driver.Spec, text io.Reader) (*format.Splitter, decodeFunc, error) {
	in, err := message.NewReader(spec, text)
	if err != nil {
		return nil, nil, err
	}
	if spec.Options.Envelope() == driver.NoEnvelope {
		return in.Splitter, in.Decode, nil
	}
	decode, err := messageDecoder(spec)
	return in.Splitter, decode, err
}

type lineWriter struct {
	out     io.Writer
	encoder format.LineEncoder
	buffer  []byte
}

func newLineWriter(spec *driver.Spec, out io.Writer) (writer, error) {
	if spec.Options.Envelope() != driver.NoEnvelope {
		return newMessageWriter(spec, out, func(dst, value []byte) []byte { return append(append(dst, value...), '\n') })
	}
	encoder, err := message.NewLineEncoder(spec)
	if err != nil {
		return nil, err
	}
	return &lineWriter{out: out, encoder: encoder, buffer: encoder.AppendHeader(nil)}, nil
}

func (w *lineWriter) write(_ context.Context, chunk *driver.Chunk) (err error) {
	for row := range chunk.Len {
		if w.buffer, err = w.encoder.AppendLine(w.buffer, chunk.Rows, row); err != nil {
			return err
		}
	}
	_, err = w.out.Write(w.buffer)
	w.buffer = w.buffer[:0]
	return err
}

func (w *lineWriter) size() int64 { return 0 }

func (w *lineWriter) close() error { return nil }
