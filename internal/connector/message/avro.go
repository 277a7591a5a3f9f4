package message

import (
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/format/avro"
	"aurora-sql/internal/format/datum"
	"aurora-sql/internal/format/registry"
)

var avroFormat = avroLanguage.format("avro", "avro/binary")

var avroLanguage = &language{
	of:     registry.Avro,
	derive: avro.Derive,
	parse: func(text, _ string) (datum.Codec, []byte, error) {
		schema, err := avro.Parse(text)
		return schema, nil, err
	},
	compile: func(schema registry.Schema) (datum.Reader, error) {
		return avro.Parse(schema.Text, lists.Map(schema.References, func(r registry.Reference) string { return r.Text })...)
	},
}
