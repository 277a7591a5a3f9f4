package message

import (
	"context"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format/datum"
	"aurora-sql/internal/format/debezium"
	"aurora-sql/internal/format/registry"
)

var decimalEncodingOption = driver.Option{Name: "decimal_encoding", Type: driver.Choice, Choices: []string{debezium.Base64, debezium.String},
	Doc: "How Debezium's JSON [without a schema](envelopes.md#values-without-a-schema) writes decimals. `base64` takes the scale from the column."}

// checkDecimalEncoding refuses the option where nothing would read it.
func checkDecimalEncoding(options driver.Options) error {
	if options.Has(decimalEncodingOption.Name) && options.Envelope() != driver.Debezium {
		return driver.InvalidOption(decimalEncodingOption.Name, "applies only to the envelope debezium")
	}
	return nil
}

func checkDebeziumFormat(f *messageFormat) error {
	if f.language == nil && f.name != "json" {
		return driver.InvalidOption("envelope", "cannot be debezium with the format %s", f.name).WithHint("Use the format json, avro or protobuf.")
	}
	return nil
}

// eventReader reads the keys or the values of change events.
type eventReader struct {
	tree datum.Tree
	// inference is for the last message, and is nil if that had a schema which says what its values mean.
	inference *debezium.Inference
	add       valueReader
}

func newEventReader(f *messageFormat, p part) (*eventReader, error) {
	if err := checkDebeziumFormat(f); err != nil {
		return nil, err
	}
	settings, err := p.settings()
	if err != nil {
		return nil, err
	}
	r := &eventReader{}
	plain := r.jsonReader(&debezium.Inference{Unit: settings.TimestampUnit, IsJSON: true, Decimals: p.spec.Options.Text(decimalEncodingOption.Name)})
	switch {
	case f.language == nil:
		r.add, err = framedJSON(p, plain)
	case p.hasSchema():
		if r.add, err = f.language.newReader(p); f.language.of == registry.Protobuf { // its schemas drop Debezium's names for types
			r.add = r.inferring(r.add, &debezium.Inference{Unit: settings.TimestampUnit})
		}
	default:
		r.add = plain
	}
	if framed := r.add; p.isKey && p.spec.Options.Has(registryOption) {
		r.add = func(ctx context.Context, key []byte, into *datum.Tree) error {
			if registry.IsFramed(key) {
				return framed(ctx, key, into)
			}
			return plain(ctx, key, into)
		}
	}
	return r, err
}

func (r *eventReader) read(ctx context.Context, message []byte) (datum.Value, error) {
	r.tree.Reset(len(message))
	r.inference = nil
	err := r.add(ctx, message, &r.tree)
	return r.tree.Value(), err
}

func (r *eventReader) inferring(add valueReader, inference *debezium.Inference) valueReader {
	return func(ctx context.Context, message []byte, into *datum.Tree) error {
		r.inference = inference
		return add(ctx, message, into)
	}
}

func (r *eventReader) jsonReader(inference *debezium.Inference) valueReader {
	var reader debezium.JSONReader
	return func(_ context.Context, message []byte, into *datum.Tree) error {
		hasSchema, err := reader.Read(message, into)
		if !hasSchema {
			r.inference = inference
		}
		return err
	}
}

func framedJSON(p part, add valueReader) (valueReader, error) {
	unframe, err := newUnframer(p)
	if unframe == nil {
		return add, err
	}
	return func(ctx context.Context, message []byte, into *datum.Tree) error {
		payload, err := unframe(ctx, message)
		if err != nil {
			return err
		}
		return add(ctx, payload, into)
	}, nil
}
