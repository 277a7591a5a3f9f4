// Package message turns a connector's options format, envelope and their kin into a decoder or an encoder of messages.
//
// A format says how some columns are written as bytes, and serves for a message's key as well as its value. An envelope says
// how a key and a value describe a change. Each is a line in a table: see formats.go and envelopes.go.
package message

import (
	"context"
	"slices"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
)

// SourceOptions are those of any source of messages.
var SourceOptions = slices.Concat([]driver.Option{formatOption, envelopeOption, driver.FieldNamesOption, driver.MaxMessageOption},
	optionsOf(func(f *messageFormat) []driver.Option { return slices.Concat(f.options, f.sourceOptions) }))

// SinkOptions are those of any sink of messages.
var SinkOptions = slices.Concat([]driver.Option{formatOption, envelopeOption, driver.KeyOption, driver.FieldNamesOption},
	optionsOf(func(f *messageFormat) []driver.Option { return f.options }))

// Decoder reads a source's messages, with their envelope. It belongs to one goroutine.
type Decoder interface {
	// Decode appends the rows or the changes of one message, as a format.Decoder does. A nil value is a tombstone.
	Decode(ctx context.Context, key, value []byte, into *format.Rows) error
}

// Encoder writes a sink's messages, with their envelope. It belongs to one goroutine.
type Encoder interface {
	// Encode calls send for each message of a chunk, in order, with the last row that the message covers. The key is nil
	// if the sink has none, and the value is nil for a tombstone. Both are valid only during the call.
	Encode(ctx context.Context, chunk *driver.Chunk, send func(key, value []byte, row int) error) error
	// ContentType is the media type of the values.
	ContentType() string
}

// NewDecoder makes the decoder of a source, or says what is wrong with its options. It does not reach outside.
func NewDecoder(spec *driver.Spec) (Decoder, error) {
	f, e, err := choose(spec.Options)
	if err != nil {
		return nil, err
	}
	return e.decoder(f, valuePart(spec, ""))
}

// NewEncoder makes the encoder of a sink, or says what is wrong with its options. It does not reach outside. The subject
// is the topic under which schemas are registered.
func NewEncoder(spec *driver.Spec, subject string) (Encoder, error) {
	f, e, err := choose(spec.Options)
	if err != nil {
		return nil, err
	}
	return e.encoder(f, valuePart(spec, subject))
}

func choose(options driver.Options) (*messageFormat, envelope, error) {
	f, err := chooseFormat(options)
	if err != nil {
		return nil, envelope{}, err
	}
	e, err := chooseEnvelope(options)
	return f, e, err
}
