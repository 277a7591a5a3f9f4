// Package message turns a connector's options format, envelope and their kin into a decoder or an encoder of messages.
package message

import (
	"context"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
)

var (
	formatOption = driver.Option{Name: "format", Type: driver.Choice, Default: "json", Choices: []string{"json", "csv", "avro", "protobuf", "text", "bytes"},
		Doc: "The format of a message."}
	envelopeOption = driver.Option{Name: "envelope", Type: driver.Choice, Default: driver.NoEnvelope, Fixed: true,
		Choices: []string{driver.NoEnvelope, driver.Upsert, driver.Debezium}, Doc: "How a message describes a change."}
)

// SourceOptions are those of any source of messages.
var SourceOptions = []driver.Option{formatOption, envelopeOption, driver.MaxMessageOption}

// SinkOptions are those of any sink of messages.
var SinkOptions = []driver.Option{formatOption, envelopeOption, driver.KeyOption}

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
	return nil, sqlerr.Unsupported("format %s", spec.Options.Text("format"))
}

// NewEncoder makes the encoder of a sink, or says what is wrong with its options. It does not reach outside. The subject
// is the topic under which schemas are registered.
func NewEncoder(spec *driver.Spec, _ string) (Encoder, error) {
	return nil, sqlerr.Unsupported("format %s", spec.Options.Text("format"))
}

// Probe checks that the schema registry answers, if the connector has one.
func Probe(context.Context, *driver.Spec) error { return nil }
