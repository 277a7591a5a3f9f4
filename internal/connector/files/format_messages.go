package files

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"aurora-sql/internal/base/bytesize"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/message"
	"aurora-sql/internal/format"
)

// bytesFormat reads a whole file as one value, and writes values with nothing between them.
var bytesFormat = &fileFormat{
	name: "bytes", extension: ".bin", checkSource: checkMessageDecoder, read: readBytes,
	newWriter: func(spec *driver.Spec, out io.Writer) (writer, error) {
		return newMessageWriter(spec, out, func(dst, value []byte) []byte { return append(dst, value...) })
	},
}

// protobufFormat has the length of each message before it, as a varint. Protobuf's libraries call that delimited.
var protobufFormat = &fileFormat{
	name: "protobuf", extension: ".pb", checkSource: checkMessageDecoder, read: readDelimited,
	newWriter: func(spec *driver.Spec, out io.Writer) (writer, error) {
		return newMessageWriter(spec, out, func(dst, value []byte) []byte { return append(binary.AppendUvarint(dst, uint64(len(value))), value...) })
	},
}

func messageDecoder(spec *driver.Spec) (decodeFunc, error) {
	decoder, err := message.NewDecoder(spec)
	return func(ctx context.Context, record []byte, into *format.Rows) error {
		return decoder.Decode(ctx, nil, record, into)
	}, err
}

func checkMessageDecoder(spec *driver.Spec) error {
	_, err := message.NewDecoder(spec)
	return err
}

func tooLarge(what string, limit int64) error {
	return sqlerr.New(sqlerr.ProgramLimitExceeded, "the %s is larger than %s", what, bytesize.Format(limit)).
		WithHint("Raise %s to read it.", driver.MaxMessageOption.Name)
}

func readBytes(ctx context.Context, r *reading) error {
	switch {
	case !r.isSettled:
		return errUnfinished
	case r.progress.Records > 0:
		return sqlerr.New(sqlerr.DataException, "the file has grown since it was read as a row")
	}
	in, err := r.unpacked()
	if err != nil {
		return err
	}
	value, err := io.ReadAll(io.LimitReader(in, r.maxMessage+1))
	switch {
	case err != nil:
		return err
	case int64(len(value)) > r.maxMessage:
		return tooLarge("file", r.maxMessage)
	}
	return r.takeMessage(ctx, value)
}

func readDelimited(ctx context.Context, r *reading) error {
	unpacked, err := r.unpacked()
	if err != nil {
		return err
	}
	in, record := bufio.NewReader(unpacked), []byte{}
	for n := int64(0); ctx.Err() == nil; n++ {
		length, err := binary.ReadUvarint(in)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case length > uint64(r.maxMessage):
			return tooLarge("message", r.maxMessage)
		}
		record = slices.Grow(record[:0], int(length))[:length]
		if _, err := io.ReadFull(in, record); err != nil {
			return io.ErrUnexpectedEOF // r keeps a failure to read
		}
		if n >= r.progress.Records {
			if err := r.takeMessage(ctx, record); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// takeMessage passes on the next record of a file, which is one message.
func (r *reading) takeMessage(ctx context.Context, record []byte) (err error) {
	if r.decodeMessage == nil {
		if r.decodeMessage, err = messageDecoder(r.spec); err != nil {
			return format.Unavailable(err)
		}
	}
	if err := r.moveTo(r.progress.Records + 1); err != nil {
		return err
	}
	if err := r.decodeMessage(ctx, record, r.rows); err != nil {
		r.reject(r.progress.Records+1, record, err)
	}
	return r.advance(1)
}

// messageWriter writes the values of a sink's messages, each in a frame.
type messageWriter struct {
	out     io.Writer
	encoder message.Encoder
	frame   func(dst, value []byte) []byte
	buffer  []byte
}

func newMessageWriter(spec *driver.Spec, out io.Writer, frame func(dst, value []byte) []byte) (writer, error) {
	encoder, err := message.NewEncoder(spec, spec.Name)
	return &messageWriter{out: out, encoder: encoder, frame: frame}, err
}

func (w *messageWriter) write(ctx context.Context, chunk *driver.Chunk) error {
	w.buffer = w.buffer[:0]
	err := w.encoder.Encode(ctx, chunk, func(_, value []byte, _ int) error {
		if value != nil { // a tombstone only helps a log to be compacted
			w.buffer = w.frame(w.buffer, value)
		}
		return nil
	})
	if err == nil {
		_, err = w.out.Write(w.buffer)
	}
	return err
}

func (w *messageWriter) size() int64 { return 0 }

func (w *messageWriter) close() error { return nil }
