package message

import (
	"context"
	"io"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/json"
	"aurora-sql/internal/value/jsontext"
	"aurora-sql/internal/value/types"
)

var jsonFormat = &messageFormat{
	name: "json", contentType: "application/json",
	options:       registryOptions,
	sourceOptions: []driver.Option{timestampUnitOption, decimalEncodingOption},
	decoder:       newFramedJSONDecoder,
	encoder:       newFramedJSONEncoder,
	reader:        newJSONReader,
}

var timestampUnitOption = driver.Option{Name: "timestamp_unit", Type: driver.Choice, Choices: format.TimeUnits,
	Doc: "What a number counts, since 1970, when a message has one for a timestamp. Without this, such a message is rejected."}

// settings gives those of a format that is text.
func (p part) settings() (format.Settings, error) {
	settings := format.Settings{Zone: p.spec.Zone, TimestampUnit: format.TimeUnit(p.spec.Options.Text(timestampUnitOption.Name))}
	if p.isWhole && settings.TimestampUnit != "" {
		return settings, driver.InvalidOption(timestampUnitOption.Name, "does not apply to a source with AS SELECT").
			WithHint("Convert the number with to_timestamp.")
	}
	return settings, nil
}

func newJSONEncoder(p part) format.Encoder { return json.NewEncoder(p.columns, p.spec.Zone) }

func newJSONDecoder(p part) (format.Decoder, error) {
	settings, err := p.settings()
	switch {
	case err != nil:
		return nil, err
	case p.isWhole:
		return json.NewWholeDecoder(), nil
	case p.isKey && len(p.columns) == 1:
		return newJSONKeyDecoder(p, settings), nil
	}
	return json.NewDecoder(p.columns, settings), nil
}

// newJSONKeyDecoder reads a key of one column: an object with that field, a JSON value, or bare text.
func newJSONKeyDecoder(p part, settings format.Settings) format.Decoder {
	var parser jsontext.Parser
	var object []byte
	t, decoder := p.columns[0].Type, json.NewDecoder(p.columns, settings)
	label := append(jsontext.AppendQuoted([]byte("{"), []byte(p.columns[0].Name)), ':')
	formatted := decoderFunc(func(_ context.Context, key []byte, into *format.Rows) error {
		if jsontext.Trim(key).Type() != jsontext.Object {
			object = append(append(append(object[:0], label...), key...), '}')
			key = object
		}
		return decoder.DecodeObject(key, into)
	})
	return orBare(p, formatted, func(key []byte) bool {
		// As text, 1e3 is not 1000, and null is not NULL.
		if t.Layout() == types.Strings && !t.IsArray() && (len(key) == 0 || key[0] != '"' && key[0] != '{') {
			return false
		}
		return parser.Check(key) == nil
	})
}

func newJSONReader(p part, source io.Reader, limit int) (*format.Reader, error) {
	settings, err := p.settings()
	switch {
	case err != nil:
		return nil, err
	case p.isWhole:
		return &format.Reader{Splitter: json.NewSplitter(source, limit), Decoder: json.NewWholeDecoder()}, nil
	}
	return json.NewReader(source, limit, p.columns, settings), nil
}
