package message

import (
	"context"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
)

// envelopes has a line for each envelope.
var envelopes = map[string]envelope{
	driver.NoEnvelope: {newPlainDecoder, newRowEncoder},
	driver.Upsert:     {newUpsertDecoder, newUpsertEncoder},
	driver.Debezium:   {newDebeziumDecoder, newDebeziumEncoder},
}

var envelopeOption = driver.Option{Name: "envelope", Type: driver.Choice, Default: driver.NoEnvelope, Fixed: true,
	Choices: []string{driver.NoEnvelope, driver.Upsert, driver.Debezium}, Doc: "How a message [describes a change](envelopes.md)."}

// envelope declares an envelope. Its functions are given the part for the value.
type envelope struct {
	decoder func(*messageFormat, part) (Decoder, error)
	encoder func(*messageFormat, part) (Encoder, error)
}

func chooseEnvelope(options driver.Options) (envelope, error) {
	e, found := envelopes[options.Envelope()]
	if !found {
		return e, sqlerr.Unsupported("envelope %s", options.Envelope())
	}
	return e, nil
}

// plainDecoder reads messages that have no envelope, and so only add rows.
type plainDecoder struct{ value format.Decoder }

var errTombstone = sqlerr.New(sqlerr.NullValueNotAllowed, "message has no value").
	WithHint("To have such a message delete a row of a table, set envelope = 'upsert'.")

func newPlainDecoder(f *messageFormat, p part) (Decoder, error) {
	value, err := f.decoder(p)
	if err != nil {
		return nil, err
	}
	return plainDecoder{value}, nil
}

func (d plainDecoder) Decode(ctx context.Context, _, value []byte, into *format.Rows) error {
	if value == nil {
		return errTombstone
	}
	return d.value.Decode(ctx, value, into)
}
