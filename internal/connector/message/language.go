package message

import (
	"context"
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format/datum"
	"aurora-sql/internal/format/registry"
)

var (
	schemaOption = driver.Option{Name: "schema", Type: driver.Text,
		Doc: "The [schema](schemas.md) of the values, as the text of an `.avsc` or a `.proto` file."}
	keySchemaOption = driver.Option{Name: "key_schema", Type: driver.Text,
		Doc: "The schema of the keys. Without this or a registry, the keys of Avro and Protobuf are JSON."}
)

// language declares a format whose messages need a schema.
type language struct {
	of registry.Type
	// parse reads a schema from the options. The indexes come between a registry's header and each message.
	parse func(text, message string) (codec datum.Codec, indexes []byte, err error)
	// compile reads one from a registry, for what follows the header.
	compile func(registry.Schema) (datum.Reader, error)
	derive  func(*datum.Shape) string
}

// A valueReader adds a message to a tree, and a valueWriter appends the message for a value.
type (
	valueReader func(ctx context.Context, message []byte, into *datum.Tree) error
	valueWriter func(ctx context.Context, dst []byte, v datum.Value) ([]byte, error)
)

func (l *language) format(name, contentType string, own ...driver.Option) *messageFormat {
	return &messageFormat{
		name: name, contentType: contentType, language: l, decoder: l.newDecoder, encoder: l.newEncoder,
		options:       slices.Concat([]driver.Option{schemaOption, keySchemaOption}, own, registryOptions),
		sourceOptions: []driver.Option{timestampUnitOption},
	}
}

// schemaOption names the option that may have the schema of a part.
func (p part) schemaOption() string {
	if p.isKey {
		return keySchemaOption.Name
	}
	return schemaOption.Name
}

// hasSchema is false of a key that is JSON, although its value is not.
func (p part) hasSchema() bool {
	return !p.isKey || p.spec.Options.Has(keySchemaOption.Name) || p.spec.Options.Has(registryOption)
}

// findRegistry checks the options that say where schemas come from. It gives nil if there is no registry.
func (p part) findRegistry() (*registry.Client, error) {
	options := p.spec.Options
	switch {
	case !options.Has(schemaOption.Name) && !options.Has(registryOption):
		return nil, driver.InvalidOption("format", "cannot be %s without the option schema or registry", options.Text("format"))
	case !options.Has(schemaOption.Name) && options.Has(messageOption.Name):
		return nil, driver.InvalidOption(messageOption.Name, "does not apply without the option schema")
	case options.Has(keySchemaOption.Name) && len(p.spec.Key) == 0:
		return nil, driver.InvalidOption(keySchemaOption.Name, "does not apply to a connector that has no use for keys")
	}
	return newRegistry(options)
}

// given compiles the schema that the options have for a part.
func (l *language) given(p part) (datum.Codec, []byte, error) {
	option, name := p.schemaOption(), p.spec.Options.Text(messageOption.Name)
	if p.isKey {
		name = ""
	}
	codec, indexes, err := l.parse(p.spec.Options.Text(option), name)
	if sqlerr.Is(err, sqlerr.UndefinedObject) {
		option = messageOption.Name
	}
	if err != nil {
		return nil, nil, driver.InvalidOption(option, "cannot be used: %s", err)
	}
	return codec, indexes, nil
}

func (l *language) newReader(p part) (valueReader, error) {
	client, err := p.findRegistry()
	switch options := p.spec.Options; {
	case err != nil:
		return nil, err
	case options.Has(keySchemaOption.Name) && (client != nil || p.isWhole || options.Envelope() == driver.NoEnvelope):
		return nil, driver.InvalidOption(keySchemaOption.Name, "applies only to a source with an envelope, and without a registry or AS SELECT")
	case client == nil:
		codec, _, err := l.given(p)
		return func(_ context.Context, message []byte, into *datum.Tree) error { return codec.Read(message, into) }, err
	case options.Has(schemaOption.Name):
		return nil, driver.InvalidOption(schemaOption.Name, "does not apply to a source with a registry").
			WithDetail("Each message is read with the schema that it was written with.")
	}
	schemas := registry.NewCache(client, l.of, l.compile)
	return func(ctx context.Context, message []byte, into *datum.Tree) error {
		schema, payload, err := schemas.Open(ctx, message)
		if err != nil {
			return err
		}
		return schema.Read(payload, into)
	}, nil
}

// newWriter makes identifiers of the names of a shape.
func (l *language) newWriter(p part, shape *datum.Shape) (valueWriter, error) {
	client, err := p.findRegistry()
	if err == nil {
		err = shape.UseIdentifiers()
	}
	if err != nil {
		return nil, err
	}
	var (
		codec   datum.Codec
		indexes []byte
		text    = p.spec.Options.Text(p.schemaOption())
	)
	if p.spec.Options.Has(p.schemaOption()) {
		codec, indexes, err = l.given(p)
	} else {
		text = l.derive(shape)
		codec, indexes, err = l.parse(text, "")
	}
	if err != nil {
		return nil, err
	}
	write, err := shape.Writer(codec)
	if err != nil || client == nil {
		return func(_ context.Context, dst []byte, v datum.Value) ([]byte, error) { return write(dst, v) }, err
	}
	framer := newFramer(client, p, l.of, text)
	return func(ctx context.Context, dst []byte, v datum.Value) ([]byte, error) {
		dst, err := framer.appendHeader(ctx, dst)
		if err != nil {
			return dst, err
		}
		return write(append(dst, indexes...), v)
	}, nil
}
