package message

import (
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format/datum"
	"aurora-sql/internal/format/protobuf"
	"aurora-sql/internal/format/registry"
)

var protobufFormat = protobufLanguage.format("protobuf", "application/x-protobuf", messageOption)

var messageOption = driver.Option{Name: "message", Type: driver.Text,
	Doc: "The name of the Protobuf message, in `schema`, that describes a value. By default it is the first."}

var protobufLanguage = &language{
	of:     registry.Protobuf,
	derive: protobuf.Derive,
	parse: func(text, name string) (datum.Codec, []byte, error) {
		schema, err := protobuf.Parse(text, nil)
		if err != nil {
			return nil, nil, err
		}
		message, err := schema.Message(name)
		if err != nil {
			return nil, nil, err
		}
		return message, message.AppendIndexes(nil), nil
	},
	compile: func(schema registry.Schema) (datum.Reader, error) {
		imports := map[string]string{}
		for _, reference := range schema.References {
			imports[reference.Name] = reference.Text
		}
		return protobuf.Parse(schema.Text, imports)
	},
}
